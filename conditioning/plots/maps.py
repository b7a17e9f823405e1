"""Maps over parameters, and curves of power."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.colors import ListedColormap, Normalize
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import ScalarFormatter

from conditioning.plots.panels import panel_grid
from conditioning.plots.style import BLUE, COLOURS, GREY, shortened, styled
from conditioning.rules.rule import Array

#: Each axis's name and whether it is logarithmic, the edges along each, and the cells:
#: first the values to show, and then the share of sets that are unsure.
Panel = tuple[Sequence[tuple[str, bool]], Sequence[Array], Array]


@styled
def parameter_maps(panels: Sequence[Panel], what: str, shares: bool, heading: str) -> Figure:
    figure, grid = panel_grid(len(panels), 3, 3.9)
    every = np.ma.masked_invalid(np.hstack([cells[0].ravel() for *_, cells in panels]))
    norm = Normalize(0, 1) if shares or not every.count() else Normalize(every.min(), every.max())
    mesh, key = None, []
    for axes, (names, edges, (cells, unsure)) in zip(grid, panels, strict=True):
        for side, (name, logarithmic) in zip("xy", names, strict=False):
            scale = "log" if logarithmic else "linear"
            axes.set(**{f"{side}label": shortened(name), f"{side}scale": scale})
        if cells.ndim == 1:
            axes.stairs(cells, edges[0], color=BLUE, linewidth=2, baseline=None)
            axes.set(ylabel=shortened(what, 40), ylim=(-0.03, 1.03) if shares else None)
        else:
            mesh = axes.pcolormesh(*edges, cells.T, norm=norm, cmap="viridis", rasterized=True)
        if (doubtful := unsure > 0.5).any():
            key = [Patch(color=GREY, label="mostly unsure: more subjects are needed")]
            if cells.ndim == 1:
                axes.stairs(1.0 * doubtful, edges[0], color=GREY, fill=True, zorder=0)
            else:
                axes.pcolormesh(
                    *edges, np.ma.masked_equal(1 * doubtful.T, 0), cmap=ListedColormap([GREY])
                )
    if key:
        figure.legend(handles=key, loc="outside lower center")
    if mesh:
        figure.colorbar(mesh, ax=grid, label=shortened(what, 40))
    figure.suptitle(shortened(heading, 100), fontweight="bold", fontsize=12)
    return figure


@styled
def power_curves(
    panels: Mapping[str, Mapping[str, Array]], subjects: Array, wanted: float, heading: str
) -> Figure:
    """Each panel has the designs' curves, best first. As many are drawn as there are colours."""
    figure, grid = panel_grid(len(panels), 3, 4.2)
    for axes, (name, curves) in zip(grid, panels.items(), strict=True):
        axes.axhline(wanted, color=GREY, linewidth=0.8, linestyle=":")
        for (label, power), colour in zip(curves.items(), COLOURS, strict=False):
            axes.plot(subjects, power, color=colour, label=shortened(label))
        axes.set(title=shortened(name, 40), xscale="log", ylim=(-0.02, 1.02))
        axes.set(xlabel="subjects in each group", ylabel="power")
        axes.xaxis.set_major_formatter(ScalarFormatter())
    key = grid[0].get_legend_handles_labels()
    figure.legend(*key, loc="outside lower center", ncols=4, title="the best designs, in order")
    figure.suptitle(shortened(heading, 70), fontweight="bold", fontsize=13)
    return figure
