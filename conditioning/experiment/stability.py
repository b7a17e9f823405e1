"""Finds the subjects of a group that have diverged."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from conditioning.engine.layout import Layout
from conditioning.errors import ConditioningError
from conditioning.experiment import divergence
from conditioning.rules.rule import Array
from conditioning.world.frames import Levels
from conditioning.world.schedule import Schedule


class Stability:
    """Judges responses, as [trial, subject], to the trials of these schedules."""

    def __init__(self, schedules: Sequence[Schedule]) -> None:
        self._scripts = [script for schedule in schedules for script in schedule.scripts]
        self._scale = max([1.0, *(script.magnitude for script in self._scripts)])

    def in_doubt(self, responses: Array) -> bool:
        return bool(responses.size) and divergence.suspicious(
            responses.min(), responses.max(), self._scale
        )

    @cached_property
    def _inputs(self) -> list[tuple[str, Levels]]:
        return [
            (script.trial.text, script.context + tuple((cue, level[cue]) for cue in period))
            for script in self._scripts
            if not script.trial.probe
            for level in [{event.name: event.intensity for event in script.events}]
            for period in script.trial.periods
        ]

    def diverged(
        self, layout: Layout, responses: Array, subjects: range, worst_alone: bool = False
    ) -> Iterator[tuple[int, int, ConditioningError]]:
        """The column of each subject that diverged, the trial of its worst response, and why."""
        scale = self._scale
        sizes = divergence.excess(responses, scale)
        worst = sizes.max(axis=0)
        for column in [int(worst.argmax())] if worst_alone else np.flatnonzero(worst).tolist():
            trial = int(sizes[:, column].argmax())
            try:
                divergence.diagnose(
                    layout, subjects[column], responses[trial, column], scale, self._inputs
                )
            except ConditioningError as error:
                yield column, trial, error
