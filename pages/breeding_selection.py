from forest_core.breeding.analysis import ANALYSIS
from forest_core.breeding.prepare import entry_labels
from forest_core.breeding.settings import VOLUME_SETTINGS
from forest_core.tables.checked import CheckedTable
from pages.components.dashboard import show_dashboard
from pages.components.downloads import download_step
from pages.components.navigation import ensure_navigation
from pages.components.settings import Offer, with_choices
from pages.components.setup import fit_step, open_analysis


def offer_for(table: CheckedTable) -> Offer:
    has_volume = table.has("dbh", "height") or table.has("dbh", "volume")
    choices = {"controls": {name: name for name in entry_labels(table)}, "model": ANALYSIS.models}
    return Offer(choices, unused=() if has_volume else VOLUME_SETTINGS)


ensure_navigation()
record = open_analysis(ANALYSIS)
fitted = fit_step(record, offer_for)
record.tie("lower_is_better", with_choices(record, fitted).trait.name)
result = with_choices(record, fitted)
settings = ["selection_trait", "selected_share", "lower_is_better"]
show_dashboard(record, result, settings, {"selection_trait": result.trait_labels})
download_step(record, result)
