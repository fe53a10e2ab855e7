import threading
from concurrent.futures import CancelledError, wait

import pytest

from forest_core import InputError
from forest_core.threads import in_parallel
from pages.components.jobs import MAX_RUNS_IN_HAND, Job


def test_the_queue_is_bounded_and_those_in_it_know_that_they_wait():
    release = threading.Event()
    jobs = [Job("", lambda progress: release.wait()) for _ in range(MAX_RUNS_IN_HAND)]
    try:
        assert jobs[-1].is_waiting
        with pytest.raises(InputError, match="busy"):
            Job("", lambda progress: None)
        jobs.pop().cancel()
        jobs.append(Job("", lambda progress: "let in"))
    finally:
        release.set()
    wait([job.future for job in jobs])
    assert jobs[-1].future.result() == "let in"


def test_cancelling_stops_a_run_between_fits():
    started, release, done = threading.Event(), threading.Event(), []

    def fit(number):
        started.set()
        release.wait()
        done.append(number)

    job = Job("", lambda progress: in_parallel(fit, range(500), progress))
    started.wait()
    job.cancel()
    release.set()
    with pytest.raises(CancelledError):
        job.future.result()
    assert len(done) < 50
