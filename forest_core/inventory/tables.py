"""The tables that an inventory hands over: of stands, of their stock by species and size, and of their products."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from forest_core.field.keys import carried_columns, group_numbers, in_label_order, label_columns
from forest_core.field.stand import quadratic_mean_cm
from forest_core.inventory.change import current_increments
from forest_core.inventory.products.assortments import Assortments
from forest_core.inventory.quality import UNSERVED, shares_percent, with_unserved_marked
from forest_core.inventory.quantities import BASAL_AREA, STEMS, VOLUME_M3
from forest_core.inventory.stands import none_below_zero
from forest_core.tables.conversion import join_labels

if TYPE_CHECKING:
    from forest_core.inventory.result import Inventory

MEANS = ["age_months", STEMS, "individuals_per_ha", BASAL_AREA, "mean_height_m", "dominant_height_m"]
ERRORS = ["error_percent", "sampling_error_percent", "model_error_percent", "height_error_percent"]


def stand_labels(inventory: "Inventory") -> pd.DataFrame:
    """In the order of the scopes of `Forest.by_stand`."""
    forest = inventory.forest
    plots = forest.plots.assign(stratum=forest.plots["own_stratum" if forest.has_stands else "stratum"])
    labels = label_columns(plots, "stand") if forest.has_stands else ["stratum"]
    return plots[labels].groupby(forest.by_stand.scope).first()


def stands(inventory: "Inventory") -> pd.DataFrame:
    """One row per stand. One with no plot takes the means of its stratum, but no error or increment."""
    of_plots = _values_of_plots(inventory)
    table = _sampled_stands(inventory, of_plots)
    if len(inventory.forest.bare_stands):
        table = pd.concat([table, _bare_stands(inventory, of_plots).filter(table.columns)], ignore_index=True)
    table = with_unserved_marked(table)
    mean_diameter_cm = quadratic_mean_cm(table[BASAL_AREA], table[STEMS])
    table.insert(table.columns.get_loc(BASAL_AREA), "mean_diameter_cm", mean_diameter_cm)
    if VOLUME_M3 in table:
        table.insert(table.columns.get_loc(VOLUME_M3), "total_m3", table[VOLUME_M3] * table["area_ha"])
    return in_label_order(table).rename(columns=partial(_own_header, table.columns)).reset_index(drop=True)


def main_means(inventory: "Inventory") -> pd.DataFrame:
    """Of each stratum, or with only one of each stand, and last of the whole forest."""
    name, forest = inventory.main_quantity, inventory.forest
    means = inventory.estimates[inventory.estimates["quantity"] == name]
    if len(means) > 1 or not forest.by_stand.scope.any():
        return means.reset_index(drop=True)
    of_stands = forest.by_stand.estimate(
        inventory.plots[name], inventory.settings.confidence_percent, inventory.errors(name)
    )
    labels = in_label_order(stand_labels(inventory).drop(columns="stratum"))
    named = join_labels(labels[column] for column in labels).to_frame("stratum")
    return pd.concat([named.join(none_below_zero(of_stands)), means], ignore_index=True)


def _sampled_stands(inventory: "Inventory", of_plots: pd.DataFrame) -> pd.DataFrame:
    forest, data = inventory.forest, inventory.data
    sample, plots = forest.by_stand, forest.plots
    table = stand_labels(inventory).assign(
        area_ha=sample.areas_ha, plots=np.bincount(sample.scope), from_stratum_mean=False
    )
    table = table.join(plots.filter(["date"]).groupby(sample.scope).max())
    for name, values in of_plots.items():
        table[name] = sample.means(values)
        if name == inventory.main_quantity:
            table = table.join(_errors(inventory, name))
    table = table.join(shares_percent(plots.filter(like="count_of_").groupby(sample.scope).sum()))
    if not data.has("carry"):
        return table
    scope = data.rows["visit"].map(pd.Series(sample.scope, plots.index))
    return table.join(carried_columns(data.assign(scope=scope), "scope").set_axis(table.index).add_prefix("carry:"))


def _errors(inventory: "Inventory", name: str) -> pd.DataFrame:
    """Named after the quantity, such as `volume_low_m3_ha` and `volume_error_percent`."""
    confidence = inventory.settings.confidence_percent
    estimate = inventory.forest.by_stand.estimate(inventory.plots[name], confidence, inventory.errors(name))
    quantity, amount, per_ha = name.rsplit("_", 2)
    limits = none_below_zero(estimate)[["low", "high"]].add_suffix(f"_{amount}_{per_ha}")
    return limits.join(estimate[ERRORS]).add_prefix(f"{quantity}_")


def _bare_stands(inventory: "Inventory", of_plots: pd.DataFrame) -> pd.DataFrame:
    forest = inventory.forest
    lent = of_plots.drop(columns=["age_months", *of_plots.filter(like="increment")], errors="ignore")
    borrowed = {name: forest.of_bare_stands(values) for name, values in lent.items()}
    bare = forest.bare_stands
    return bare.assign(stratum=bare["own_stratum"], plots=0, from_stratum_mean=True, **borrowed)


def _own_header(taken: pd.Index, name: str) -> str:
    header = name.removeprefix("carry:")
    return f"{header}_carried" if header != name and header in taken else header


def _values_of_plots(inventory: "Inventory") -> pd.DataFrame:
    plots = inventory.plots
    values = plots.filter(
        [*MEANS, *inventory.measured.quantities, "mean_increment_m3_ha_year", *plots.filter(like=UNSERVED)]
    )
    if inventory.is_remeasured and VOLUME_M3 in values:
        values["current_increment_m3_ha_year"] = current_increments(plots, inventory.followed_stems, VOLUME_M3)
    if inventory.assortments:
        sums = inventory.products_of_visits
        volumes = sums.pivot(index="group", columns="product", values="volume_m3_ha")[inventory.assortments.products]
        values = values.join(volumes.add_suffix(" (m³/ha)")).assign(
            value_per_ha=sums.groupby("group")["value_per_ha"].sum()
        )
    return values


def _live_trees(inventory: "Inventory") -> pd.DataFrame:
    """With the `stand` of each, its weight in that stand's mean, and its `species`. Earlier visits weigh nothing."""
    forest, rows = inventory.forest, inventory.data.rows
    live = rows.loc[rows["is_live"], ["visit", "expansion_trees_ha"]]
    of_visits = pd.DataFrame({"stand": forest.by_stand.scope, "weight": forest.by_stand.weights}, forest.plots.index)
    of_trees = of_visits.reindex(inventory.plots.index, fill_value=0).iloc[live["visit"]].set_axis(live.index)
    return of_trees.assign(weight=of_trees["weight"] * live["expansion_trees_ha"], species=inventory.data.species)


def stand_and_stock(inventory: "Inventory", by_stand: bool = False) -> pd.DataFrame:
    """Per hectare, by species and DBH class."""
    trees = _live_trees(inventory).assign(dbh_class_cm=inventory.dbh_classes_cm)
    weights = trees["weight"] if by_stand else inventory.weights
    keys = [trees[name] for name in ("stand", "species", "dbh_class_cm")[0 if by_stand else 1 :]]
    table = inventory.amounts.mul(weights, axis=0).groupby(keys).sum().query(f"{STEMS} > 0")
    return _labelled(inventory, table.reset_index()) if by_stand else table.reset_index()


def products_by_stand(inventory: "Inventory", assortments: Assortments) -> pd.DataFrame:
    """Per hectare, for each species of each stand that has plots, with waste and total."""
    trees = _live_trees(inventory)
    group = group_numbers(trees, ["stand", "species"])
    labels = trees[["stand", "species"]].groupby(group).first()[trees["weight"].groupby(group).sum() > 0]
    sums = assortments.sums(trees["weight"].to_numpy(), group, group.max() + 1, with_balance=True)
    return _labelled(inventory, labels.join(sums.set_index("group")))


def _labelled(inventory: "Inventory", table: pd.DataFrame) -> pd.DataFrame:
    """With the labels of each row's stand in place of its number."""
    labels = stand_labels(inventory).iloc[table["stand"]].reset_index(drop=True)
    return in_label_order(labels.join(table.drop(columns="stand").reset_index(drop=True))).reset_index(drop=True)
