from forest_core.inventory.settings import INVENTORY_SETTINGS
from forest_core.volume.analysis import ANALYSIS
from forest_core.volume.prepare import has_sections
from forest_core.volume.settings import SECTION_SETTINGS
from pages.components.dashboard import model_choices, show_dashboard
from pages.components.downloads import download_step
from pages.components.navigation import ensure_navigation
from pages.components.second_file import TREE_LIST_NEEDS, second_file_step
from pages.components.settings import Offer, with_choices
from pages.components.setup import fit_step, open_analysis

ensure_navigation()
record = open_analysis(ANALYSIS)
fitted = fit_step(record, lambda table: Offer(unused=() if has_sections(table) else SECTION_SETTINGS))
result = with_choices(record, fitted)
show_dashboard(record, result, ["model"], model_choices(result.comparison))
result = second_file_step(record, result, "Put it to work on a tree list", TREE_LIST_NEEDS, INVENTORY_SETTINGS)
download_step(record, result)
