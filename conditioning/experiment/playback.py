"""Plays a fixed list of frames to a cohort, and keeps the response to every one."""

from collections.abc import Iterable, Sequence
from copy import deepcopy
from functools import partial
from typing import NamedTuple

import numpy as np

from conditioning.circuit.parts import Circuit
from conditioning.circuit.wiring import Wiring
from conditioning.design.durations import SECOND
from conditioning.engine.layout import Layout
from conditioning.engine.machine import Machine, lanes_for
from conditioning.engine.memory import require_memory
from conditioning.errors import ConditioningError, whole_number
from conditioning.experiment import divergence
from conditioning.experiment.by_hand.stepping import step_frames, step_length
from conditioning.experiment.preparation import as_circuit, lay_out, on_stimuli
from conditioning.experiment.recording import Channels
from conditioning.experiment.running import SEED
from conditioning.experiment.showing.reel import new_task, pack
from conditioning.rules.rule import Array
from conditioning.world.chamber import Episode
from conditioning.world.frames import Levels


class Step(NamedTuple):
    """The cues that are on, each at intensity 1, the US's magnitude, and the context."""

    cues: tuple[str, ...] = ()
    us: float = 0.0
    context: str | None = None

    @property
    def levels(self) -> Levels:
        return tuple((name, 1.0) for name in (*self.cues, self.context) if name is not None)


class Playback:
    """Does what a call of `Organism.step` for each step would, for all subjects in one go.

    `dt` is a step's length in seconds: by default 10, or 0.5 for a real-time circuit.

    >>> playback = Playback("rescorla-wagner", subjects=2)
    >>> playback.responses([Step(("A",), us=1.0), Step(("A",))], stimuli=["A"]).tolist()
    [[0.0, 0.0], [0.15, 0.15]]
    """

    def __init__(
        self, model: Circuit | str, subjects: int, seed: int = SEED, dt: float | None = None
    ) -> None:
        self.subjects = whole_number("subjects", subjects, 1)
        self.seed = whole_number("seed", seed, 0)
        self._circuit = as_circuit(model)
        self._grain = Wiring(self._circuit).grain
        self._length = step_length(self._grain, dt)
        if not self._length:
            raise ConditioningError("dt: a step must last at least 1 ms.")
        self._layouts: dict[frozenset[str], Layout] = {}
        self._machines: dict[tuple[Layout, int], Machine] = {}

    @property
    def dt(self) -> float:
        return self._length / SECOND

    def responses(self, steps: Sequence[Step], stimuli: Iterable[str], stream: int = 0) -> Array:
        """Fresh subjects' responses, as [step, subject].

        `stimuli` are all the cues and contexts that they can sense. Cohorts with different numbers
        for `stream` draw different random numbers.
        """
        # Only in real time does a cue go on from one step to the next without a new onset.
        ticks = self._grain == "ticks"
        earlier = [(), *(step.cues if ticks else () for step in steps)]
        codes: dict[tuple[Step, tuple[str, ...]], int] = {}
        order = [codes.setdefault(key, len(codes)) for key in zip(steps, earlier, strict=False)]
        distinct = list(dict.fromkeys(step for step, _ in codes))
        layout = self._layout(frozenset(stimuli), distinct)
        reel = pack(layout, [self._episode(layout, *key) for key in codes])

        channels, lanes = Channels(layout), lanes_for(layout, self.subjects)
        size = 8 * (channels.measures + 2) * len(steps) * self.subjects
        require_memory(size, "these responses", "Use fewer subjects.")
        measures, records = channels.blank(len(steps), self.subjects)
        for first in range(0, self.subjects, lanes):
            block = range(self.subjects)[first : first + lanes]
            if (key := (layout, len(block))) not in self._machines:
                self._machines[key] = Machine(*key)
            machine = self._machines[key]
            machine.admit(block, (self.seed, stream))
            playlist = np.tile(np.array(order, np.int32), (len(block), 1))
            machine.play(reel, playlist, channels.sheet(measures, records, first), new_task(1))
        responses: Array = measures[:, channels.response.columns].sum(axis=1)
        _check_divergence(layout, responses, distinct)
        return responses

    def _layout(self, names: frozenset[str], steps: Sequence[Step]) -> Layout:
        fit = partial(
            lay_out,
            cues=names,
            us=(),
            stimuli=lambda: [step.levels for step in steps],
            subjects=self.subjects,
        )
        if on_stimuli(self._circuit):  # Its units go on this cohort's own patterns.
            self._machines.clear()
            return fit(deepcopy(self._circuit))
        if names not in self._layouts:
            self._layouts[names] = fit(self._circuit)
        return self._layouts[names]

    def _episode(self, layout: Layout, step: Step, earlier: tuple[str, ...]) -> Episode:
        if (kinds := len(layout.vocabulary.us)) > 1:
            raise ConditioningError(f"a step has one kind of US, and this circuit has {kinds}.")
        cues, before = Step(step.cues).levels, Step(earlier).levels
        frames = step_frames(layout, cues, before, step.us, step.context, self._length)
        return Episode(frames, trials=1)


def _check_divergence(layout: Layout, responses: Array, steps: Sequence[Step]) -> None:
    scale = max([1.0, *(step.us for step in steps)])
    if not responses.size or not divergence.suspicious(responses.min(), responses.max(), scale):
        return
    inputs = [(" ".join(name for name, _ in step.levels), step.levels) for step in steps]
    for subject, own in enumerate(responses.T):
        for extreme in own.min(), own.max():
            if divergence.suspicious(extreme, extreme, scale):
                divergence.diagnose(layout, subject, extreme, scale, inputs)
