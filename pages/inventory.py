from functools import partial

import streamlit as st

from forest_core.allometry.sources import example_table, shipped_keys
from forest_core.allometry.tree_models import StemModel
from forest_core.inventory.analysis import ANALYSIS
from forest_core.inventory.model_set import TYPED
from forest_core.inventory.settings import CUTTING_SETTINGS, ERROR_SETTINGS
from pages.components.attachments import MODEL_TYPES, show_models
from pages.components.dashboard import show_dashboard
from pages.components.downloads import download_step
from pages.components.hand_over import plots_to_site
from pages.components.navigation import ensure_navigation
from pages.components.products import products_form
from pages.components.record import PageRecord
from pages.components.results import csv_button
from pages.components.settings import Offer, setting_widgets, with_choices
from pages.components.setup import fit_step, open_analysis
from pages.components.upload import uploader


def models_panel(record: PageRecord) -> None:
    st.caption(
        "Add a model.json from the volume or taper page, or your own table of equations. Several can work at once: "
        "over bark, under bark, taper, biomass and height. With none you still get stems and basal area."
    )
    with st.container(horizontal=True, vertical_alignment="center", key="models_bar"):
        uploader(f"{record.key}.model", "A saved model", MODEL_TYPES, record.take_model)
        csv_button(example_table, "simulated_equations", "Example table of equations")
    show_models(record)
    setting_widgets(record, ["equations", *list(TYPED)[:1]], {"equations": shipped_keys()}, per_row=2)
    with st.expander("More formulas"):
        setting_widgets(record, list(TYPED)[1:])


ensure_navigation()
record = open_analysis(ANALYSIS)
can_cut = any(isinstance(model, StemModel) for model in record.analysis.attachments.using)
offer = Offer(
    unused=() if can_cut else CUTTING_SETTINGS,
    drawn_elsewhere=["products"],
    own_form=partial(products_form, record) if can_cut else None,
)
result = with_choices(record, fit_step(record, models_panel=models_panel, offer=offer))
show_dashboard(record, result, ERROR_SETTINGS if result.is_per_hectare else (), {})
plots_to_site(result)
download_step(record, result)
