"""From trees to plots, and from plots to the strata in which they were drawn."""

import numpy as np
import pandas as pd

from forest_core.field.areas import stratum_labels
from forest_core.field.geometry import cross_section_m2
from forest_core.field.stand import dominant_heights_m, quadratic_mean_cm
from forest_core.field.status import has_code
from forest_core.tables.checked import CheckedTable


def summarise_plots(table: CheckedTable) -> pd.DataFrame:
    """One row per `plot_number`, under names that the site classification knows. `area_ha` is its stratum's."""
    rows = table.rows
    first_rows = rows.drop_duplicates("plot_number").set_index("plot_number").sort_index()
    live = rows[rows["is_live"]]
    per_tree = live[["volume_m3", "height_m"]].assign(
        trees=1.0, with_height=live["height_m"].notna(), basal_area_m2=cross_section_m2(live["dbh_cm"])
    )

    def sums_by_plot(values: pd.DataFrame, weight: pd.Series) -> pd.DataFrame:
        return values.mul(weight, axis=0).groupby(live["plot_number"]).sum().reindex(first_rows.index, fill_value=0.0)

    sums = sums_by_plot(per_tree, live["expansion_trees_ha"].fillna(live["count"]))
    per_ha = sums if live["expansion_trees_ha"].notna().all() else sums * np.nan
    in_plot = sums_by_plot(per_tree[["trees", "volume_m3"]], live["count"])

    plots = first_rows.filter(["site", "stand"])
    plots["stratum"] = _sampling_strata(table, first_rows)
    plots["plot"] = first_rows.get("plot", "1")
    plots["plot_area_m2"] = rows.groupby("plot_number")["plot_area_m2"].max()
    if table.has("area"):
        plots["area_ha"] = first_rows["share_ha"].groupby(plots["stratum"]).transform("sum").round(9)
    if table.has("age"):
        plots["age_months"] = rows.groupby("plot_number")["age_months"].mean()
    return plots.assign(
        trees=pd.to_numeric(in_plot["trees"], downcast="integer"),
        density_trees_ha=per_ha["trees"],
        basal_area_m2_ha=per_ha["basal_area_m2"],
        mean_diameter_cm=quadratic_mean_cm(sums["basal_area_m2"], sums["trees"]),
        mean_height_m=sums["height_m"] / sums["with_height"],
        dominant_height_m=_dominant_heights_m(table),
        volume_m3_ha=per_ha["volume_m3"],
        wood_in_plot_m3=in_plot["volume_m3"],
    )


def _dominant_heights_m(table: CheckedTable) -> pd.Series:
    """Of the trees coded as dominant, or else of the thickest with a whole top."""
    rows = table.rows[["plot_number", "dbh_cm", "height_m", "count", "expansion_trees_ha"]]
    is_live = table.rows["is_live"]
    flagged_m = rows[is_live & has_code(table, "dominant_codes")].groupby("plot_number")["height_m"].mean()
    return flagged_m.combine_first(dominant_heights_m(rows[is_live & ~has_code(table, "broken_codes")], "plot_number"))


def _sampling_strata(table: CheckedTable, plots: pd.DataFrame) -> pd.Series:
    """With areas of stands or strata, those are the strata of the sample."""
    if table.has("area") and (plots["area_owner"] != "").any():
        return plots["area_owner"]
    return stratum_labels(table, plots)
