"""Replays a phase in which the response decides how each trial ends.

The world plays every way that a trial can go once. Before each trial the subjects rehearse its
opening side by side, and each then takes the branch that its response chose.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from conditioning.design.design import Design
from conditioning.engine.layout import Layout
from conditioning.engine.loop import Progression, Reel, Sheet
from conditioning.engine.machine import Machine
from conditioning.experiment.recording import Channels
from conditioning.experiment.showing.reel import goal_of, new_task, pack, spliced
from conditioning.world.chamber import Episode
from conditioning.world.processes import branches
from conditioning.world.schedule import Schedule

_NOTHING = 0  # The episode that stands for no question, and for no branch.
_TRIALS_BETWEEN_PAUSES = 100


class Branches:
    def __init__(self, design: Design, layout: Layout, schedule: Schedule) -> None:
        self._threshold, self._channels = schedule.phase.threshold, Channels(layout)
        codes = range(0, 2 * len(schedule.scripts), 2)  # Odd ones have no US to cancel.
        found = {code: branches(design, layout.wiring.grain, schedule, code) for code in codes}
        #: [question, code]: the episode that asks it. The next one is the branch that it leads to.
        self._asks = np.full((max(map(len, found.values())), codes.stop), _NOTHING, np.int32)
        episodes, goals = [Episode(())], [-1]
        for code, own in found.items():
            for number, pair in enumerate(own):
                self._asks[number, code] = len(episodes)
                episodes += pair
                goals += -1, goal_of(schedule, code)
        self._reel = pack(layout, episodes, goals)

    def play(
        self,
        machine: Machine,
        reel: Reel,
        playlist: NDArray[np.int32],
        codes: NDArray[Any],
        sheet: Callable[[Layout], Sheet],
        task: Progression,
        on_pause: Callable[[], None],
    ) -> None:
        """`playlist` is for subjects that never respond. `codes` gains the cancelled USs."""
        lanes, trials = codes.shape
        whole, first_branch = spliced(reel, self._reel), len(reel.episodes) + 1
        measures, records = self._channels.blank(1, lanes)
        responses = measures[0, self._channels.response.columns]
        scratch = self._channels.sheet(measures, records), new_task(lanes)
        # Each trial, with the interval after it if there is one.
        turns = playlist.reshape(lanes, trials, -1).transpose(1, 0, 2).copy()
        for trial, turn in enumerate(turns):
            if task.cursors["met"].all():
                break
            own = codes[:, trial]
            for asks in self._asks:
                if (asked := asks[own]).any():
                    machine.rehearse(self._reel, asked[:, None], *scratch)
                    responded = (asked != _NOTHING) & (responses.sum(axis=0) > self._threshold)
                    np.copyto(turn[:, 0], first_branch + asked, where=responded)
                    own += responded
            machine.play(whole, turn, sheet, task, on_pause)
            if not trial % _TRIALS_BETWEEN_PAUSES:
                on_pause()
