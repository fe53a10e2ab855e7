import streamlit as st

from forest_core.analysis.catalog import CATALOG
from forest_core.tables.limits import MAX_ROWS_TO_APPLY, MAX_ROWS_TO_FIT
from pages.components.navigation import ensure_navigation

ensure_navigation()

st.title("Forest Workbench", anchor=False)
st.markdown(
    "From a field file to a decision. Each analysis sets the classical method against machine learning on your own "
    "data, says honestly which is better, and puts the winner to work. Each opens on a simulated example."
)

for entry in CATALOG.values():
    with st.container(border=True, gap="xsmall"):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f"#### :primary[{entry.title}]", anchors=False, width="stretch")
            if st.button("Open", key=entry.key, icon=":material/arrow_forward:", icon_position="right"):
                st.switch_page(f"pages/{entry.page}.py")
        st.markdown(f"**{entry.question}**")
        st.markdown(f"You need: {entry.needs[0].lower()}{entry.needs[1:]}")
        st.caption(f"After the paper *{entry.paper}*.")

st.caption(
    f"Files can be CSV, TSV, xlsx, xls or ods, with English, Portuguese or Spanish headers: up to "
    f"{st.get_option('server.maxUploadSize')} MB, {MAX_ROWS_TO_FIT:,} rows to fit a model and {MAX_ROWS_TO_APPLY:,} "
    "to apply one. Nothing is stored: reloading the page ends the visit."
)
