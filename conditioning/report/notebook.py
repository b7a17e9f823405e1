"""What a notebook shows for each kind of object."""

from typing import TYPE_CHECKING, Any

from conditioning.circuit.parts import Circuit, title
from conditioning.design.design import Design
from conditioning.errors import ConditioningError
from conditioning.report.rendering import render

if TYPE_CHECKING:
    from conditioning.analysis.scoreboard import Scoreboard
    from conditioning.experiment.result import Result


def show_design(design: Design) -> str:
    return _shown(design=design)


def show_circuit(circuit: Circuit) -> str:
    """A graph that is still being built gets a line that says what is missing."""
    from conditioning.plots.diagram import draw

    try:
        return _shown(circuit=circuit, figure=draw(circuit))
    except ConditioningError as error:
        return _shown(note=f"{title(circuit)} cannot be drawn: {error}")


def show_result(result: "Result") -> str:
    if result.summary.empty:
        return _shown(note="The design has no trials.")
    return _shown(result=result, figure=result.plot())


def show_scoreboard(board: "Scoreboard") -> str:
    return _shown(board=board)


def _shown(**values: Any) -> str:
    return render("notebook.html", **values)
