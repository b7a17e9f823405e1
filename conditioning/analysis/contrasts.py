"""Contrasts between groups or stimuli, and the test that each one must pass."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, Protocol

import numpy as np
from scipy.special import stdtrit

from conditioning.rules.rule import Array

CONFIDENCE = 0.95
SMALLEST_EFFECT = 0.05  # As a share of the model's own response scale.
NO_RESPONSE = 1e-9

Relation = Literal["greater", "same", "at most"]


@dataclass(frozen=True)
class Sample:
    """A value for each subject, by group. Sums and differences pair up a group's own subjects."""

    groups: Mapping[str, Array]

    def __add__(self, other: "Sample") -> "Sample":
        names = {**self.groups, **other.groups}
        zero = np.zeros(1)
        return Sample({n: self.groups.get(n, zero) + other.groups.get(n, zero) for n in names})

    def __rmul__(self, factor: float) -> "Sample":
        return Sample({name: factor * values for name, values in self.groups.items()})

    def __sub__(self, other: "Sample") -> "Sample":
        return self + -1 * other

    @property
    def mean(self) -> float:
        return float(sum(values.mean() for values in self.groups.values()))

    def interval(self) -> tuple[float, float]:
        """The t interval of the mean, with Welch's degrees of freedom across groups."""
        _, low, high = self.estimates().tolist()
        return low, high

    def estimates(self, shape: tuple[int, ...] = ()) -> Array:
        """The mean and its interval's ends, where each subject has values of this shape."""
        mean, total, shares = np.zeros(shape), np.zeros(shape), np.zeros(shape)
        variances = []
        for values in self.groups.values():
            mean += values.mean(axis=0)
            if (size := len(values)) > 1:
                variances.append((values.var(axis=0, ddof=1) / size, size - 1))
                total += variances[-1][0]
        half, varies = np.zeros(shape), total > 0
        for variance, freedom in variances:
            shares[varies] += (variance[varies] / total[varies]) ** 2 / freedom
        half[varies] = stdtrit(1 / shares[varies], (1 + CONFIDENCE) / 2) * np.sqrt(total[varies])
        return np.array([mean, mean - half, mean + half])


def supports(relation: Relation, mean: Any, low: Any, high: Any, scale: Any) -> Any:
    """Whether a difference shows the relation: for numbers, or for arrays of them.

    An organism that does not respond at all has no scale, and nothing holds for it.
    """
    margin = SMALLEST_EFFECT * scale
    holds = {
        "greater": (low > 0) & (mean >= margin),
        "same": (-margin < low) & (high < margin),
        "at most": high < margin,
    }
    return holds[relation] & (scale > NO_RESPONSE)


def allows(relation: Relation, low: Any, high: Any, scale: Any) -> Any:
    """Whether some difference within the interval would show the relation."""
    best = {"greater": high, "same": np.clip(0, low, high), "at most": low}[relation]
    return supports(relation, best, best, best, scale)


class Responses(Protocol):
    def __call__(
        self, group: str, trial: str, phase: str | int | None = None, us: str | None = None
    ) -> Sample:
        """Each subject's mean response on a type of trial: by default, in its last phase.

        The phase "*" pools them all. `us` picks the response that is learned for one kind of US.
        """


@dataclass(frozen=True)
class Contrast:
    """A claim with its evidence. `margin` is the smallest effect that counts."""

    claim: str
    relation: Relation
    first: float
    second: float
    difference: float
    low: float
    high: float
    margin: float
    holds: bool


@dataclass(frozen=True)
class Claim:
    text: str
    relation: Relation
    first: Sample
    second: Sample

    def test(self, scale: float) -> Contrast:
        difference = self.first - self.second
        low, high = difference.interval()
        holds = bool(supports(self.relation, difference.mean, low, high, scale))
        means = self.first.mean, self.second.mean, difference.mean
        return Contrast(self.text, self.relation, *means, low, high, SMALLEST_EFFECT * scale, holds)


def greater(text: str, first: Sample, second: Sample) -> Claim:
    """The difference's interval lies above zero, and its mean reaches the margin."""
    return Claim(text, "greater", first, second)


def same(text: str, first: Sample, second: Sample) -> Claim:
    """An equivalence test: the difference's whole interval lies within the margin of zero."""
    return Claim(text, "same", first, second)


def at_most(text: str, first: Sample, second: Sample) -> Claim:
    """A one-sided equivalence test: the difference's whole interval lies below the margin."""
    return Claim(text, "at most", first, second)
