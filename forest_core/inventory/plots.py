"""From trees to plots: one row for each visit."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from forest_core.field.areas import stratum_labels
from forest_core.field.geometry import cross_section_m2
from forest_core.field.stand import dominant_heights_m, quadratic_mean_cm
from forest_core.inventory.measurements import measurement_labels
from forest_core.inventory.prepare import TreeList
from forest_core.inventory.quality import UNSERVED, count_trees
from forest_core.inventory.quantities import BASAL_AREA, STEMS, VOLUME_M3, Amount
from forest_core.tables.dates import as_dates


def amounts_of_trees(table: TreeList, quantities: Mapping[str, Amount]) -> pd.DataFrame:
    """What each live stem holds of every quantity, on the index of the table's rows."""
    dbh_cm = table.rows["dbh_cm"][table.rows["is_live"]]
    modelled = {name: np.nan_to_num(amount.of_trees) for name, amount in quantities.items()}
    return pd.DataFrame({STEMS: 1.0, BASAL_AREA: cross_section_m2(dbh_cm), **modelled}, dbh_cm.index)


def summarise_plots(table: TreeList, quantities: Mapping[str, Amount]) -> pd.DataFrame:
    """Indexed by `visit`, under names that the site classification knows.

    `stratum` is that of the sample, which with areas of stands is the stand, and `area_ha` is that stratum's.
    """
    rows, visits = table.rows, table.visits
    live = rows.loc[rows["is_live"], ["visit", "height_m", "count", "expansion_trees_ha", "dominance"]]
    visit = live["visit"].to_numpy()

    def summed(values: "pd.Series | float", weights: pd.Series) -> pd.Series:
        return pd.Series(np.bincount(visit, np.nan_to_num(values * weights), len(visits)), visits.index)

    weights = live["expansion_trees_ha"].fillna(live["count"])
    amounts = amounts_of_trees(table, quantities)
    sums = pd.DataFrame({name: summed(values, weights) for name, values in amounts.items()})
    per_ha = sums if live["expansion_trees_ha"].notna().all() else sums * np.nan
    stems = summed(1.0, live["count"])

    plots = _places_and_times(table, is_empty=stems == 0).assign(
        trees=pd.to_numeric(stems, downcast="integer"),
        **per_ha[[STEMS, BASAL_AREA]],
        mean_diameter_cm=quadratic_mean_cm(sums[BASAL_AREA], sums[STEMS]),
        mean_height_m=summed(live["height_m"], weights) / summed(live["height_m"].notna(), weights),
        dominant_height_m=dominant_heights_m(live["height_m"], live["dominance"], live["visit"]),
        **per_ha[list(quantities)],
    )
    for name, amount in quantities.items():
        if (is_unserved := np.isnan(amount.of_trees)).any():
            plots[UNSERVED + name] = summed(amounts[BASAL_AREA] * is_unserved, weights)
    if VOLUME_M3 in quantities:
        plots["wood_in_plot_m3"] = summed(amounts[VOLUME_M3], live["count"])
    if VOLUME_M3 in quantities and table.has("age"):
        plots["mean_increment_m3_ha_year"] = 12 * plots[VOLUME_M3] / plots["age_months"]
    return plots.join(count_trees(table)).join(visits.drop(columns="measurement"))


def _places_and_times(table: TreeList, is_empty: pd.Series) -> pd.DataFrame:
    rows, visits = table.rows, table.visits
    first_rows = rows.drop_duplicates("visit").set_index("visit").sort_index()
    own_stratum = stratum_labels(table, first_rows)
    if (own_stratum[is_empty].str.strip(" /") == "").any():  # a clone or species says nothing of a plot with no tree
        own_stratum = pd.Series("", own_stratum.index, dtype=str)
    has_owners = "area_owner" in first_rows and (first_rows["area_owner"] != "").any()

    plots = first_rows.filter(["site", "stand"])
    plots["stratum"] = first_rows["area_owner"] if has_owners else own_stratum
    plots["plot"] = first_rows.get("plot", "1")
    plots["plot_area_m2"] = rows.groupby("visit")["plot_area_m2"].max()
    if "share_ha" in first_rows:
        each_plot = first_rows.assign(stratum=plots["stratum"]).drop_duplicates("plot_number")
        plots["area_ha"] = plots["stratum"].map(each_plot.groupby("stratum")["share_ha"].sum().round(9))
    if table.has("date"):
        plots["date"] = as_dates(rows.groupby("visit")["date_year"].max())
    if table.has("age"):
        plots["age_months"] = rows.groupby("visit")["age_months"].mean()
    labels = measurement_labels(table, visits)
    if len(labels) > 1:
        plots["measurement"] = visits["measurement"].map(labels)
    return plots.assign(own_stratum=own_stratum, measurement_number=visits["measurement"])
