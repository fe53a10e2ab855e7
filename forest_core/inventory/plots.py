"""From trees to plots, and from plots to the strata in which they were drawn."""

import numpy as np
import pandas as pd

from forest_core.errors import InputError
from forest_core.field.geometry import cross_section_m2
from forest_core.inventory.settings import InventorySettings
from forest_core.tables.checked import CheckedTable
from forest_core.tables.conversion import join_labels
from forest_core.tables.headers import readings
from forest_core.tables.status import has_code

STAND_AREA_NAMES = {"standarea", "areatalhao", "arearodal"}
DOMINANTS_PER_HA = 100


def summarise_plots(table: CheckedTable, settings: InventorySettings, model_strata: list[str]) -> pd.DataFrame:
    """One row per `plot_number`, under names that the site classification knows. `area_ha` is its stratum's."""
    rows = table.rows
    first_rows = rows.drop_duplicates("plot_number").set_index("plot_number").sort_index()
    live = rows[rows["is_live"]]
    by_plot = live.groupby("plot_number")
    per_tree = live[["volume_m3", "height_m"]].assign(trees=1.0, basal_area_m2=cross_section_m2(live["dbh_cm"]))
    weight = live["trees_ha"].fillna(1.0)
    sums = (
        per_tree.mul(weight, axis=0)
        .assign(with_height=weight * live["height_m"].notna())
        .groupby(live["plot_number"])
        .sum()
    )
    sums = sums.reindex(first_rows.index, fill_value=0.0)
    per_ha = sums if live["trees_ha"].notna().all() else sums * np.nan

    plots = first_rows.filter(["site", "stand"])
    plots["stratum"], area_ha = _sampling_strata(table, first_rows, model_strata)
    plots["plot"], plots["plot_area_m2"] = first_rows.get("plot", "1"), first_rows["plot_area_m2"]
    if area_ha is not None:
        plots["area_ha"] = area_ha
    if "age_months" in rows:
        plots["age_months"] = rows.groupby("plot_number")["age_months"].mean()
    return plots.assign(
        trees=by_plot.size().reindex(plots.index, fill_value=0),
        density_trees_ha=per_ha["trees"],
        basal_area_m2_ha=per_ha["basal_area_m2"],
        mean_diameter_cm=np.sqrt(sums["basal_area_m2"] / sums["trees"] / cross_section_m2(1.0)),
        mean_height_m=sums["height_m"] / sums["with_height"],
        dominant_height_m=_dominant_heights_m(live, settings),
        volume_m3_ha=per_ha["volume_m3"],
        wood_in_plot_m3=by_plot["volume_m3"].sum().reindex(plots.index, fill_value=0.0),
    )


def _dominant_heights_m(live: pd.DataFrame, settings: InventorySettings) -> pd.Series:
    flagged = live[has_code(live, settings.dominant_codes)].groupby("plot_number")["height_m"].mean()
    trees = live[["plot_number", "height_m", "trees_ha"]].iloc[np.argsort(-live["dbh_cm"].to_numpy(), stable=True)]
    thicker_ha = trees.groupby("plot_number")["trees_ha"].cumsum() - trees["trees_ha"]
    thickest = trees[(thicker_ha == 0) | (thicker_ha + trees["trees_ha"] / 2 <= DOMINANTS_PER_HA)]
    return flagged.combine_first(thickest.groupby("plot_number")["height_m"].mean())


def _sampling_strata(
    table: CheckedTable, plots: pd.DataFrame, model_strata: list[str]
) -> tuple[pd.Series, pd.Series | None]:
    """Each plot's stratum and that stratum's area. With areas, the strata are the widest groups with one area each."""
    strata = [name for name in table.parts("stratum") if _is_same_within_plots(table.rows, name)]
    if not table.has("area"):
        return _joined(plots, strata), None
    by_plot = table.rows.groupby("plot_number")["area_ha"]
    smallest, largest = by_plot.min(), by_plot.max()
    own_strata = [name for name in strata if name not in model_strata]
    stands = [*strata, *plots.columns.intersection(["site", "stand"])]
    is_of_stands = not STAND_AREA_NAMES.isdisjoint(readings(table.columns["area"][0].header))
    for columns in [stands] if is_of_stands else [own_strata or strata, strata, stands]:
        stratum = _joined(plots, columns)
        area_ha = largest.groupby(stratum).transform("max")
        if area_ha.isna().any():
            raise InputError(
                f"{table.describe('area')} is missing for “{stratum[area_ha.isna()].iloc[0]}”. Fill it in."
            )
        if not (differs := smallest < area_ha * (1 - 1e-6)).any():
            return stratum, area_ha
    raise InputError(
        f"{table.describe('area')} differs within one stratum or stand (“{stratum[differs].iloc[0]}”). Correct it, or "
        "choose the `stratum` or `stand` column that it belongs to. If it is the plot's area, choose it as `plot_area`."
    )


def _is_same_within_plots(rows: pd.DataFrame, column: str) -> bool:
    return bool(rows.groupby("plot_number")[column].nunique().max() == 1)


def _joined(plots: pd.DataFrame, columns: list[str]) -> pd.Series:
    return join_labels(plots[name] for name in columns) if columns else pd.Series("", plots.index, dtype=str)
