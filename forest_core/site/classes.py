"""Classes of site index, and the tables that sum up any classes."""

import numpy as np
import pandas as pd

from forest_core.analysis.result import Headline
from forest_core.field.height_age import AGE
from forest_core.field.keys import in_label_order
from forest_core.site.curves.models import SiteCurve
from forest_core.site.settings import SiteSettings
from forest_core.site.som.features import STAND_COLUMNS
from forest_core.tables.roles import LABELS

METHODS = {"guide_curve": "Guide curve", "som": "Map (SOM)"}
MAX_AGE_CLASSES = 15
FIRST_COLUMNS = [*LABELS, AGE, "site_index_m", "guide_curve_class", "som_class", "som_confidence", "area_ha"]


def equal_edges(site_index_m: np.ndarray, settings: SiteSettings) -> np.ndarray:
    """Ascending, the outer two included, though the end classes are open. Percentiles keep one stray plot harmless."""
    low, high = np.quantile(site_index_m, [0, 1] if settings.published else [0.01, 0.99])
    return np.linspace(low, high, settings.classes + 1)


def class_edges(site_index_m: np.ndarray, settings: SiteSettings) -> np.ndarray:
    """The user's limits, if there are any."""
    edges, limits = equal_edges(site_index_m, settings), sorted(settings.class_limits_m)
    return np.array([min(edges[0], limits[0]), *limits, max(edges[-1], limits[-1])]) if limits else edges


def class_of(site_index_m: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """1 is best, and a site index on a limit takes the better class."""
    return len(edges) - 1 - np.searchsorted(edges[1:-1], site_index_m, side="right")


def with_guide_classes(rows: pd.DataFrame, curve: SiteCurve, edges: np.ndarray, index_age: float) -> pd.DataFrame:
    site_index_m = curve.site_index_m(rows, index_age)
    return rows.assign(site_index_m=site_index_m, guide_curve_class=class_of(site_index_m, edges))


def with_votes(units: pd.DataFrame, votes: pd.DataFrame | None, index_age: float) -> pd.DataFrame:
    """The table of classes, in the order of the labels."""
    no_votes = {"som_class": pd.array([None] * len(units), dtype="Int64"), "som_confidence": np.nan}
    table = (units.assign(**no_votes) if votes is None else units.join(votes)).assign(index_age_months=index_age)
    table = table[[*table.filter(FIRST_COLUMNS), *table.columns.difference(FIRST_COLUMNS, sort=False)]]
    return in_label_order(table) if "plot" in table or "stand" in table else table.sort_values("row")


def class_summary(units: pd.DataFrame, level: str, by_age: bool = False) -> pd.DataFrame:
    """Counts, hectares and plain means for the classes of each method."""
    means = list(units.filter([AGE, "site_index_m", *STAND_COLUMNS]))
    tables = []
    for method in METHODS:
        keys = [units[f"{method}_class"].astype("Int64").rename("class"), *([_age_classes(units)] if by_age else [])]
        groups = units.groupby(keys)
        table = groups.size().to_frame(f"{level}s")
        if "area_ha" in units:
            table["area_ha"] = groups["area_ha"].sum()
            table["area_percent"] = 100 * table["area_ha"] / units["area_ha"].sum()
        tables.append(table.join(groups[means].mean()))
    return pd.concat(tables, keys=METHODS, names=["method"]).reset_index()


def _age_classes(units: pd.DataFrame) -> pd.Series:
    """The nearest year, or the nearest 5, 10 or 50 years in long rotations."""
    span = units[AGE].max() - units[AGE].min()
    width = next((months for months in (12, 60, 120) if span <= MAX_AGE_CLASSES * months), 600)
    return (np.floor(units[AGE] / width + 0.5) * width).astype(int).rename("age_class_months")


def best_class_words(units: pd.DataFrame, level: str) -> str:
    best = units[units["guide_curve_class"] == 1]
    area = f" ({best['area_ha'].sum():,.0f} of {units['area_ha'].sum():,.0f} ha)" if "area_ha" in units else ""
    return f"{len(best):,} of {len(units):,} {level}s{area}"


def unplaced_notes(units: pd.DataFrame, level: str) -> list[str]:
    count = units["som_class"].isna().sum()
    if not count:
        return []
    return [f"{level.capitalize()}s that lack an input at their last measurement have no map class: {count:,}."]


def mean_site_index(units: pd.DataFrame, index_age: float) -> Headline:
    by_area = "area_ha" in units and units["area_ha"].notna().all()
    mean_m = np.average(units["site_index_m"], weights=units["area_ha"] if by_area else None)
    weighting = ", weighted by area" if by_area else ""
    meaning = f"Dominant height at {index_age:g} months{weighting}."
    return Headline("Mean site index", f"{mean_m:.1f} m", meaning)
