"""Commands from start to finish, beside the import of the libraries that a run needs."""

import os
import shlex
import subprocess
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from timing import row, seconds

SCENARIOS = Path(__file__).parents[1] / "scenarios"
SMALL_RUN = "run s/blocking.toml -m rescorla-wagner --out a.csv"
COMMANDS = [
    "--help",
    "run s/blocking.toml --out a.csv",
    "run s/blocking.toml --plot a.png",
    "check",
    "train s/animals.csv",
    "feed s/words.tsv --strengths a.csv",
    "compare s/blocking.toml",
    "draw hampson --out a.svg",
    "report s/blocking.toml --out a.html",
]


def main() -> None:
    with TemporaryDirectory() as folder:
        Path(folder, "s").symlink_to(SCENARIOS)

        def python(arguments: str, **variables: str) -> None:
            command, environment = [sys.executable, *shlex.split(arguments)], os.environ | variables
            subprocess.run(command, cwd=folder, env=environment, capture_output=True, check=True)

        def timed(command: str, repeats: int) -> list[float]:
            ours = partial(python, f"-m conditioning {command}")
            ours()
            bare = partial(python, "-c 'import numba, networkx, pandas, pydantic, simpy'")
            return seconds(ours, bare, repeats=repeats)

        row("A small run to CSV / 1.5 s", timed(SMALL_RUN, 7)[0], 1.5, most=1)
        for command in COMMANDS:
            row(command, *timed(command, 3))
        first = partial(python, "-m conditioning check", NUMBA_CACHE_DIR=f"{folder}/cache")
        print(f"check, the first time: {seconds(first, repeats=1)[0]:.1f} s")
