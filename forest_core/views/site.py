"""The tabs of the site classification."""

from collections.abc import Sequence
from functools import partial

import pandas as pd

from forest_core.figures import site as figures
from forest_core.figures import site_curves, site_maps
from forest_core.figures.chart import Chart
from forest_core.site.applied import AppliedClasses
from forest_core.site.curves import tables as curve_tables
from forest_core.site.result import SiteResult
from forest_core.site.som.classification import SomClasses
from forest_core.views.blocks import (
    Block,
    Blocks,
    Charts,
    Download,
    Downloads,
    Fold,
    Formula,
    Maps,
    Table,
    Tabs,
    Text,
    aside,
    download,
)
from forest_core.views.comparison import with_failures

CURVE_COLUMNS = ["model", "rmse", "forward_rmse_m", "backward_rmse_m", "keeps_class_percent", "ties_with_best"]


def tabs(result: SiteResult) -> Tabs:
    mapped = result.mapped
    return {
        "Classes": _classes(result),
        "Curves": _curves(result),
        "Map": _map(result, mapped) if mapped else None,
        "Variables": _variables(result, mapped) if mapped else None,
        "Agreement": _agreement(result) if mapped else None,
        "Map quality": _map_quality(result, mapped) if mapped else None,
        "Diagnostics": _diagnostics(result) if mapped or result.unit_fits is not None else None,
    }


def applied_tabs(applied: AppliedClasses) -> Tabs:
    title = f"The class of each new {applied.level}"
    return {"New classes": [_units(applied.classes, "applied_classes", title, "Class 1 is the best.")]}


def _classes(result: SiteResult) -> Blocks:
    yield Charts([figures.class_sizes(result.classes, result.level), figures.site_index_by_age(result)])
    reading = "Class 1 is the best."
    if result.classes["som_confidence"].notna().any():
        reading += " Confidence is the share of the maps that agree on the class."
    yield _units(result.classes, "classes", f"The class of each {result.level}", reading)
    reading = f"Plain means of the {result.level}s at their last measurement."
    yield Table(result.summary(), "class_summary", "Each class in sum", reading)
    yield Fold("Each class by age", [Table(result.summary(by_age=True), "class_by_age", reading=reading)])


def _curves(result: SiteResult) -> Blocks:
    yield site_curves.curve_family(result)
    yield Formula(result.curve.fit.equation.formula)
    yield aside(result.curve.in_words)
    yield Table(result.class_limits, "class_limits", "Class limits", columns=["class", "from_m", "below_m"])
    if comparison := result.comparison:
        yield Text(comparison.verdict)
        yield Charts(figures.curve_charts(result))
        task = "from age alone"
        if curve_tables.is_on_pairs(comparison):
            task = "forward from the measurement before, and backward from the one after"
        yield Table(
            result.leaderboard,
            "leaderboard",
            reading=f"Errors in m of the heights of held-out {comparison.folds.unit_name}, predicted {task}.",
            columns=with_failures(CURVE_COLUMNS, comparison),
        )
    yield Downloads(
        [
            Download("Every curve's coefficients", "coefficients", lambda: result.coefficients),
            Download("Site index of every measurement", "site_indices", lambda: result.site_indices),
        ]
    )


def _map(result: SiteResult, mapped: SomClasses) -> Blocks:
    yield _maps(result, mapped, [site_maps.cluster_map(mapped, result.level)], [site_maps.class_profiles(mapped)])
    if len(mapped.ensemble.maps) > 1:
        yield aside(
            f"Of the {len(mapped.ensemble.maps)} maps, this one is closest to their vote. "
            f"A {result.level} near a border can be voted into the class next door."
        )


def _variables(result: SiteResult, mapped: SomClasses) -> Blocks:
    yield _maps(result, mapped, site_maps.component_planes(mapped))


def _map_quality(result: SiteResult, mapped: SomClasses) -> Blocks:
    yield _maps(result, mapped, site_maps.diagnostic_maps(mapped, result.level))


def _maps(result: SiteResult, mapped: SomClasses, charts: Sequence[Chart], beside: Sequence[Chart] = ()) -> Maps:
    return Maps(charts, mapped.lattice.neurons, partial(_hexagon, result), beside)


def _hexagon(result: SiteResult, neuron: int) -> Block:
    units = result.classes[result.classes["neuron"].isin([neuron])]
    if units.empty:
        return aside(f"Hexagon {neuron} holds no {result.level}.")
    return _units(units, "hexagon", f"The {result.level}s in hexagon {neuron}")


def _agreement(result: SiteResult) -> Blocks:
    yield Charts([figures.contingency(result), figures.variance_explained(result)])
    yield download("The matrix as CSV", "contingency", lambda: result.tables["contingency"])
    if result.reclassified.empty:
        yield aside(f"Both methods give every {result.level} the same class.")
        return
    yield Table(result.class_changes, "class_changes", "Where the methods differ")
    yield _units(
        result.reclassified,
        "reclassified",
        f"The {result.level}s that the map reclassifies",
        "They lie near a limit, or their other variables are better or poorer than their height suggests.",
    )


def _diagnostics(result: SiteResult) -> Blocks:
    if mapped := result.mapped:
        yield Charts([site_maps.learning_curves(mapped), site_maps.ward_tree(mapped)])
        yield figures.confusion(mapped.discriminant)
        yield download("The matrix as CSV", "lda_confusion", lambda: result.tables["lda_confusion"])
    if (fits := result.unit_fits) is not None:
        yield Table(
            curve_tables.fit_levels(fits, result.level),
            "fit_levels",
            "The paper's fit, level by level",
            "A stand with three ages over 18 months gets a Schumacher fit of its own, and any other takes that "
            "of the next wider level. The last row is the curve “Schumacher, mean of stands”.",
        )
        yield Fold(f"The level and fit of each {result.level}", [Table(fits, "unit_fits")])


def _units(units: pd.DataFrame, stem: str, title: str, reading: str = "") -> Table:
    filled = units.dropna(axis=1, how="all").columns.drop(["row", "neuron", "index_age_months"], errors="ignore")
    is_labelled = "plot" in units or "stand" in units
    return Table(units, stem, title, reading, [*filled] if is_labelled else ["row", *filled])
