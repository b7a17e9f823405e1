"""Cuts a span of events into the frames that an organism senses.

A circuit asks for one grain. With "trials" it gets one frame for a trial, and with "periods" one
for each period of it; between trials both get a sample for each cue length of time. "sequences" are
periods in which the US has one of its own, and each frame also says what comes next. With "ticks"
it gets all of time in short, equal frames.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from operator import itemgetter
from typing import Any, NamedTuple

from conditioning.world.sampling import CUE, US, US_MOMENT, WINDOW, WINDOW_END, Cuts, cut_into

Levels = tuple[tuple[str, float], ...]
#: An onset, an offset, a kind, and the event or else the number of the trial whose window it is.
Thing = tuple[int, int, int, Any]


@dataclass(slots=True)
class Event:
    """Something that is on from `onset` until `offset`, on the clock."""

    kind: str
    name: str
    onset: int
    offset: int
    intensity: float = 1.0
    potency: float = 1.0  # Of a US: a factor on the rate at which it is learned about.


class Score(NamedTuple):
    """A frame's share in the response of a trial, numbered within its span."""

    trial: int
    weight: float
    first: bool


class Frame(NamedTuple):
    """What is on and for how long, `repeats` times over. The context is one of the cues."""

    cues: Levels
    onsets: Levels
    us: Levels
    length: int
    repeats: int = 1
    scores: tuple[Score, ...] = ()
    following: Levels = ()  # What the next period of the trial holds, cues and USs alike.
    potency: float = 1.0


@dataclass(slots=True)
class Span:
    """A stretch of time in one context: a trial if it has `periods`, otherwise free time.

    `windows` holds, for each trial in the span, the time over which its response is taken.
    """

    start: int
    context: Levels
    sample: int
    periods: list[tuple[int, int]] = field(default_factory=list)
    windows: list[tuple[int, int]] = field(default_factory=list)
    cues: list[Event] = field(default_factory=list)
    us: list[Event] = field(default_factory=list)


def cut(span: Span, end: int, grain: str) -> list[Frame]:
    """The frames of `span` up to the time `end`."""
    if end <= span.start:
        return []
    if not span.periods or grain == "ticks":
        return free_frames(_by_sample(span, end, ticks=grain == "ticks"), grain)
    frames = _by_period(span, end, merged=grain == "trials")
    return _in_sequence(span, frames) if grain == "sequences" else frames


def free_frames(samples: list[Frame], grain: str) -> list[Frame]:
    """Samples of time as this grain has them."""
    if grain != "sequences":
        return samples
    return [each for frame in samples for each in us_afterwards(frame)]


def us_afterwards(frame: Frame) -> list[Frame]:
    """The frame's cues with the US to come, and then the US alone, in no time."""
    if not any(level for _, level in frame.us):
        return [frame]
    return [
        frame._replace(us=(), following=frame.us),
        Frame((), (), frame.us, 0, potency=frame.potency),
    ]


def _in_sequence(span: Span, frames: list[Frame]) -> list[Frame]:
    *earlier, last = frames
    earlier = [frame._replace(following=later.cues) for frame, later in pairwise(frames)]
    if span.us and span.us[0].offset <= span.periods[0][0]:  # Backward.
        first = Frame((), (), last.us, 0, 1, (Score(0, 0.0, True),), frames[0].cues, last.potency)
        rest = [*earlier, last._replace(us=())]
        return [
            first,
            rest[0]._replace(scores=(rest[0].scores[0]._replace(first=False),)),
            *rest[1:],
        ]
    if span.us and span.us[0].onset <= span.periods[-1][0]:  # Simultaneous.
        return [
            *earlier[:-1],
            *(f._replace(following=last.cues + last.us) for f in earlier[-1:]),
            last,
        ]
    return [*earlier, *us_afterwards(last)]


def _strongest(events: list[Event]) -> Levels:
    if len(events) == 1:
        return ((events[0].name, events[0].intensity),)
    levels: dict[str, float] = {}
    for event in events:
        levels[event.name] = max(event.intensity, levels.get(event.name, 0.0))
    return tuple(levels.items())


def _summed(events: list[Event]) -> Levels:
    levels = dict.fromkeys((event.name for event in events), 0.0)
    for event in sorted(events, key=lambda own: own.intensity):  # So that ties in time round alike.
        levels[event.name] = event.intensity + levels[event.name]
    return tuple(levels.items())


def _by_period(span: Span, end: int, merged: bool) -> list[Frame]:
    """Time within a period is lost, so the US joins the last period wherever it falls."""
    later = [] if merged else [start for start, _ in span.periods[1:] if start < end]
    frames = []
    for start, stop in pairwise([span.start, *later, end]):
        on = [cue for cue in span.cues if cue.onset < stop and cue.offset > start]
        onsets = _strongest([cue for cue in on if cue.onset >= start])
        us = _summed(span.us) if stop == end else ()
        score = Score(0, float(stop == end), start == span.start)
        potency = span.us[0].potency if us else 1.0
        frames.append(
            Frame(_strongest(on) + span.context, onsets, us, stop - start, 1, (score,), (), potency)
        )
    return frames


def contents(span: Span, end: int, ticks: bool) -> list[Thing]:
    """What the span holds, in order of onset.

    For ticks a US is on for its duration. Otherwise it is a moment, as is the end of the window in
    which a trial's response is taken.
    """
    things: list[Thing] = [(cue.onset, cue.offset, CUE, cue) for cue in span.cues]
    things += [(us.onset, us.offset, US if ticks else US_MOMENT, us) for us in span.us]
    for trial, (opens, closes) in enumerate(span.windows):
        if ticks:
            things.append((opens, closes, WINDOW, trial))
        elif span.start < closes <= end:
            things.append((closes, closes, WINDOW_END, trial))
    return sorted(things, key=itemgetter(0))


def steady_frame(
    context: Levels,
    things: Sequence[Thing],
    stimuli: Iterable[int],
    length: int = 0,
    repeats: int = 1,
    scores: tuple[Score, ...] = (),
) -> Frame:
    """The frame of one piece of time, from the stimuli that `cut_into` found in it."""
    on = [(things[own // 2][3], own % 2) for own in stimuli]
    if not on:
        return Frame(context, (), (), length, repeats, scores)
    cues = _strongest([event for event, _ in on if event.kind == "cue"])
    onsets = _strongest([event for event, fresh in on if fresh])
    us = _summed([event for event, _ in on if event.kind == "us"])
    return Frame(cues + context, onsets, us, length, repeats, scores)


def _by_sample(span: Span, end: int, ticks: bool) -> list[Frame]:
    things = contents(span, end, ticks)
    onsets, offsets, kinds, _ = zip(*things, strict=True) if things else [()] * 4
    cuts: Cuts = [], [], []
    cut_into(cuts, kinds, onsets, offsets, range(len(things)), range(span.start, end), span.sample)
    pieces, stimuli, shares = cuts
    scores = tuple(Score(things[window][3], weight, first) for window, weight, first in shares)
    frames = [
        steady_frame(
            span.context, things, stimuli[first:last], length, repeats, scores[since:until]
        )
        for (*_, first, since), (length, repeats, last, until) in pairwise([(0, 0, 0, 0), *pieces])
    ]
    if ticks and span.periods and span.windows[0][0] > span.start:
        return _opened_early(frames)
    return frames


def _opened_early(frames: list[Frame]) -> list[Frame]:
    """Move a trial's first score to its first frame, where its state is to be recorded."""
    later = [
        frame._replace(scores=tuple(score._replace(first=False) for score in frame.scores))
        for frame in frames[1:]
    ]
    opening = frames[0]._replace(repeats=1, scores=(Score(0, 0.0, True),))
    rest = [frames[0]._replace(repeats=frames[0].repeats - 1)] if frames[0].repeats > 1 else []
    return [opening, *rest, *later]
