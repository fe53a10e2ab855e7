from forest_core.increment.analysis import ANALYSIS
from forest_core.increment.species_groups import species_choices
from forest_core.tables.checked import CheckedTable
from pages.components.dashboard import model_choices, show_dashboard, show_saved_model_at_work
from pages.components.downloads import download_step
from pages.components.navigation import ensure_navigation
from pages.components.second_file import second_file_step
from pages.components.settings import Offer, with_choices
from pages.components.setup import fit_step, open_analysis

NEEDS = (
    "One row per standing tree, with plot, species, DBH, and the plot area or an expansion factor. "
    "The years and the target are those of the Projection tab."
)


def offer_for(table: CheckedTable) -> Offer:
    unused = () if table.has("species") else ("species_groups", "joined_species")
    return Offer({"species_groups": species_choices(table)}, unused)


ensure_navigation()
record = open_analysis(ANALYSIS)
fitted = fit_step(record, offer_for)
show_saved_model_at_work(record, fitted)
result = with_choices(record, fitted)
show_dashboard(record, result, ["model"], model_choices(result.comparison))
result = second_file_step(record, result, "Grow another tree list", NEEDS)
download_step(record, result)
