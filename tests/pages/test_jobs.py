import threading
from concurrent.futures import CancelledError, wait

import pytest

from forest_core import InputError
from forest_core.threads import in_parallel
from pages.components.jobs import MAX_RUNS_IN_HAND, Job


def test_the_queue_is_bounded_and_those_in_it_know_that_they_wait():
    release = threading.Event()
    jobs = [Job("", lambda progress: release.wait(), lambda: True) for _ in range(MAX_RUNS_IN_HAND)]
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

    job = Job("", lambda progress: in_parallel(fit, range(500), progress), lambda: True)
    started.wait()
    job.cancel()
    release.set()
    with pytest.raises(CancelledError):
        job.future.result()
    assert len(done) < 50


def test_a_job_that_waited_for_a_visitor_who_has_gone_never_starts():
    started = []
    job = Job("", started.append, lambda: False)
    wait([job.future])
    assert (started, job.is_stopped, job.error) == ([], True, None)


def test_a_shared_job_is_started_again_only_after_a_failure():
    failed = Job.shared("example", lambda progress: 1 / 0)
    wait([failed.future])
    again = Job.shared("example", lambda progress: "done")
    assert again.future.result() == "done"
    assert Job.shared("example", lambda progress: "anew") is again
