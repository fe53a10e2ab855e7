"""Work that goes on while the visitor touches widgets or changes page, in a queue that all visitors share."""

import threading
from collections.abc import Callable
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor

from forest_core import InputError
from forest_core.analysis.result import Result
from forest_core.errors import log_fault
from forest_core.threads import Progress

RUNS_AT_ONCE = 2
MAX_RUNS_IN_HAND = 16

Work = Callable[[Progress], Result]

_pool = ThreadPoolExecutor(RUNS_AT_ONCE, thread_name_prefix="run")
_places = threading.BoundedSemaphore(MAX_RUNS_IN_HAND)
_shared: dict[str, "Job"] = {}
_sharing = threading.Lock()


class Job:
    def __init__(self, key: str, work: Work, is_wanted: Callable[[], bool] | None = None) -> None:
        """It stops once `is_wanted` says that its visitor has gone. Without that it is shared, and never stops."""
        if not _places.acquire(blocking=False):
            raise InputError(
                "The server is busy with other runs. Your file and settings are kept: try again in a minute."
            )
        self.key, self._is_wanted = key, is_wanted
        self.share, self.step = 0.0, "Starting"
        self.is_stopped = False
        self.future: Future[Result] = _pool.submit(self._run, work)
        self.future.add_done_callback(lambda _: _places.release())

    @classmethod
    def shared(cls, key: str, work: Work) -> "Job":
        """The one job of this key for all visitors, which is started again if it has failed."""
        with _sharing:
            if key not in _shared or _shared[key].error:
                _shared[key] = cls(key, work)
            return _shared[key]

    @property
    def is_shared(self) -> bool:
        return self._is_wanted is None

    @property
    def is_waiting(self) -> bool:
        return not (self.future.running() or self.future.done())

    @property
    def is_over(self) -> bool:
        return self.is_stopped or self.future.done()

    @property
    def error(self) -> BaseException | None:
        return self.future.exception() if self.future.done() and not self.is_stopped else None

    @property
    def result(self) -> Result | None:
        """None unless it has run to its end."""
        return self.future.result() if self.future.done() and not (self.is_stopped or self.error) else None

    def cancel(self) -> None:
        if not self.is_shared and not self.future.done():
            self.is_stopped = True
            self.future.cancel()

    def _run(self, work: Work) -> Result:
        self._report(0, "Starting")
        try:
            return work(self._report)
        except (InputError, CancelledError):
            raise
        except Exception as error:
            log_fault(error)
            raise

    def _report(self, share: float, step: str) -> None:
        if self._is_wanted and not self._is_wanted():
            self.is_stopped = True
        if self.is_stopped:
            raise CancelledError
        self.share, self.step = share, step
