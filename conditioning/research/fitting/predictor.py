"""A circuit's response for each observation of some subjects, under many sets of parameters."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from conditioning.experiment.reruns import Codes, Histories, OpenExperiment
from conditioning.research.fitting.lineup import Subject
from conditioning.rules.rule import Array

_VALUES_AT_ONCE = 2**22


class Predictor:
    """Where chance plays a part that the data do not record, it averages `orders` subjects."""

    def __init__(self, opened: OpenExperiment, subjects: Sequence[Subject], orders: int) -> None:
        firsts = np.cumsum([0, *(len(own.responses) for own in subjects)])
        groups: dict[str, list[tuple[int, Subject]]] = defaultdict(list)
        for first, subject in zip(firsts.tolist(), subjects, strict=False):
            groups[subject.group].append((first, subject))
        self._parts = [
            _weighed(opened, members, int(firsts[-1]), orders) for members in groups.values()
        ]
        largest = max(max(weights.shape) for _, weights in self._parts)
        self.sets_at_once = max(1, _VALUES_AT_ONCE // largest)

    @property
    def work(self) -> int:
        """Roughly how many values the engine updates for each set."""
        return sum(histories.work for histories, _ in self._parts)

    def __call__(self, values: Array) -> Array:
        """From [parameter, set] to [set, observation]. A set that diverges gives NaN."""
        sets, total = values.shape[1], None
        for histories, weights in self._parts:
            own = weights @ histories.responses(values).reshape(-1, sets)
            total = own if total is None else total + own
        assert total is not None
        return np.ascontiguousarray(total.T)


def _weighed(
    opened: OpenExperiment, members: Sequence[tuple[int, Subject]], observations: int, orders: int
) -> tuple[Histories, csr_array]:
    """The distinct histories of a group's subjects, and each trial's weight in each observation."""
    group = members[0][1].group
    chancy = opened.has_chance(group, given=True)
    distinct: dict[tuple[int, bytes], int] = {}
    codes: list[Codes] = []
    taps = []
    for first, subject in members:
        count = orders if chancy else len(subject.codes)
        weights = 1 / (count * np.bincount(subject.owners)[subject.owners])
        for order in range(count):
            own = order % len(subject.codes)
            history = distinct.setdefault(
                (order * chancy, subject.codes[own].tobytes()), len(codes)
            )
            codes += [subject.codes[own]] * (history == len(codes))
            taps.append((weights, first + subject.owners, subject.trials[own], history))
    histories = Histories(opened, group, [number for number, _ in distinct], np.array(codes))
    rows = np.concatenate([own[1] for own in taps])
    columns = np.concatenate([trials * len(codes) + history for _, _, trials, history in taps])
    shape = observations, histories.codes.size
    return histories, csr_array((np.concatenate([own[0] for own in taps]), (rows, columns)), shape)
