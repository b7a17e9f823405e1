"""A progress bar that appears only if the work turns out to be long."""

import sys
import threading
from collections.abc import Callable

from tqdm import tqdm

_PATIENCE = 2.0  # Seconds.


class Progress:
    """Counts trials. Work is done in stretches, each of which reports how far it has come."""

    def __init__(self, trials: int, label: str, shown: bool, unit: str = "trials") -> None:
        self._before, self._lock = 0, threading.Lock()
        self._bar = tqdm(
            total=trials,
            desc=label,
            unit=f" {unit}",
            unit_scale=trials > 1000,
            leave=False,
            delay=_PATIENCE,
            miniters=0,
            mininterval=0.1 if sys.stderr.isatty() else _PATIENCE,
            disable=not shown,
        )

    def report(self, done: int) -> None:
        self._bar.update(max(0, self._before + done - self._bar.n))

    def finish_stretch(self, trials: int) -> None:
        self._before += trials

    def side_stretch(self) -> Callable[[int], None]:
        """`report` for one of several stretches that threads work on at once."""
        counted = 0

        def report(done: int) -> None:
            nonlocal counted
            with self._lock:
                self.finish_stretch(done - counted)
                self.report(0)
            counted = done

        return report

    def close(self) -> None:
        self._bar.close()
