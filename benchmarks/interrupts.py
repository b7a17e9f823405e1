"""Presses Ctrl-C in the middle of each command, and times how long it takes to stop."""

import os
import shlex
import signal
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

SCENARIOS = Path(__file__).parents[1] / "scenarios"
LONG = '[groups]\nrat = ["20000 A+ / 20000 AB-"]\n'
FEAR = "s/fear.toml s/fear.csv --column response=freezing --column reinforcement=shock"
COMMANDS = [
    "run long.toml -m latent-cause --out a.csv",
    "run long.toml -m kalman-td --out a.csv",
    "run long.toml -m rescorla-wagner -n 400 --out a.csv",
    "run long.toml -m rescorla-wagner -n 20 --out a.xlsx",
    "run long.toml -m rescorla-wagner -n 1000 --out a.parquet",
    "run long.toml -m rescorla-wagner -n 20 --events a.csv",
    "check --all -m latent-cause -n 2000",
    "compare long.toml",
    "scoreboard",
    "reproduce hampson-1991",
    "train s/xor.csv --passes 100000000",
    "feed events.tsv -m latent-cause",
    f"fit {FEAR} -m latent-cause --free concentration --each",
    "recover long.toml -m pearce --free beta",
    "sweep blocking -m latent-cause --vary concentration --sample 1000000",
    "plan s/plans/preexposure.toml -m hampson,latent-cause --free alpha --free concentration"
    " --count exposure=50,90 --count training=90",
    "report scoreboard --out a.html",
]


def stopping(command: str, folder: str, after: float, **variables: str) -> float:
    with subprocess.Popen(
        [sys.executable, "-m", "conditioning", *shlex.split(command)],
        cwd=folder,
        env=os.environ | variables,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        time.sleep(after)
        start = time.perf_counter()
        process.send_signal(signal.SIGINT)
        try:
            said = process.communicate(timeout=10)[1].decode()
        except subprocess.TimeoutExpired:
            process.kill()
            said = ""
    taken = time.perf_counter() - start
    left = [*Path(folder).glob("a.*"), *Path(folder).rglob(".draft*")]
    trouble = "" if said.endswith("Aborted!\n") and not left else f"  {left} {said[-200:]!r}"
    print(f"{taken:5.2f} s after {after:3.1f} s  {command[:60]}{trouble}", flush=True)
    return taken


def main() -> None:
    with TemporaryDirectory() as folder:
        Path(folder, "s").symlink_to(SCENARIOS)
        Path(folder, "long.toml").write_text(LONG)
        Path(folder, "events.tsv").write_text("cues\toutcomes\tfrequency\na_b\tx\t9000000\n")
        taken = [stopping(command, folder, 5) for command in COMMANDS]
        print("While starting, and then compiling:")
        for after in (0.5, 2, 4, 6, 8):
            with TemporaryDirectory() as cache:
                taken.append(stopping("check", folder, after, NUMBA_CACHE_DIR=cache))
    print(f"The slowest took {max(taken):.2f} s (target: under 1).")
