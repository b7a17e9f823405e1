"""How many threads to work with."""

import psutil

from conditioning.experiment.running import whole_number


def thread_count(threads: int | None) -> int:
    """By default, one for each core that this process may use."""
    if threads is None and hasattr(psutil.Process, "cpu_affinity"):
        threads = len(psutil.Process().cpu_affinity())
    return whole_number("threads", psutil.cpu_count() or 1 if threads is None else threads, 1)
