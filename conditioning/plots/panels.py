"""A figure of like panels."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure


def panel_grid(count: int, most_across: int, inches: float) -> tuple[Figure, list[Axes]]:
    rows = -(-count // most_across)
    columns = -(-count // rows)
    figure = Figure((max(6.5, inches * columns), 0.9 * inches * rows + 1), layout="constrained")
    return figure, [figure.add_subplot(rows, columns, index + 1) for index in range(count)]
