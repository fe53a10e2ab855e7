"""The profiles that the checks found fault with."""

import streamlit as st

from forest_core.figures.taper_stems import suspect_profile
from forest_core.tables.checked import CheckedTable
from forest_core.taper.prepare import suspect_profiles
from pages.components import view
from pages.components.record import PageRecord
from pages.components.results import show_chart
from pages.components.state import fingerprint, remember, table_fingerprint
from pages.taper.explorer import MAX_LISTED


def show_suspects(record: PageRecord, table: CheckedTable) -> None:
    key = fingerprint(table_fingerprint(table), table.findings)
    suspects = remember(f"{record.first.slot}.suspects", key, lambda: suspect_profiles(table))
    if len(names := suspects["name"].unique()):
        with st.expander(f"Profiles to check: {len(names):,}"):
            name = view.pick(record, "suspect", "Tree to check", {name: name for name in names[:MAX_LISTED]}, width=420)
            show_chart(suspect_profile(suspects[suspects["name"] == name]), "chart.suspect")
