"""The reel of a phase in which the response decides how each trial ends."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from conditioning.design.design import Design
from conditioning.engine.layout import Layout
from conditioning.engine.loop import Reel
from conditioning.experiment.showing.reel import goal_of, pack, spliced
from conditioning.world.chamber import Episode
from conditioning.world.processes import branches
from conditioning.world.schedule import Schedule


class Branches:
    """After each question comes its trial with a response, and after the last the trial without."""

    def __init__(self, design: Design, layout: Layout, schedule: Schedule) -> None:
        episodes: list[Episode] = []
        goals: list[int] = []
        questions = []
        self._firsts = np.full(2 * len(schedule.scripts), -1, np.int32)
        for code in range(0, len(self._firsts), 2):  # The odd ones have no US to cancel.
            found, silent = branches(design, layout.wiring.grain, schedule, code)
            self._firsts[code] = len(episodes) if found else -1
            for question, answered in found:
                questions.append(len(episodes))
                episodes += question._replace(trials=1), answered
            episodes.append(silent)
            goals += [goal_of(schedule, code)] * (len(episodes) - len(goals))
        self._reel = pack(layout, episodes, goals)
        self._reel.episodes["asks"][questions] = True

    def open(self, reel: Reel, playlist: NDArray[np.int32]) -> tuple[Reel, NDArray[np.int32]]:
        """From those for subjects that never respond, a reel and playlists that ask."""
        asking = np.arange(len(reel.episodes), dtype=np.int32)
        np.copyto(asking[: len(self._firsts)], len(asking) + self._firsts, where=self._firsts >= 0)
        return spliced(reel, self._reel), asking[playlist]

    @staticmethod
    def cancelled(reel: Reel, played: NDArray[np.int32], trials: int) -> NDArray[Any]:
        """[subject, trial]: whether the engine took the branch that follows a response."""
        answers = np.append(False, reel.episodes["asks"])
        return np.asarray(answers[played[:, :: played.shape[1] // trials]])
