"""The tabs of the site classification."""

from collections.abc import Sequence

import pandas as pd
import streamlit as st

from forest_core.figures import site as figures
from forest_core.figures import site_curves, site_maps
from forest_core.figures.chart import Chart
from forest_core.site.applied import AppliedClasses
from forest_core.site.curves import tables as curve_tables
from forest_core.site.result import SiteResult
from forest_core.site.som.classification import SomClasses
from pages.components.results import csv_button, show_chart, show_charts, show_table
from pages.components.state import fingerprint
from pages.components.text import plain

MAPS_PER_ROW = 3
CURVE_COLUMNS = ["model", "rmse", "forward_rmse_m", "backward_rmse_m", "keeps_class_percent", "ties_with_best"]


def show_classes(result: SiteResult) -> None:
    show_charts(figures.class_sizes(result.classes, result.level), figures.site_index_by_age(result))
    voted = result.classes["som_confidence"].notna().any()
    confidence = " Confidence is the share of the maps that agree on the class." if voted else ""
    _show_units(result.classes, "classes", f"The class of each {result.level}", f"Class 1 is the best.{confidence}")
    st.markdown("**Each class in sum**")
    by_age = st.toggle("Split the classes by age", key="site.by_age", persist_state="session")
    show_table(
        result.summary(by_age),
        "class_by_age" if by_age else "class_summary",
        result.labels,
        reading=f"Plain means of the {result.level}s at their last measurement.",
    )


def show_curves(result: SiteResult) -> None:
    show_chart(site_curves.curve_family(result))
    st.latex(result.curve.fit.equation.formula)
    st.caption(plain(result.curve.in_words))
    show_table(result.class_limits, "class_limits", title="Class limits", columns=["class", "from_m", "below_m"])
    if comparison := result.comparison:
        st.markdown(plain(comparison.verdict))
        show_charts(*figures.curve_charts(result))
        task = "from age alone"
        if curve_tables.is_on_pairs(comparison):
            task = "forward from the measurement before, and backward from the one after"
        show_table(
            result.leaderboard,
            "leaderboard",
            result.labels,
            reading=f"Errors in m of the heights of held-out {comparison.folds.unit_name}, predicted {task}.",
            columns=CURVE_COLUMNS + ["failure"] * bool(comparison.failures),
        )
    with st.container(horizontal=True):
        csv_button(lambda: result.coefficients, "coefficients", "Every curve's coefficients")
        csv_button(lambda: result.site_indices, "site_indices", "Site index of every measurement")


def show_map(result: SiteResult, mapped: SomClasses) -> None:
    left, right = st.columns(2, gap="large")
    with left:
        clicked = _clickable(site_maps.cluster_map(mapped, result.level))
    with right:
        show_chart(site_maps.class_profiles(mapped))
    _show_hexagon(result, clicked, "hexagon")
    if len(mapped.ensemble.maps) > 1:
        st.caption(
            f"Of the {len(mapped.ensemble.maps)} maps, this one is closest to their vote. "
            f"A {result.level} near a border can be voted into the class next door."
        )


def show_planes(result: SiteResult, mapped: SomClasses) -> None:
    _show_maps(result, site_maps.component_planes(mapped))


def show_map_quality(result: SiteResult, mapped: SomClasses) -> None:
    _show_maps(result, site_maps.diagnostic_maps(mapped, result.level))


def show_agreement(result: SiteResult) -> None:
    show_charts(figures.contingency(result), figures.variance_explained(result))
    csv_button(lambda: result.tables["contingency"], "contingency", "The matrix as CSV")
    if result.reclassified.empty:
        st.caption(f"Both methods give every {result.level} the same class.")
        return
    show_table(result.class_changes, "class_changes", title="Where the methods differ")
    _show_units(
        result.reclassified,
        "reclassified",
        f"The {result.level}s that the map reclassifies",
        "They lie near a limit, or their other variables are better or poorer than their height suggests.",
    )


def show_diagnostics(result: SiteResult) -> None:
    if mapped := result.mapped:
        show_charts(site_maps.learning_curves(mapped), site_maps.ward_tree(mapped))
        show_chart(figures.confusion(mapped.discriminant))
        csv_button(lambda: result.tables["lda_confusion"], "lda_confusion", "The matrix as CSV")
    if (fits := result.unit_fits) is not None:
        show_table(
            curve_tables.fit_levels(fits, result.level),
            "fit_levels",
            title="The paper's fit, level by level",
            reading="A stand with three ages over 18 months gets a Schumacher fit of its own, and any other takes that "
            "of the next wider level. The last row is the curve “Schumacher, mean of stands”.",
        )
        with st.expander(f"The level and fit of each {result.level}"):
            show_table(fits, "unit_fits")


def show_applied(applied: AppliedClasses) -> None:
    _show_units(applied.classes, "applied_classes", f"The class of each new {applied.level}", "Class 1 is the best.")


def _show_units(units: pd.DataFrame, stem: str, title: str, reading: str = "") -> None:
    filled = units.dropna(axis=1, how="all").columns.drop(["row", "neuron", "index_age_months"], errors="ignore")
    is_labelled = "plot" in units or "stand" in units
    show_table(units, stem, title=title, reading=reading, columns=[*filled] if is_labelled else ["row", *filled])


def _show_maps(result: SiteResult, charts: Sequence[Chart]) -> None:
    for start in range(0, len(charts), MAPS_PER_ROW):
        clicks = {}
        for chart, column in zip(charts[start:], st.columns(MAPS_PER_ROW), strict=False):
            with column:
                clicks[chart.title] = _clickable(chart)
        for title, clicked in clicks.items():
            _show_hexagon(result, clicked, f"hexagon_{fingerprint(title)[:6]}")


def _clickable(chart: Chart) -> list[int]:
    event = show_chart(chart, on_select="rerun", selection_mode="points")
    return [point["customdata"][0] for point in event.selection.points if "customdata" in point]


def _show_hexagon(result: SiteResult, neurons: list[int], stem: str) -> None:
    if not neurons:
        return
    units, which = result.classes[result.classes["neuron"].isin(neurons)], ", ".join(map(str, neurons))
    if units.empty:
        st.caption(f"Hexagon {which} holds no {result.level}.")
    else:
        _show_units(units, stem, f"The {result.level}s in hexagon {which}")
