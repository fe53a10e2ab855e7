"""A tree list's checks before it is added up."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from forest_core.field.areas import area_level, stratum_labels, with_area_shares
from forest_core.field.keys import with_keys
from forest_core.field.stand import DECIMALS, dominance
from forest_core.field.status import has_code
from forest_core.field.tree_list import check_tree_list, tree_list_schema
from forest_core.inventory.measurements import with_measurements
from forest_core.inventory.model_set import models_of_settings
from forest_core.inventory.settings import InventorySettings
from forest_core.inventory.wording import Text
from forest_core.tables.checked import CheckedTable
from forest_core.tables.matching import genetic_kind
from forest_core.tables.proportions import SLENDERNESS

TREE_LIST = tree_list_schema(is_to_grow=False)
TREES_FOR_A_MEDIAN = 20


@dataclass(frozen=True, eq=False, kw_only=True)
class TreeList(CheckedTable):
    """Its rows have `visit` (a plot at one time, from 0), `measurement`, `is_live`, `dominance` and `height_m`."""

    visits: pd.DataFrame  # see `with_measurements`
    bare_stands: pd.DataFrame  # the rows of stands that have no plot; `area_ha` is NaN if plots stand for it

    @property
    def species(self) -> pd.Series:
        """From its own column, or else from the strata that name it; blank with neither."""
        strata = [name for name in self.parts("stratum") if genetic_kind(name.removeprefix("stratum:")) == "species"]
        columns = strata or (["species"] if self.has("species") else [])
        if len(columns) > 1 and self.rows[columns].drop_duplicates()[columns[-1]].is_unique:  # a code and its name
            columns = columns[-1:]
        names = [self.rows[name] for name in columns] or [pd.Series("", self.rows.index, dtype=str)]
        return names[0].str.cat(names[1:], sep=" ").str.strip() if names[1:] else names[0]


def prepare_tree_list(table: CheckedTable, settings: InventorySettings, first: CheckedTable | None) -> TreeList:
    models_of_settings(settings)  # a mistyped formula is refused before any work
    if first and first.has("height"):
        refuse_other_proportions(table, SLENDERNESS.median(first.rows))
    table, bare_stands, area_of = _without_bare_stands(table)
    table = _with_wood_density(check_tree_list(table, is_to_grow=False), settings)
    is_thin = table.rows["is_live"] & (table.rows["dbh_cm"].round(DECIMALS) < settings.min_dbh_cm)
    table = table.note(Text.under_the_smallest_dbh, is_thin, trees=is_thin.sum(), min_dbh_cm=settings.min_dbh_cm)
    table = table.assign(is_live=table.rows["is_live"] & ~is_thin, height_m=table.rows.get("height_m", np.nan))
    table.require(int(table.rows["is_live"].sum()), 1, "live trees of `min_dbh_cm` or more")
    table, visits = with_measurements(table)
    if table.has("area") and not table.is_asking("plot_area") and not table.is_asking("area_of"):
        table = _with_areas(table, area_of)
    bare_stands = bare_stands.assign(own_stratum=stratum_labels(table, bare_stands))
    return TreeList(**vars(table.assign(dominance=_dominance(table))), visits=visits, bare_stands=bare_stands)


def refuse_other_proportions(table: CheckedTable, felled_m_per_cm: float) -> None:
    if table.has("height") and table.rows["height_m"].count() >= TREES_FOR_A_MEDIAN:
        here = SLENDERNESS.median(table.rows)
        if here <= felled_m_per_cm / 2 or here >= 2 * felled_m_per_cm:
            raise table.refusal(Text.unlike_the_felled_trees, here=here, there=felled_m_per_cm)


def _without_bare_stands(table: CheckedTable) -> tuple[CheckedTable, pd.DataFrame, str | None]:
    """A row with a stand but no plot and no DBH is a stand that was not sampled. Its area shows whose the areas are."""
    if not table.has("plot"):
        return table, table.rows.iloc[:0].assign(area_ha=np.nan), table.answers.area_of
    rows, area_of, own_ha = table.rows, table.answers.area_of, pd.Series(dtype=float)
    is_bare = (rows["plot"] == "") & rows["dbh_cm"].isna() & ~rows["faulty"] & table.has("stand")
    if is_bare.any():
        stands = list(rows.filter(["site", "stratum", "stand"]))
        is_bare &= is_bare.groupby([rows[name] for name in stands]).transform("all")
    if is_bare.any() and table.has("area") and rows["area_ha"][is_bare].notna().any():
        whole = with_area_shares(with_keys(table.with_rows(rows[is_bare | (rows["plot"] != "")])))
        questions = [question for question in whole.questions if question.name == "area_of"]
        table, area_of = replace(table, questions=(*table.questions, *questions)), area_level(whole)
        is_sampled = (whole.rows["plot"] != "").groupby(whole.rows["area_owner"]).transform("any")
        own_ha = whole.rows[~is_sampled].set_index("row")["share_ha"]
    bare = rows[is_bare].drop_duplicates(list(rows.filter(["site", "stratum", "stand"])))
    table = table.note(Text.bare_stands, is_bare).with_rows(rows[~is_bare]).require_values("plot")
    return table, bare.assign(area_ha=bare["row"].map(own_ha)).reset_index(drop=True), area_of


def _with_areas(table: CheckedTable, area_of: str | None) -> CheckedTable:
    told = replace(table, answers=table.answers.model_copy(update={"area_of": area_of}))
    table = replace(with_area_shares(told), answers=table.answers)
    if (is_unknown := table.rows["share_ha"].isna()).any():
        raise table.refusal(Text.area_missing, is_unknown)
    return table


def _with_wood_density(table: CheckedTable, settings: InventorySettings) -> CheckedTable:
    if not settings.wood_density_g_cm3:
        return table
    if not table.has("wood_density"):
        return table.derive("wood_density", settings.wood_density_g_cm3)
    density = table.rows["wood_density_g_cm3"]
    table = table.note(Text.density_given, table.rows["is_live"] & density.isna(), density=settings.wood_density_g_cm3)
    return table.assign(wood_density_g_cm3=density.fillna(settings.wood_density_g_cm3))


def _dominance(table: CheckedTable) -> pd.Series:
    """Each tree's weight in its plot's dominant height: those coded as dominant, or else the thickest whole ones."""
    rows = table.rows[["visit", "dbh_cm", "count", "expansion_trees_ha"]]
    is_live = table.rows["is_live"]
    weights = dominance(rows[is_live & ~has_code(table, "broken_codes")], "visit").reindex(rows.index, fill_value=0.0)
    is_coded = is_live & has_code(table, "dominant_codes")
    if not is_coded.any():
        return weights
    return weights.mask(is_coded.groupby(rows["visit"]).transform("any"), is_coded.astype(float))
