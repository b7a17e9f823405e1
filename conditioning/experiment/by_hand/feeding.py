"""Takes one organism through a long list of events."""

from collections.abc import Sequence
from contextlib import closing

import numpy as np

from conditioning.circuit.parts import title
from conditioning.design.durations import SECOND
from conditioning.design.notation import DEFAULT_US
from conditioning.engine.calls import PAUSED, Brain
from conditioning.engine.feeding import Feed, Sparse, feeder
from conditioning.engine.layout import Layout
from conditioning.engine.machine import Machine
from conditioning.errors import ConditioningError, at, quoted, unknown
from conditioning.experiment import divergence
from conditioning.experiment.by_hand.stepping import step_length
from conditioning.experiment.progress import Progress
from conditioning.experiment.recording import Channels
from conditioning.rules.rule import Array
from conditioning.world.event_list import Events, Presented
from conditioning.world.frames import Levels

_OF_CUES = ("cues", "onsets", "space", "events", "upcoming")
_OF_US = ("us", "events", "upcoming")
_EVENTS_DIAGNOSED = 1000  # Those up to the first suspicious response.


def feed(
    machine: Machine, events: Events, dt: float | None, scale: float, progress: bool
) -> tuple[Array, float]:
    """The responses, and the largest US so far, against which they are judged."""
    layout = machine.layout
    if not isinstance(events, Events):
        raise ConditioningError(f"feed takes cn.Events, not {quoted(events)}.")
    if layout.wiring.grain in ("ticks", "sequences") or layout.vocabulary.places:
        raise ConditioningError(
            f"{title(layout.wiring.circuit)} needs time or dimensions, which a list of events does "
            "not have. Run it on a design, or step by step."
        )
    lone = events.outcomes == (DEFAULT_US,) and len(layout.vocabulary.us) == 1
    cues = _placed(layout, events.intensities, events.cues, _OF_CUES, "stimulus")
    us = _placed(
        layout, events.magnitudes, layout.vocabulary.us if lone else events.outcomes, _OF_US, "US"
    )
    seconds = step_length(layout.wiring.grain, dt) / SECOND
    responses, done = np.empty(len(events)), np.zeros(1, np.int64)
    output = Channels(layout).response.key
    # Where the work follows the few cues that are on, calls would take much of the time.
    fused = _only_present_cues_are_read(layout)
    fast, loop = Machine(layout, 1, fused=fused), feeder()
    fast.take_over(machine)
    unwritten = fused and not len(cues.levels)
    if unwritten:  # Then every cue may as well stay on.
        cues = cues._replace(rows=cues.rows[:0])

    def turn(brain: Brain, turns: int) -> int:
        fast.layout.blocks["cues"].of(fast.state)[:] = unwritten
        responding = np.array(fast.layout.blocks[output].rows, np.uint32)
        listed = Feed(cues, us, seconds, fused, responding, responses, done)
        return loop(brain, fast.state[:, 0], listed, turns)

    fast.bind()
    with closing(Progress(len(events), "events", progress, unit="events")) as bar:
        while fast.resume(turn) == PAUSED:
            bar.report(int(done[0]))
    scale = max(scale, us.levels.max(initial=1.0))
    if len(events) and divergence.suspicious(responses.min(), responses.max(), scale):
        _diagnose(layout, events, responses, scale)
    fast.layout.blocks["cues"].of(fast.state)[:] = 0
    machine.take_over(fast)
    return responses, scale


def _only_present_cues_are_read(layout: Layout) -> bool:
    wiring = layout.wiring
    inputs = {name for name, part in wiring.parts.items() if part.senses in _OF_CUES}
    return (
        all(wiring.parts[name].senses == "cues" for name in inputs)
        and wiring.circuit.graph.get("response", "response") not in inputs
        and all(
            vars(edge.rule).get("sparse") and not edge.delayed
            for edge in wiring.edges
            if edge.source in inputs
        )
    )


def _placed(
    layout: Layout, presented: Presented, names: Sequence[str], senses: Sequence[str], kind: str
) -> Sparse:
    known = layout.rows[senses[0]]
    if strangers := [name for name in names if name not in known]:
        with at("events"):
            raise unknown(kind, strangers[0], known)
    first, (starts, columns, levels) = next(iter(known)), presented
    if len(names) < len(known):  # Both are in alphabetical order, so the columns still rise.
        columns = np.array([known[name] - known[first] for name in names], np.uint32)[columns]
    rows = [layout.rows[sense][first] for sense in senses if sense in layout.rows]
    return Sparse(starts, columns, levels, np.array(rows, np.uint32))


def _diagnose(layout: Layout, events: Events, responses: Array, scale: float) -> None:
    starts, columns, levels = events.intensities

    def shown(event: int) -> Levels:
        own = range(starts[event], starts[event + 1])
        return tuple((events.cues[columns[k]], levels[k] if len(levels) else 1.0) for k in own)

    sizes = divergence.excess(responses, scale)
    first = int((sizes > 0).argmax())
    suspects = range(first, max(-1, first - _EVENTS_DIAGNOSED), -1)
    inputs = ((f"event {event + 1}", shown(event)) for event in suspects)
    divergence.diagnose(layout, 0, responses[sizes.argmax()], scale, inputs)
