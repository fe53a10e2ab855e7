from functools import partial

import streamlit as st

from forest_core.inventory.settings import CUTTING_SETTINGS, INVENTORY_SETTINGS
from forest_core.taper.analysis import ANALYSIS
from pages.components.dashboard import model_choices, show_dashboard
from pages.components.downloads import download_step
from pages.components.navigation import ensure_navigation
from pages.components.second_file import TREE_LIST_NEEDS, second_file_step
from pages.components.settings import with_choices
from pages.components.setup import fit_step, open_analysis
from pages.taper.explorer import explore_coefficients, explore_fitted, no_data_switch
from pages.taper.products import products_form
from pages.taper.suspects import show_suspects

ensure_navigation()
record = open_analysis(ANALYSIS, beside_title=no_data_switch)
if record.view.get("no_data"):
    explore_coefficients(record)
    st.stop()
result = with_choices(record, fit_step(record, below_findings=show_suspects))
explorer = {"Explorer": partial(explore_fitted, record, result)}
show_dashboard(record, result, ["model"], model_choices(result.comparison), explorer)
settings = INVENTORY_SETTINGS + CUTTING_SETTINGS
result = second_file_step(record, result, "Cut a tree list into logs", TREE_LIST_NEEDS, settings, products_form)
download_step(record, result)
