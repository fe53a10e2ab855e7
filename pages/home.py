from base64 import b64encode

import streamlit as st

from forest_core.analysis.catalog import CATALOG
from forest_core.app_folder import app_folder
from forest_core.tables.limits import MAX_ROWS_TO_APPLY, MAX_ROWS_TO_FIT
from pages.components.navigation import ensure_navigation

ASSETS = app_folder() / "assets"

ensure_navigation()

st.title("Forest Workbench", anchor=False)
st.markdown(
    "From a field file to a decision. Five analyses set the classical method against machine learning on your own "
    "data, say honestly which is better, and put the winner to work. The inventory applies your models each month. "
    "Each page opens on a simulated example."
)

with st.container(key="cards"):
    for entry in CATALOG.values():
        with st.container(border=True, gap="xsmall", height="stretch"):
            sketch = b64encode((ASSETS / "sketches" / f"{entry.key}.svg").read_bytes()).decode()
            st.html(f'<img class="sketch" alt="A sketch of the result" src="data:image/svg+xml;base64,{sketch}">')
            st.page_link(
                f"pages/{entry.page}.py",
                label=f"**{entry.title}**",
                icon=":material/arrow_forward:",
                icon_position="right",
            )
            st.markdown(entry.question)
            st.caption(entry.needs)

st.subheader("How they feed each other", anchor=False)
st.html(ASSETS / "flow.html")

st.caption(
    f"Files can be CSV, TSV, xlsx, xls or ods, with English, Portuguese or Spanish headers: up to "
    f"{st.get_option('server.maxUploadSize')} MB, {MAX_ROWS_TO_FIT:,} rows to fit a model and {MAX_ROWS_TO_APPLY:,} "
    "to apply one. Nothing is stored: reloading the page ends the visit."
)
with st.expander("The papers behind the analyses", type="compact"):
    st.markdown("\n".join(f"- **{entry.title}:** *{entry.paper}*" for entry in CATALOG.values() if entry.paper))
