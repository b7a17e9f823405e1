"""Work shared among threads."""

from collections.abc import Callable, Sequence
from typing import TypeVar

import psutil

from conditioning.engine.interruption import crew
from conditioning.errors import whole_number

Item = TypeVar("Item")
Found = TypeVar("Found")


def thread_count(threads: int | None) -> int:
    """By default, one for each core that this process may use."""
    if threads is None and hasattr(psutil.Process, "cpu_affinity"):
        threads = len(psutil.Process().cpu_affinity())
    return whole_number("threads", psutil.cpu_count() or 1 if threads is None else threads, 1)


def shared(job: Callable[[Item], Found], items: Sequence[Item], threads: int) -> list[Found]:
    """The job's result for each item, in order."""
    if min(threads, len(items)) <= 1:
        return [job(item) for item in items]
    with crew(threads) as pool:
        return list(pool.map(job, items))
