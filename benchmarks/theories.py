"""Times each theory on W1, beside its dedicated loop: python benchmarks/theories.py"""

from cohorts import SUBJECTS, W1, w1_dedicated
from timing import seconds

import conditioning as cn
from conditioning.models import THEORIES

TRIALS = 2 * 300
TICKS_IN_A_TRIAL = 122  # By default a cue, a US and the interval take 61 s.
VARIANTS = ({"beta_off": 0.3}, {"configural": True}, {"links": "all"})


def measure(name: str, **options: object) -> None:
    model = cn.model(name, **options)
    real_time = model.graph.get("frames") == "ticks"
    subjects = SUBJECTS // 10 if real_time else SUBJECTS

    def job() -> None:
        cn.run(cn.Design(W1), model, subjects=subjects, threads=1, progress=False)

    job()
    taken, loop = seconds(job, w1_dedicated, repeats=3 if real_time else 7)
    rate = subjects * TRIALS / taken / 1e6
    speed = f"{rate * TICKS_IN_A_TRIAL:6.1f} million ticks/s" if real_time else ""
    label = " ".join([name, *options])
    ratio = taken / subjects / (loop / SUBJECTS)
    print(f"{label:28}{rate:7.2f} million trials/s  ratio {ratio:7.1f}  {speed}", flush=True)


if __name__ == "__main__":
    w1_dedicated()
    for theory in THEORIES:
        measure(theory)
    for variant in VARIANTS:
        measure("rescorla-wagner", **variant)
