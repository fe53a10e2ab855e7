"""The one pool on which fits run. Results never depend on its size."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import islice
from typing import TypeVar

from threadpoolctl import threadpool_limits

Item = TypeVar("Item")
Answer = TypeVar("Answer")

Progress = Callable[[float, str], None]
"""Told the share done and the work in hand. It cancels the run by raising."""

WORKERS = min(os.cpu_count() or 1, 4)


def no_progress(share: float, step: str) -> None:
    """For callers that do not watch."""


def part_of(progress: Progress, start: float, end: float) -> Progress:
    """Progress for a stage that fills the bar from `start` to `end`."""
    return lambda share, step: progress(start + share * (end - start), step)


@cache
def limit_blas() -> None:
    """One BLAS thread for the whole process: more would fight the pool, and move the last digits."""
    import scipy.linalg  # noqa: F401  (SciPy has its own BLAS, and only a loaded one can be limited)

    threadpool_limits(1, user_api="blas")


@cache
def _pool() -> ThreadPoolExecutor:
    limit_blas()
    return ThreadPoolExecutor(WORKERS, thread_name_prefix="fit")


def in_parallel(
    work: Callable[[Item], Answer],
    items: Sequence[Item],
    progress: Progress = no_progress,
    describe: Callable[[Item], str] = lambda item: "Fitting",
) -> list[Answer]:
    """`work` on every item, in order. `work` must not call this again: the pool would wait for itself."""
    if len(items) == 1:  # nothing to gain, and a page need not wait behind other visitors' fits
        progress(0, describe(items[0]))
        return [work(items[0])]
    waiting = (_pool().submit(work, item) for item in items)
    futures = list(islice(waiting, 4 * WORKERS))  # a short queue, so that a long run cannot starve another visitor's
    answers: list[Answer] = []
    try:
        for done, item in enumerate(items):
            progress(done / len(items), describe(item))
            answers.append(futures[done].result())
            futures.extend(islice(waiting, 1))
    finally:
        for future in futures:
            future.cancel()
    return answers
