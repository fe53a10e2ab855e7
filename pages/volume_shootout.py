import streamlit as st

from forest_core.figures import comparison as comparison_figures
from forest_core.figures import volume as figures
from forest_core.inventory.result import Inventory
from forest_core.inventory.settings import INVENTORY_SETTINGS
from forest_core.volume.analysis import ANALYSIS
from forest_core.volume.result import VolumeResult
from forest_core.volume.settings import SECTION_SETTINGS
from forest_core.volume.trees import has_sections
from pages.components.apply import apply_step
from pages.components.comparison import model_choices, show_diagnostics, show_leaderboard
from pages.components.data import data_step
from pages.components.downloads import download_step
from pages.components.inventory import TREE_LIST_NEEDS, inventory_views
from pages.components.navigation import SEMICOLONS, ensure_navigation
from pages.components.results import csv_button, show_answer, show_chart, show_charts, show_table, show_tabs
from pages.components.run import check_step, run_step
from pages.components.settings import choice_widgets, settings_step, with_choices
from pages.components.text import plain, show_header, show_step

ensure_navigation()
show_header(ANALYSIS.key)
visit = data_step(ANALYSIS)
settings = settings_step(visit, unused=() if has_sections(visit.table) else SECTION_SETTINGS)
table = check_step(visit, settings)
fitted = run_step(visit, table, settings)


def show_errors(result: VolumeResult) -> None:
    show_charts(
        comparison_figures.observed_against_predicted(result.comparison, result.model),
        comparison_figures.errors_along(result.comparison, result.model, "dbh_cm", percent=True),
    )


def show_spread(result: VolumeResult) -> None:
    by_stratum = [figures.errors_by_stratum(result)] if result.data.has("stratum") else []
    show_charts(figures.error_histogram(result), *by_stratum)
    show_table(result.residual_shares, "residual_shares", result.labels, "Percent errors of every model")


def show_equations(result: VolumeResult) -> None:
    equations = result.equations
    if equations.empty:
        st.caption("No equation took part in this run.")
        return
    if result.strata_verdict:
        st.markdown(plain(result.strata_verdict))
    left, right = st.columns(2)
    keys = list(equations["model"].unique())
    key = left.selectbox(
        "Equation", keys, keys.index(result.model) if result.model in keys else 0, result.labels.__getitem__
    )
    fits = equations[equations["model"] == key].set_index("stratum")
    stratum = ""
    if len(fits) > 1:
        stratum = right.selectbox("Stratum", fits.index, 1, lambda name: name or "Any other stratum (pooled)")
    st.latex(fits.loc[stratum, "form_latex"])
    st.latex(fits.loc[stratum, "fitted_latex"])
    formula = fits.loc[stratum, "spreadsheet_formula"]
    st.code(formula.replace(".", ",") if st.session_state.get(SEMICOLONS) else formula, None, wrap_lines=True)
    st.caption("Paste it into a spreadsheet with DBH in cm in A2 and height in m in B2. It gives the volume in m³.")
    coefficients = result.comparison.coefficients
    show_table(
        coefficients[(coefficients["model"] == key) & (coefficients["stratum"] == stratum)],
        f"coefficients_of_{key}",
        reading="A logarithmic fit is multiplied by its bias correction; the formula above includes it.",
        columns=["parameter", "estimate", "std_error", "bias_correction"],
    )
    csv_button(lambda: coefficients, "coefficients", "Every equation's coefficients")
    csv_button(lambda: equations, "equations", "Every equation's formula")


def show_volume_table(result: VolumeResult) -> None:
    strata = list(result.volume_table["stratum"].unique())
    stratum = st.selectbox("Stratum", strata, width=320) if len(strata) > 1 else strata[0]
    show_table(
        result.volume_grid(stratum),
        "volume_grid",
        title=f"Volume of one tree in m³, by {result.labels[result.model]}",
        reading="DBH runs down and total height across. Sizes unlike any felled tree are left empty. "
        "Age and other inputs are held at their typical values.",
    )
    csv_button(lambda: result.volume_table, "volume_table", "Every stratum's table")


def show_published(result: VolumeResult) -> None:
    show_table(
        result.published_scores,
        "published_scores",
        result.labels,
        "The paper's own scores",
        "These are taken on the very trees that were fitted, so they flatter every model. The verdict ignores them.",
    )
    show_chart(figures.error_histogram(result, as_fitted=True))


@st.fragment
def show_results() -> None:
    choices = model_choices(fitted.comparison)
    result = with_choices(visit, fitted, choices)
    show_step("3. Results")
    show_answer(result)
    choice_widgets(visit, ["model"], choices)
    show_tabs(
        ANALYSIS.key,
        {
            "Leaderboard": lambda: show_leaderboard(result.comparison),
            "Errors": lambda: show_errors(result),
            "Spread": lambda: show_spread(result),
            "Equations": lambda: show_equations(result),
            "Volume table": lambda: show_volume_table(result),
            "As published": (lambda: show_published(result)) if settings.published else None,
            "Diagnostics": lambda: show_diagnostics(result.comparison),
        },
    )
    result = apply_step(visit, result, "4. Put it to work on a tree list", TREE_LIST_NEEDS, INVENTORY_SETTINGS)
    if isinstance(result.applied, Inventory):
        show_tabs(f"{ANALYSIS.key}.inventory", inventory_views(result.applied))
    download_step(visit, result)


show_results()
