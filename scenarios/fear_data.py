"""Writes fear.csv: 16 simulated mice, in a table as a lab might keep it.

They follow Rescorla-Wagner with alpha = 1, beta near 0.3 and beta_off near 0.1. Percent freezing is
10 + 70 x response, with normal noise of 12. A few cells are left empty.
"""

from pathlib import Path

import numpy as np
import pandas as pd

import conditioning as cn

random = np.random.default_rng(1)
beta, beta_off = np.array([[0.3], [0.1]]) * random.lognormal(0, 0.15, (2, 8))
mouse = cn.model("rescorla-wagner", alpha=1, beta=beta, beta_off=beta_off)
run = cn.run(Path(__file__).with_name("fear.toml"), mouse, subjects=8).responses
freezing = (10 + 70 * run.response + random.normal(0, 12, len(run))).clip(0, 100).round(1)
table = {
    "mouse": run.group.astype(str).str[0].str.upper() + run.subject.astype(str),
    "sex": np.where(run.subject % 2, "F", "M"),
    "group": run.group,
    "phase": run.phase,
    "trial": run.groupby(["group", "subject", "phase"], observed=True).cumcount() + 1,
    "cue": run.trial_type.str.extract(r"\((\w+)\)")[0],
    "shock": run.reinforcement.astype(int),
    "freezing": freezing.mask(random.random(len(run)) < 0.01),
}
pd.DataFrame(table).to_csv("fear.csv", index=False, lineterminator="\n")
