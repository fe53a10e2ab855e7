from functools import partial

import streamlit as st

from forest_core.inventory.settings import OF_THE_TREE_LIST
from forest_core.taper.analysis import ANALYSIS
from pages.components.dashboard import model_choices, show_dashboard
from pages.components.downloads import download_step
from pages.components.hand_over import model_to_inventory
from pages.components.navigation import ensure_navigation
from pages.components.settings import Offer, with_choices
from pages.components.setup import fit_step, open_analysis
from pages.taper.explorer import explore_coefficients, explore_fitted, no_data_switch
from pages.taper.suspects import show_suspects

ensure_navigation()
record = open_analysis(ANALYSIS, beside_title=no_data_switch)
if record.view.get("no_data"):
    explore_coefficients(record)
    st.stop()
offer = Offer(drawn_elsewhere=OF_THE_TREE_LIST)
result = with_choices(record, fit_step(record, below_findings=show_suspects, offer=offer))
explorer = {"Explorer": partial(explore_fitted, record, result)}
show_dashboard(record, result, ["model"], model_choices(result.comparison), explorer)
model_to_inventory(record, result, "It cuts a list of standing trees into logs, and gives their value by stand.")
download_step(record, result)
