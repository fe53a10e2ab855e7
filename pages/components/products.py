"""The table of products. Its cells are text, so that a decimal comma or an empty cell is never dropped unseen."""

from functools import partial
from typing import Any

import streamlit as st

from forest_core.inventory.products.product import MAX_PRODUCTS, TYPED_FIELDS, Product, listed_products
from pages.components.record import PageRecord
from pages.components.widgets import text_box

TITLES = dict(zip(TYPED_FIELDS, ["Product", "Small end (cm)", "Length (m)", "Price", "Species"], strict=True))
HINTS = {
    "min_small_end_cm": "18, or 18-30",
    "length_m": "3.1, or 2.5-4",
    "price_per_m3": "60, 35/t or 400/mbf",
    "species": "All",
}


def products_form(record: PageRecord) -> None:
    rows = _rows(record)

    def keep(number: int, name: str, text: str) -> None:
        changed = _rows(record)
        changed[number][name] = text
        record.give("products", changed)

    st.markdown("**Products**, in order of priority")
    st.caption(
        "Diameters and lengths can be ranges, such as 18-30. A price is per m³, or add /t or /mbf. Join species with |."
    )
    with st.container(gap="xsmall", key="products"):
        for number, row in enumerate(rows):
            with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall", wrap=False):
                for name, title in TITLES.items():
                    label, shown = (f"{title}, row {number + 1}", "collapsed") if number else (title, "visible")
                    slot = f"{record.key}.product.{number}.{name}"
                    text_box(
                        slot,
                        label,
                        row.get(name),
                        partial(keep, number, name),
                        label_visibility=shown,
                        placeholder=HINTS.get(name),
                    )
                raised = [*rows[: number - 1], row, rows[number - 1], *rows[number + 1 :]]
                _button(record, f"up.{number}", "arrow_upward", "Move up", raised, number == 0)
                _button(
                    record, f"remove.{number}", "delete", "Remove", rows[:number] + rows[number + 1 :], len(rows) == 1
                )
    added = [*rows, dict.fromkeys(TITLES, "")]
    is_full = len(rows) >= MAX_PRODUCTS
    st.button("Add a product", icon=":material/add:", disabled=is_full, on_click=record.give, args=("products", added))


def _rows(record: PageRecord) -> list[dict[str, Any]]:
    """As text, whether they were typed here or come from a recipe."""
    listed = listed_products(products) if isinstance(products := record.setting("products"), str) else products
    is_typed = [isinstance(one, dict) and all(isinstance(cell, str) for cell in one.values()) for one in listed]
    return [
        dict(one) if typed else Product.model_validate(one).as_typed
        for one, typed in zip(listed, is_typed, strict=True)
    ]


def _button(record: PageRecord, name: str, icon: str, hint: str, then: list[dict[str, Any]], is_off: bool) -> None:
    key, icon = f"{record.key}.product.{name}", f":material/{icon}:"
    st.button("", key, hint, record.give, ("products", then), icon=icon, type="tertiary", disabled=is_off)
