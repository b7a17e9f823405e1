"""Trains a block of subjects on a task, and examines them along the way."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from conditioning import chance
from conditioning.design.task import Task
from conditioning.engine.calls import PAUSED, Brain, Table
from conditioning.engine.drill import PUPIL, Lesson, Marks, driller
from conditioning.engine.layout import Layout
from conditioning.engine.machine import Machine
from conditioning.engine.readout import Memory
from conditioning.errors import ConditioningError
from conditioning.experiment.training.curriculum import ERROR_DRIVEN
from conditioning.rules.rule import Array, State

_FRAME = 10.0  # Seconds, for circuits that care.
_NEVER = 2**62
# How many patterns to try at once, by the least number of presentations for each mistake.
_WIDTHS = {0: 4, 4: 16, 24: 32, 120: 64, 400: 128}
_TURNS_AT_A_WIDTH = 4000


@dataclass(frozen=True)
class Syllabus:
    """Everything about a training run that is the same for all blocks of subjects."""

    layout: Layout
    task: Task
    sequences: NDArray[np.int32]
    order: str
    seed: int
    passes: int
    adjustments: int | None
    tolerance: float
    stop: bool
    checkpoints: Sequence[int]


@dataclass(frozen=True)
class Report:
    """A block's results, each with a row for each subject."""

    pupils: Table
    missed: NDArray[np.int64]
    errors: Array
    responses: Array
    accuracy: Array
    memory: Memory


def looks_ahead(layout: Layout) -> bool:
    """Whether only mistakes change the circuit, so that many patterns can be tried at once."""
    parts = layout.wiring.parts
    return (
        "teacher" in parts
        and parts["teacher"].rule.name == "sign"
        and all(
            not (part.delayed or (part.name, "random") in layout.blocks)
            and (
                part.rule.idle_without_teaching
                or not any(isinstance(own, State) for own in part.rule.variables.values())
            )
            for part in parts.values()
        )
    )


class Classroom:
    """One thread's machines. With `ahead` on, it takes one subject at a time."""

    def __init__(self, syllabus: Syllabus, ahead: bool, on_pause: Callable[[int], None]) -> None:
        self._syllabus, self._ahead, self._on_pause = syllabus, ahead, on_pause
        self._machines: dict[int, Machine] = {}
        layout, task = syllabus.layout, syllabus.task
        self._frames = np.zeros((layout.frame_rows, len(task.patterns)))
        self._frames[0] = _FRAME
        for sense in layout.rows.keys() - {"us", "potency"}:
            if placed := sorted(set(task.features) - layout.rows[sense].keys()):
                raise ConditioningError(
                    f"the circuit has {placed[0]!r} on a dimension. Rename the feature."
                )
            self._frames[[layout.rows[sense][name] for name in task.features]] = task.patterns.T
        self._outputs = [task.outputs.index(name) for name in layout.vocabulary.us]

    def machine(self, lanes: int) -> Machine:
        if lanes not in self._machines:
            self._machines[lanes] = Machine(self._syllabus.layout, lanes)
        return self._machines[lanes]

    def teach(self, subjects: range) -> Report:
        syllabus, task, count = self._syllabus, self._syllabus.task, len(subjects)

        def own(array: Table) -> Table:
            return (
                array[subjects.start : subjects.stop] if len(array) > 1 else array.repeat(count, 0)
            )

        pupils = np.zeros(count, PUPIL)
        pupils["key"] = chance.keys(subjects, syllabus.seed, "order")
        pupils["length"] = own(task.shown).sum(axis=1)
        labels = own(task.labels)
        lesson = Lesson(
            self._frames,
            np.ascontiguousarray(labels[..., self._outputs].transpose(0, 2, 1)),
            own(syllabus.sequences).copy(),
            pupils,
            syllabus.layout.blocks["us"].start,
            0,
            np.empty(0, np.uint32),
            syllabus.tolerance,
            min(syllabus.passes * len(task.patterns), _NEVER),
            0,
            syllabus.order == "shuffle-cycle",
            syllabus.order in ERROR_DRIVEN,
            syllabus.stop,
            True,
        )
        missed = np.zeros((count, len(task.patterns)), np.int64)
        errors = np.zeros((count, 0 if syllabus.stop else syllabus.passes))
        marks = Marks(missed, errors, np.empty((0, 0, 0)), np.empty(0))

        self._subjects = subjects
        self._current = self._admitted(min(16, len(task.patterns)) if self._ahead else count)
        limit = _NEVER if syllabus.adjustments is None else syllabus.adjustments
        accuracy, examined = [], -1
        for until in (*syllabus.checkpoints, limit):
            self._drill(lesson._replace(most_adjustments=min(until, limit)), marks)
            if (done := int(pupils["presentations"].sum())) > examined:
                responses, examined = self._examine(lesson), done
            accuracy.append(
                (np.abs(responses - labels) < syllabus.tolerance).all(axis=2).mean(axis=1)
            )
        machine = self._current
        memory = Memory(machine.layout, machine.state[:, :1].copy(), subjects[0], ())
        return Report(
            pupils,
            missed,
            errors / pupils["length"][:, None],
            responses,
            np.array(accuracy).T,
            memory,
        )

    def _admitted(self, lanes: int) -> Machine:
        machine = self.machine(lanes)
        machine.admit(self._subjects, (self._syllabus.seed, "task"))
        return machine

    def _examine(self, lesson: Lesson) -> Array:
        """The response to every pattern, with nothing learned."""
        count, outputs, patterns = lesson.labels.shape
        pupils = np.zeros(count, PUPIL)
        pupils["length"] = patterns
        exam = lesson._replace(
            sequences=np.tile(np.arange(patterns, dtype=np.int32), (count, 1)),
            pupils=pupils,
            tolerance=np.inf,
            most_presentations=patterns,
            most_adjustments=_NEVER,
            shuffled=False,
            restarts=False,
            learning=False,
        )
        responses = np.zeros((count, patterns, outputs))
        machine = self._current
        traces = machine.state[machine.layout.first_trace : machine.layout.first_learned]
        before = traces.copy()
        self._drill(
            exam,
            Marks(np.zeros((count, patterns), np.int64), np.empty((0, 0)), responses, np.empty(0)),
        )
        traces[:] = before
        return responses[..., np.argsort(self._outputs)]

    def _drill(self, lesson: Lesson, marks: Marks) -> None:
        drill, pupils = driller(), lesson.pupils
        adapts = self._ahead and lesson.learning
        before = int(pupils["presentations"].sum()), int(pupils["adjustments"].sum())

        def turn(brain: Brain, turns: int) -> int:
            machine = self._current
            output = machine.layout.wiring.circuit.graph.get("response", "response")
            placed = lesson._replace(
                first_response=machine.layout.blocks[output, "activity"].start,
                teaching=machine.teaching if adapts else lesson.teaching,
            )
            marked = marks._replace(worst=np.empty(machine.lanes))
            return drill(brain, placed, marked, min(turns, _TURNS_AT_A_WIDTH) if adapts else turns)

        while self._current.resume(turn) == PAUSED:
            now = int(pupils["presentations"].sum()), int(pupils["adjustments"].sum())
            self._on_pause((now[0] - before[0]) * lesson.learning)
            if adapts:
                run = (now[0] - before[0]) / max(1, now[1] - before[1])
                width = max(own for least, own in _WIDTHS.items() if run >= least)
                if (width := min(width, lesson.labels.shape[2])) != self._current.lanes:
                    state, self._current = self._current.state[:, :1], self.machine(width)
                    self._current.state[:] = state
            before = now
