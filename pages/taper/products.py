"""The table of products. Its cells are text, so that a decimal comma or an empty cell is never dropped unseen."""

from functools import partial
from typing import Any

import streamlit as st

from forest_core.analysis.result import Result
from forest_core.inventory.settings import MAX_PRODUCTS, Product
from pages.components.record import PageRecord
from pages.components.settings import problems_of
from pages.components.text import show_problem
from pages.components.widgets import text_box

TITLES = {
    "product": "Product",
    "min_small_end_cm": "Smallest diameter (cm)",
    "length_m": "Log length (m)",
    "price_per_m3": "Price per m³",
}


def products_form(record: PageRecord, result: Result) -> None:
    rows: list[dict[str, Any]] = [one.model_dump() if isinstance(one, Product) else one for one in _given(record)]

    def keep(number: int, name: str, text: str) -> None:
        changed = [dict(one) for one in _given(record)]
        changed[number][name] = text
        record.give("products", changed)

    record.drawn.add("products")
    st.markdown("**Products**, in order of priority")
    with st.container(gap="xsmall", key="products"):
        for number, row in enumerate(rows):
            with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall", wrap=False):
                for name, title in TITLES.items():
                    label, shown = (f"{title}, row {number + 1}", "collapsed") if number else (title, "visible")
                    slot = f"{record.key}.product.{number}.{name}"
                    text_box(slot, label, row.get(name), partial(keep, number, name), label_visibility=shown)
                raised = [*rows[: number - 1], row, rows[number - 1], *rows[number + 1 :]]
                _button(record, f"up.{number}", "arrow_upward", "Move up", raised, number == 0)
                _button(
                    record, f"remove.{number}", "delete", "Remove", rows[:number] + rows[number + 1 :], len(rows) == 1
                )
    added = [*rows, dict.fromkeys(TITLES, "")]
    is_full = len(rows) >= MAX_PRODUCTS
    st.button("Add a product", icon=":material/add:", disabled=is_full, on_click=record.give, args=("products", added))
    if problem := problems_of(record, result).get("products"):
        show_problem(problem, TITLES | {"products": "Products"})


def _given(record: PageRecord) -> Any:
    products = record.setting("products")
    return record.analysis.parse({"products": products})[0].products if isinstance(products, str) else products


def _button(record: PageRecord, name: str, icon: str, hint: str, then: list[dict[str, Any]], is_off: bool) -> None:
    key, icon = f"{record.key}.product.{name}", f":material/{icon}:"
    st.button("", key, hint, record.give, ("products", then), icon=icon, type="tertiary", disabled=is_off)
