"""The tabs of the volume shootout."""

import streamlit as st

from forest_core.figures import comparison as comparison_figures
from forest_core.figures import volume as figures
from forest_core.volume.result import VolumeResult
from pages.components.navigation import SEMICOLONS
from pages.components.results import csv_button, show_chart, show_charts, show_table
from pages.components.text import plain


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
