"""The product table, and the views of stems cut into its products."""

from typing import Any

import pandas as pd
import streamlit as st

from forest_core.figures import assortments as figures
from forest_core.inventory.assortments import Assortments
from pages.components.results import show_chart, show_table
from pages.components.work import Work

PRODUCT_COLUMNS = {
    "product": st.column_config.TextColumn("Product", required=True),
    "min_small_end_cm": st.column_config.NumberColumn("Smallest diameter (cm)", required=True, min_value=0.1),
    "length_m": st.column_config.NumberColumn("Log length (m)", required=True, min_value=0.5, max_value=50),
    "price_per_m3": st.column_config.NumberColumn("Price per m³", required=True, min_value=0),
}


def edit_products(work: Work, result: Any) -> Any:
    """An editor forgets its edits when the page is left, so it then restarts from the products in use."""
    in_use, editor, start = (f"{work.scope}.{name}" for name in ("products", "editor", "editor_start"))
    if editor not in st.session_state or start not in st.session_state:
        st.session_state[start] = pd.DataFrame(one.model_dump() for one in result.settings.products)
    st.markdown("**Products**, in order of priority")
    edited = st.data_editor(
        st.session_state[start], key=editor, num_rows="dynamic", hide_index=True, column_config=PRODUCT_COLUMNS
    )
    result = result.choose(products=edited.dropna(how="all").to_dict("records"))
    st.session_state[in_use] = result.settings.products
    return result


def show_products(assortments: Assortments) -> None:
    show_table(assortments.by_product, "products")
    left, right = st.columns(2, gap="large")
    with right:
        chart_place = st.container()
        row = st.number_input("Draw the tree in row", min_value=1, value=assortments.large_tree_row)
        with chart_place:
            if tree := assortments.one_tree(row):
                show_chart(figures.logs_on_stem(*tree, row))
            else:
                st.info(f"Row {row} of the file holds no live tree.")
    with left:
        show_chart(figures.products_by_dbh(assortments))


def show_logs(assortments: Assortments) -> None:
    show_table(assortments.by_dbh_class, "products_by_dbh_class", title="By DBH class")
    show_table(assortments.by_plot, "products_by_plot", title="By plot")
    show_table(assortments.logs, "logs", title="Every log")
