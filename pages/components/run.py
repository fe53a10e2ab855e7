"""Work in the queue, as the visitor sees it: progress, Cancel, and a way to try again."""

from collections.abc import Callable
from concurrent.futures import wait
from functools import partial
from typing import Any

import streamlit as st
from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from forest_core import InputError
from forest_core.analysis.settings import RunSettings
from forest_core.tables.checked import CheckedTable
from pages.components.jobs import Job, Work
from pages.components.record import PageRecord
from pages.components.state import fingerprint, table_fingerprint
from pages.components.text import plain, show_fault, show_problem
from pages.components.widgets import setting_titles

POLL_SECONDS = 0.25
QUICK_SECONDS = 0.6  # work that ends within this is shown at once, with no progress bar


def fit_key(record: PageRecord, table: CheckedTable, settings: RunSettings | None) -> str:
    return fingerprint(table_fingerprint(table), settings, record.analysis.attachments.digests)


def run_step(record: PageRecord, table: CheckedTable, settings: RunSettings) -> Any:
    """The fitted result. The page ends here unless there is one for this very table and these settings."""
    key, work = fit_key(record, table, settings), partial(record.analysis.run, table, settings)
    is_shared = _is_untouched_example(record, settings)
    job = record.jobs.get("fit")
    if job and job.key != key:
        job.cancel()
        if job.is_stopped:
            record.drop_jobs("fit")
    is_current = job is not None and job.key == key

    def start() -> None:
        record.drop_jobs(*record.jobs)
        record.jobs["fit"] = Job.shared(key, work) if is_shared else Job(key, work, _visitor_is_there())

    if is_shared and not is_current:
        is_current = _started(start)
    if is_current and (result := _outcome(record, "fit")):
        return result
    if not is_current or record.jobs["fit"].is_over:
        has_changed = job is not None and not is_current and not job.is_shared
        if _run_button(record, has_changed) and _started(start):
            record.panels = []
            st.rerun()
    return st.stop()


def queued(record: PageRecord, slot: str, key: str, work: Work) -> Any:
    """The result of work that starts by itself; None while there is none. Bad input is raised."""

    def start() -> None:
        record.drop_jobs(slot)
        record.jobs[slot] = Job(key, work, _visitor_is_there())

    if (slot in record.jobs and record.jobs[slot].key == key) or _started(start):
        job = record.jobs[slot]
        wait([job.future], timeout=QUICK_SECONDS)
        if isinstance(job.error, InputError):
            raise job.error.with_traceback(None)
        if (result := _outcome(record, slot)) or not job.is_over:
            return result
    st.button("Try again", key=f"{record.key}.{slot}.again", on_click=record.drop_jobs, args=(slot,))
    return None


def _visitor_is_there() -> Callable[[], bool]:
    context = get_script_run_ctx()
    if not (context and runtime.exists()):
        return lambda: True
    return partial(runtime.get_instance().is_active_session, context.session_id)


def _is_untouched_example(record: PageRecord, settings: RunSettings) -> bool:
    """The only thing that visitors share: simulated data under default settings."""
    is_untouched = record.is_example and not (
        record.first.given_answers or record.first.given_columns or record.attached
    )
    return is_untouched and settings == record.analysis.parse(record.analysis.example_settings)[0]


def _started(start: Callable[[], None]) -> bool:
    try:
        start()
    except InputError as error:
        st.info(plain(error), icon=":material/hourglass_top:")
        return False
    return True


def _outcome(record: PageRecord, slot: str) -> Any:
    """The job's result; or else None, and on the page what has become of it."""
    job = record.jobs[slot]
    if not job.is_over:
        bar, button = st.columns([7, 1], vertical_alignment="bottom")
        if not job.is_shared:
            button.button("Cancel", key=f"{record.key}.{slot}.cancel", on_click=job.cancel, width="stretch")
        with bar:
            _show_progress(job)
    elif job.is_stopped:
        st.caption("This was stopped before it finished.")
    elif isinstance(job.error, InputError):
        show_problem(job.error, setting_titles(record.analysis.settings))
    elif job.error:
        show_fault()
    else:
        return job.result
    return None


def _run_button(record: PageRecord, has_changed: bool) -> bool:
    hint = "The file or the settings have changed." if has_changed else "Check the data and settings, then press Run."
    if record.second and record.second.upload:
        hint += f" Your second file, {record.second.upload.name}, is kept."
    with st.container(horizontal=True, vertical_alignment="center", key="run_bar"):
        is_pressed = st.button("Run", type="primary", icon=":material/play_arrow:", key=f"{record.key}.run", width=140)
        st.caption(plain(hint), width="stretch")
    return is_pressed


@st.fragment(run_every=POLL_SECONDS)
def _show_progress(job: Job) -> None:
    step = "Waiting for other runs on this server to finish" if job.is_waiting else job.step
    st.progress(min(job.share, 1.0), plain(step) + "…")
    if job.is_over:
        st.rerun()
