"""A subject's trials in one phase: as the data give them, or else as the design draws them."""

from collections import Counter
from collections.abc import Mapping

import numpy as np

from conditioning.errors import ConditioningError, quoted
from conditioning.experiment.recording import NOT_GIVEN
from conditioning.experiment.reruns import Codes
from conditioning.world.schedule import Schedule

_FEW = 4  # Trials of one type, which may well come first by chance.


def settled(
    schedule: Schedule, drawn: Codes, known: Mapping[int, frozenset[int]], given: int
) -> tuple[Codes, dict[int, str]]:
    """Make each of the `drawn` orders, [order, trial], agree with the codes that places may have.

    Also returns the places that cannot be honoured, with the reason.
    """
    phase = schedule.phase
    if phase.span is not None:
        return drawn, {}
    if phase.schedule and not (len(known) == given and all(len(c) == 1 for c in known.values())):
        raise ConditioningError(
            f"in phase {quoted(phase.name)} the response decides the US, so each subject needs a "
            "row for each trial, with its reinforcement."
        )
    types, refused = _types(schedule, drawn[0], known)
    if not refused:
        _check_numbering(schedule, types)
    places = np.array(list(types), np.int64)
    orders = drawn.copy()
    if len(types) < phase.trials:
        for order in orders:
            _make_room(order, types)
    orders[:, places] = 2 * np.array(list(types.values()), np.int32) + _withheld(
        schedule, drawn, types, known
    )
    orders[:, given:] = NOT_GIVEN
    return orders, refused


def _types(
    schedule: Schedule, listed: Codes, known: Mapping[int, frozenset[int]]
) -> tuple[dict[int, int], dict[int, str]]:
    phase, types, refused = schedule.phase, {}, {}
    left, usual = list(phase.counts), (listed // 2).tolist()
    choices = {codes: sorted({code // 2 for code in codes}) for codes in set(known.values())}
    for place, codes in sorted(known.items()):
        own = choices[codes]
        if phase.order != "shuffled" and usual[place] in own and left[usual[place]]:
            own = [usual[place]]
        if len(own) > 1 and len(texts := dict.fromkeys(phase.types[i].text for i in own)) > 1:
            refused[place] = (
                f"in phase {quoted(phase.name)} this may be {' or '.join(list(texts)[:4])}. Name "
                "the column that tells, as in --column trial_type=cue or --column "
                "reinforcement=shock."
            )
        elif (kind := next((i for i in own if left[i]), None)) is None:
            refused[place] = (
                f"phase {quoted(phase.name)} has {sum(phase.counts[i] for i in own)} trials of "
                f"{phase.types[own[0]].text}, and this subject has more."
            )
        else:
            types[place] = kind
            left[kind] -= 1
    return types, refused


def _check_numbering(schedule: Schedule, types: Mapping[int, int]) -> None:
    """Rows for one type alone, numbered 1, 2, 3..., would put its trials before all others."""
    phase, kinds = schedule.phase, set(types.values())
    if phase.order == "shuffled" and len(kinds) == 1 and not phase.goals:
        kind = min(kinds)
        if _FEW <= phase.counts[kind] < phase.trials and max(types) < phase.counts[kind] <= 2 * len(
            types
        ):
            raise ConditioningError(
                f"phase {quoted(phase.name)} is shuffled, but this subject's rows put "
                f"{phase.types[kind].text} on all its first trials. If trials are counted within "
                "each type, pass --column block=trial. If not, give the phase order = 'listed'."
            )


def _make_room(order: Codes, types: Mapping[int, int]) -> None:
    """Fill the open places with the drawn trials that the known ones leave over."""
    codes = order.tolist()
    owed = Counter(kind for place, kind in types.items() if codes[place] // 2 != kind)
    spare = []
    for place, code in enumerate(codes):
        if types.get(place) != code // 2:
            owed[code // 2] -= 1
            spare += [code] * (owed[code // 2] < 0)
    order[[place for place in range(len(codes)) if place not in types]] = spare


def _withheld(
    schedule: Schedule, drawn: Codes, types: Mapping[int, int], known: Mapping[int, frozenset[int]]
) -> Codes:
    """Whether each known trial's US was withheld. Where the data do not say, chance decides."""
    withheld = np.array([2 * kind not in known[place] for place, kind in types.items()], np.int32)
    orders = np.tile(withheld, (len(drawn), 1))
    unsaid: dict[int, list[int]] = {}
    for column, (place, kind) in enumerate(types.items()):
        if 2 * kind + 1 in known[place] and 2 * kind in known[place]:
            unsaid.setdefault(kind, []).append(column)
    for kind, columns in unsaid.items():
        orders[:, columns] = (drawn[drawn // 2 == kind] % 2).reshape(len(drawn), -1)[
            :, : len(columns)
        ]
    return orders
