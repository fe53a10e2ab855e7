"""The run step. It returns a result only when that result matches the inputs on the page."""

from concurrent.futures import wait
from functools import partial
from typing import Any

import streamlit as st

from forest_core import InputError
from forest_core.analysis.definition import Analysis
from forest_core.analysis.settings import Settings
from forest_core.tables.checked import CheckedTable
from pages.components.data import TITLES, show_findings
from pages.components.jobs import Job
from pages.components.settings import titles_of
from pages.components.state import Visit, fingerprint, remember, table_fingerprint
from pages.components.text import plain, stop_on_problem

POLL_SECONDS = 0.25


def check_step(visit: Visit, settings: Settings) -> CheckedTable:
    """The analysis' own checks, with what they found."""
    analysis = visit.analysis
    with stop_on_problem(TITLES | titles_of(analysis.settings)):
        key = fingerprint(table_fingerprint(visit.table), settings)
        table = remember(f"{analysis.key}.prepared", key, lambda: analysis.prepare(visit.table, settings))
    show_findings(table, TITLES | titles_of(analysis.settings))
    return table


def run_step(visit: Visit, table: CheckedTable, settings: Settings) -> Any:
    analysis, slot = visit.analysis, f"{visit.analysis.key}.job"
    key = fingerprint(table_fingerprint(table), settings)
    job: Job | None = st.session_state.get(slot)
    with stop_on_problem(TITLES | titles_of(analysis.settings)):
        if job is None or job.key != key:
            if _is_example_with_defaults(visit, settings):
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


def _is_example_with_defaults(visit: Visit, settings: Settings) -> bool:
    form = visit.analysis.settings
    defaults = {name: value for name, value in visit.defaults.items() if name not in form.names_at("results")}
    return visit.is_example and settings == visit.analysis.parse_settings(defaults)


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
