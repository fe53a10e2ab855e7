"""The run step. It returns a result only when that result matches the inputs on the page."""

from concurrent.futures import wait
from functools import partial
from typing import Any

import streamlit as st

from forest_core import InputError
from forest_core.analysis.definition import Analysis
from forest_core.analysis.settings import Settings
from forest_core.tables.checked import CheckedTable
from pages.components.field_file import show_findings
from pages.components.jobs import Job
from pages.components.questions import stop_on_trouble
from pages.components.state import fingerprint, remember, table_fingerprint
from pages.components.text import plain
from pages.components.widgets import titles_of
from pages.components.work import Work

POLL_SECONDS = 0.25


def check_step(work: Work, settings: Settings) -> CheckedTable:
    """The analysis' own checks, with what they ask or found."""
    analysis, titles = work.analysis, titles_of(work.analysis.settings)
    with work.below_the_file, stop_on_trouble(work.record, titles):
        key = fingerprint(table_fingerprint(work.table), settings)
        table = remember(f"{analysis.key}.prepared", key, lambda: analysis.prepare(work.table, settings).settled())
    show_findings(table, titles)
    return table


def run_step(work: Work, table: CheckedTable, settings: Settings) -> Any:
    analysis, slot = work.analysis, f"{work.analysis.key}.job"
    key = fingerprint(table_fingerprint(table), settings)
    job: Job | None = st.session_state.get(slot)
    with stop_on_trouble(work.record, titles_of(analysis.settings)):
        if job is None or job.key != key:
            if _is_example_with_defaults(work, settings):
                new_job = _example_job(key, analysis, table, settings)
            elif st.button("Run", type="primary", icon=":material/play_arrow:", key=f"{analysis.key}.run", width=160):
                new_job = Job(key, partial(analysis.run, table, settings))
            else:
                changed = "The file or the settings have changed. " if job and not job.is_shared else ""
                st.caption(f"{changed}Check the columns and settings above, then press Run.")
                st.stop()
            if job:
                job.cancel()
            st.session_state[slot] = new_job
            st.rerun()
        if not job.future.done():
            _show_progress(job, slot)
            st.stop()
        if (error := job.future.exception()) and not isinstance(error, InputError):
            # Not raised: the log must not get a message that may quote the visitor's data.
            raise InputError(f"The run failed ({type(error).__name__}: {error}). Check the columns and the settings.")
        return job.future.result()


def _is_example_with_defaults(work: Work, settings: Settings) -> bool:
    form = work.analysis.settings
    defaults = {name: value for name, value in work.defaults.items() if name not in form.names_at("results")}
    is_untouched = not (work.record.given_answers or work.record.given_columns)
    return work.is_example and is_untouched and settings == work.analysis.parse(defaults)[0]


@st.cache_resource(show_spinner=False, max_entries=10)
def _example_job(key: str, _analysis: Analysis, _table: CheckedTable, _settings: Settings) -> Job:
    """The only thing that visitors share: simulated data under default settings."""
    return Job(key, partial(_analysis.run, _table, _settings), is_shared=True)


@st.fragment(run_every=POLL_SECONDS)
def _show_progress(job: Job, slot: str) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        waiting = "Waiting for other runs on this server to finish"
        st.progress(min(job.share, 1.0), plain(waiting if job.is_waiting else job.step) + "…")
        if not job.is_shared and st.button("Cancel", key=f"{slot}.cancel"):
            job.cancel()
            del st.session_state[slot]
            st.rerun()
    if wait([job.future], timeout=POLL_SECONDS / 2).done:
        st.rerun()
