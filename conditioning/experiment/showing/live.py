"""Runs one subject inside the SimPy world, where what it does can change what happens."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np

from conditioning.engine.layout import Layout
from conditioning.engine.loop import Reel
from conditioning.engine.machine import Machine
from conditioning.experiment.recording import Cohort
from conditioning.experiment.showing.reel import goal_of, new_task, pack
from conditioning.world.chamber import Episode, Occupant

ONLY_EPISODE = np.zeros((1, 1), np.int32)


@lru_cache(maxsize=1024)
def _packed(layout: Layout, episode: Episode, goal: int = -1) -> Reel:
    return pack(layout, [episode], [goal])


class LiveSubject(Occupant):
    """Hands the chamber's episodes to the engine as they end."""

    def __init__(
        self,
        machine: Machine,
        column: int,
        cohort: Cohort,
        report: Callable[[int], None],
    ) -> None:
        self.grain = machine.layout.wiring.grain
        self._machine, self._column, self._cohort, self._report = machine, column, cohort, report
        self._layout = machine.layout  # Stimuli keep their rows when a layer grows.
        channels = cohort.channels
        self._sheet = channels.sheet(cohort.measures, cohort.records, column)
        scratch = channels.blank(1, 1)
        self._scratch, self._scratch_sheet = (
            scratch[0][0, channels.response.columns],
            channels.sheet(*scratch),
        )
        self._output, self._latest = channels.response.key, 0.0
        self._scratch_task = self._task = new_task(1)
        self._phase = 0

    def begin(self, phase: int) -> None:
        schedule = self._cohort.schedules[phase]
        self._phase, self._task = phase, new_task(1, schedule.first_trial, schedule.phase.goals)
        self._machine.lesion(schedule.silent)

    def sense(self, episode: Episode, code: int | None = None) -> None:
        machine, schedule = self._machine, self._cohort.schedules[self._phase]
        goal = -1 if code is None else goal_of(schedule, code)
        if code is not None and self._cohort.delivered is not None:
            self._cohort.delivered[self._column, self._task.cursors["trial"][0]] = (
                episode.reinforcement
            )
        machine.play(_packed(self._layout, episode, goal), ONLY_EPISODE, self._sheet, self._task)
        self._latest = float(machine.layout.blocks[self._output].of(machine.state).sum())
        if goal >= 0:
            self._cohort.met[self._phase, self._column] = self.finished(0)
        if episode.trials:
            self._report(int(self._task.cursors["trial"][0]))

    def preview(self, question: Episode) -> float:
        if not question.frames:
            return self._latest
        reel = _packed(self._layout, question)
        self._machine.rehearse(reel, ONLY_EPISODE, self._scratch_sheet, self._scratch_task)
        return float(self._scratch.sum())

    def finished(self, trials: int) -> bool:
        return bool(self._task.cursors["met"][0])
