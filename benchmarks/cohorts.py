"""W1, many subjects: beside a loop written for it alone, and on two cores."""

from functools import partial

import numba
import numpy as np
from numpy.typing import NDArray
from timing import row, seconds

import conditioning as cn

SUBJECTS = 1000
ALPHA, BETA = 0.4, 0.4
W1 = {
    "blocking": ["100 A+", "100 AB+ / 100 D-"],
    "control": ["100 C+", "100 AB+ / 100 D-"],
}
# W1's types of trial, over the cues A to D: A+, C+, AB+ and D-.
CUES = np.array([[1, 0, 0, 0], [0, 0, 1, 0], [1, 1, 0, 0], [0, 0, 0, 1]], float)
US = np.array([1.0, 1.0, 1.0, 0.0])


@numba.njit
def dedicated_loop(
    orders: NDArray[np.int64], cues: NDArray[np.float64], us: NDArray[np.float64]
) -> NDArray[np.float64]:
    strengths = np.empty((orders.shape[0], orders.shape[1], 4))
    for subject in range(orders.shape[0]):
        weights = np.zeros(4)
        for trial in range(orders.shape[1]):
            kind, prediction = orders[subject, trial], 0.0
            for cue in range(4):
                strengths[subject, trial, cue] = weights[cue]
                prediction += weights[cue] * cues[kind, cue]
            step = ALPHA * BETA * (us[kind] - prediction)
            for cue in range(4):
                weights[cue] += step * cues[kind, cue]
    return strengths


def w1_dedicated() -> NDArray[np.float64]:
    orders = np.empty((2 * SUBJECTS, 300), np.int64)
    orders[:SUBJECTS, :100], orders[SUBJECTS:, :100] = 0, 1
    orders[:, 100:] = np.repeat([2, 3], 100)
    np.random.default_rng(1).permuted(orders[:, 100:], axis=1, out=orders[:, 100:])
    strengths: NDArray[np.float64] = dedicated_loop(orders, CUES, US)
    return strengths


def w1_ours(subjects: int = SUBJECTS, threads: int = 1) -> cn.Result:
    model = cn.model("rescorla-wagner", alpha=ALPHA, beta=BETA)
    return cn.run(
        cn.Design(W1),
        model,
        subjects=subjects,
        record=["strengths"],
        threads=threads,
        progress=False,
    )


def main() -> None:
    ours = w1_ours().strengths.query("trial == 300").groupby(["group", "stimulus"]).strength.mean()
    theirs = w1_dedicated()[:, -1].reshape(2, SUBJECTS, 4).mean(axis=1)
    np.testing.assert_allclose(ours.to_numpy(), theirs.ravel(), atol=1e-9)
    row("W1 on one core / a dedicated loop", *seconds(w1_ours, w1_dedicated, repeats=41), most=1)

    def hampson(threads: int) -> cn.Result:
        return cn.run(W1, "hampson", subjects=4000, threads=threads, progress=False)

    for name, job in ("W1 x 50", lambda n: w1_ours(50 * SUBJECTS, n)), ("hampson", hampson):
        assert np.array_equal(job(1).curve("control", "AB+"), job(2).curve("control", "AB+"))
        two, one = seconds(partial(job, 2), partial(job, 1), repeats=7)
        row(f"{name} on two cores / on one", two, one, most=1 / 1.7)
