"""Threads that stop at the engine's next pause once nobody waits for them, as after Ctrl-C."""

import threading
from collections.abc import Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager


class _Thread(threading.local):
    dismissed = threading.Event()  # Never set, for threads that are not of a crew.


_thread = _Thread()


def stop_if_dismissed() -> None:
    if _thread.dismissed.is_set():
        raise CancelledError


@contextmanager
def crew(threads: int) -> Iterator[ThreadPoolExecutor]:
    dismissed = threading.Event()
    pool = ThreadPoolExecutor(threads, "", setattr, (_thread, "dismissed", dismissed))
    try:
        yield pool
    finally:
        dismissed.set()
        pool.shutdown(cancel_futures=True)
