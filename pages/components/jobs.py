"""Runs that go on while the visitor touches widgets or changes page, in a queue that all visitors share."""

import threading
from collections.abc import Callable
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor

from forest_core import InputError
from forest_core.analysis.result import Result
from forest_core.threads import Progress

RUNS_AT_ONCE = 2
MAX_RUNS_IN_HAND = 16

_pool = ThreadPoolExecutor(RUNS_AT_ONCE, thread_name_prefix="run")
_places = threading.BoundedSemaphore(MAX_RUNS_IN_HAND)


class Job:
    def __init__(self, key: str, work: Callable[[Progress], Result], is_shared: bool = False) -> None:
        if not _places.acquire(blocking=False):
            raise InputError(
                "The server is busy with other runs. Your file and settings are kept: try again in a minute."
            )
        self.key, self.is_shared = key, is_shared
        self.share, self.step = 0.0, "Starting"
        self._cancelled = threading.Event()
        self.future: Future[Result] = _pool.submit(work, self._report)
        self.future.add_done_callback(lambda _: _places.release())

    @property
    def is_waiting(self) -> bool:
        return not (self.future.running() or self.future.done())

    def cancel(self) -> None:
        """A shared job goes on for the other visitors."""
        if not self.is_shared:
            self._cancelled.set()
            self.future.cancel()

    def _report(self, share: float, step: str) -> None:
        if self._cancelled.is_set():
            raise CancelledError
        self.share, self.step = share, step
