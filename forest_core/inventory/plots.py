"""From trees to plots, and from plots to the strata in which they were drawn."""

import numpy as np
import pandas as pd

from forest_core.errors import InputError
from forest_core.inventory.geometry import cross_section_m2
from forest_core.inventory.settings import InventorySettings
from forest_core.tables.checked import CheckedTable
from forest_core.tables.checking import join_labels
from forest_core.tables.identity import identifying_columns
from forest_core.tables.status import has_code

M2_PER_HA = 10_000
DOMINANTS_PER_HA = 100


def summarise_plots(table: CheckedTable, settings: InventorySettings, model_strata: list[str]) -> pd.DataFrame:
    """One row per `plot_number`, under names that the site classification knows. `area_ha` is its stratum's."""
    rows = table.rows
    first_rows = rows.drop_duplicates("plot_number").set_index("plot_number").sort_index()
    live = rows[rows["is_live"]]
    by_plot = live.assign(basal_area_m2=cross_section_m2(live["dbh_cm"])).groupby("plot_number")
    sums = by_plot[["is_live", "basal_area_m2", "volume_m3"]].sum().reindex(first_rows.index, fill_value=0)
    per_ha = M2_PER_HA / first_rows["plot_area_m2"]

    plots = first_rows.filter(["site", "stand"])
    plots["stratum"], area_ha = _sampling_strata(table, first_rows, model_strata)
    plots["plot"], plots["plot_area_m2"] = first_rows.get("plot", "1"), first_rows["plot_area_m2"]
    if area_ha is not None:
        plots["area_ha"] = area_ha
    if "age_months" in rows:
        plots["age_months"] = rows.groupby("plot_number")["age_months"].mean()
    return plots.assign(
        trees=sums["is_live"],
        density_trees_ha=sums["is_live"] * per_ha,
        basal_area_m2_ha=sums["basal_area_m2"] * per_ha,
        mean_diameter_cm=np.sqrt(sums["basal_area_m2"] / sums["is_live"] / cross_section_m2(1.0)),
        mean_height_m=by_plot["height_m"].mean(),
        dominant_height_m=_dominant_heights_m(live, settings),
        volume_m3_ha=sums["volume_m3"] * per_ha,
        wood_in_plot_m3=sums["volume_m3"],
    )


def _dominant_heights_m(live: pd.DataFrame, settings: InventorySettings) -> pd.Series:
    flagged = live[has_code(live, settings.dominant_codes)].groupby("plot_number")["height_m"].mean()
    thickest_first = live[["plot_number", "height_m", "plot_area_m2"]].iloc[np.argsort(-live["dbh_cm"], stable=True)]
    wanted = (DOMINANTS_PER_HA * thickest_first["plot_area_m2"] / M2_PER_HA).round().clip(lower=1)
    thickest = thickest_first[thickest_first.groupby("plot_number").cumcount() < wanted]
    return flagged.combine_first(thickest.groupby("plot_number")["height_m"].mean())


def _sampling_strata(
    table: CheckedTable, plots: pd.DataFrame, model_strata: list[str]
) -> tuple[pd.Series, pd.Series | None]:
    """Each plot's stratum and that stratum's area. With areas, the strata are the widest groups with one area each."""
    strata = [name for name in identifying_columns(table, "plot") if name.startswith("stratum:")]
    if not table.has("area"):
        return _joined(plots, strata), None
    by_plot = table.rows.groupby("plot_number")["area_ha"]
    smallest, largest = by_plot.min(), by_plot.max()
    own_strata = [name for name in strata if name not in model_strata]
    for columns in (own_strata or strata, strata, [*strata, *plots.columns.intersection(["site", "stand"])]):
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


def _joined(plots: pd.DataFrame, columns: list[str]) -> pd.Series:
    return join_labels(plots[name] for name in columns) if columns else pd.Series("", plots.index, dtype=str)
