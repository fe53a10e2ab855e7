from forest_core.site.analysis import ANALYSIS
from pages.components.dashboard import show_dashboard, show_saved_model_at_work
from pages.components.downloads import download_step
from pages.components.navigation import ensure_navigation
from pages.components.second_file import second_file_step
from pages.components.settings import Offer, with_choices
from pages.components.setup import fit_step, open_analysis

NEEDS = "Next year's plots, with age and dominant height. The curve, the limits and the maps stay as they are."

ensure_navigation()
record = open_analysis(ANALYSIS)
fitted = fit_step(record, lambda table: Offer(unused=() if table.has("plot", "stand") else ["classify"]))
show_saved_model_at_work(record, fitted)
record.tie_to_settings("model", fitted.settings, lambda settings: settings.current_coefficients)
record.tie_to_settings("class_limits_m", fitted.settings, lambda settings: (settings.index_age, settings.classes))
result = with_choices(record, fitted)
curves = {"model": {key: result.labels[key] for key in result.curves}}
show_dashboard(record, result, ["model", "class_limits_m"], curves)
result = second_file_step(record, result, "Classify another file", NEEDS)
download_step(record, result)
