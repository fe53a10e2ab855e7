from forest_core.inventory.settings import OF_THE_TREE_LIST
from forest_core.tables.checked import CheckedTable
from forest_core.volume.analysis import ANALYSIS
from forest_core.volume.prepare import has_sections
from forest_core.volume.settings import SECTION_SETTINGS
from pages.components.dashboard import model_choices, show_dashboard
from pages.components.downloads import download_step
from pages.components.hand_over import model_to_inventory
from pages.components.navigation import ensure_navigation
from pages.components.settings import Offer, with_choices
from pages.components.setup import fit_step, open_analysis


def offer_for(table: CheckedTable) -> Offer:
    return Offer(unused=["volumes_are"] if has_sections(table) else SECTION_SETTINGS, drawn_elsewhere=OF_THE_TREE_LIST)


ensure_navigation()
record = open_analysis(ANALYSIS)
result = with_choices(record, fit_step(record, offer_for, offer=Offer(drawn_elsewhere=OF_THE_TREE_LIST)))
show_dashboard(record, result, ["model"], model_choices(result.comparison))
model_to_inventory(record, result, "It turns a list of standing trees into the volume of each stand.")
download_step(record, result)
