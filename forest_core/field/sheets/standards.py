"""The tree tables of FIA and ForestGEO, read as their own documentation describes them."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd

from forest_core.field.wording import Text
from forest_core.tables.answers import CODE_SETTINGS
from forest_core.tables.checked import CheckedTable
from forest_core.tables.matching import find_header
from forest_core.tables.raw import RawTable
from forest_core.tables.roles import ACRES_PER_HA
from forest_core.tables.schema import Standard

FIA, FORESTGEO = "FIA", "ForestGEO"
FIA_CODES = {"dead_codes": ("2",), "removed_codes": ("0", "3"), "sound_codes": ("1",)}
FIA_TREES = {
    "site": "COUNTYCD",  # plot numbers restart in each
    "stand": "PLOT",
    "plot": "PLT_CN",  # one visit to a plot
    "tree": "CN",
    "species": "SPCD",
    "status": "STATUSCD",
    "expansion": "TPA_UNADJ:per_acre",
}
FIA_HEADERS = ("PLT_CN", "STATUSCD", "DIA", "TPA_UNADJ")
FIA_REMEASURED = Standard(
    FIA,
    (*FIA_HEADERS, "PREVDIA"),
    FIA_TREES | {"dbh": "PREVDIA:in", "dbh_end": "DIA:in", "date_end": "MEASYEAR"},
    FIA_CODES,
)
FIA_STANDING = Standard(FIA, FIA_HEADERS, FIA_TREES | {"dbh": "DIA:in", "height": "HT:ft"}, FIA_CODES)
FIA_TO_TOTAL = replace(FIA_STANDING, is_per_hectare_of_forest=False)
FIA_FURTHER_HEADERS = (
    *("STATECD", "COUNTYCD", "PLOT", "SUBP", "TREE", "CONDID", "CONDPROP_UNADJ"),
    *("AGENTCD", "DIACHECK", "DIAHTCD"),
)
FIA_SUBPLOTS = 4
FIA_SAPLING_CM = 5 * 2.54  # thinner trees are tallied on the microplots
FIA_MICROPLOT_TREES_HA = 74.965282 * ACRES_PER_HA
FIA_SUBPLOT_TREES_HA = 6.018046 * ACRES_PER_HA
FIA_HARVEST, FIA_MOVED_POINT, FIA_ROOT_COLLAR = 80, 2, 2

FORESTGEO_CODES = {"dead_codes": ("D", "G"), "removed_codes": ("M",), "sound_codes": ("A", "P")}
FORESTGEO_STEMS = {"plot": "quadrat", "tree": "treeID", "stem": "stemID", "species": "sp"}
FORESTGEO_UNITS = {"dbh": ("mm", "cm"), "dbh_end": ("mm", "cm")}  # each site has its own
FORESTGEO_TABLES = (
    Standard(FORESTGEO, ("quadrat", "treeID", "sp"), FORESTGEO_STEMS, FORESTGEO_CODES, FORESTGEO_UNITS),
    Standard(FORESTGEO, ("quadrat", "stemID", "sp"), {"tree": "stemID"}, FORESTGEO_CODES, FORESTGEO_UNITS),
)


def as_documented(table: CheckedTable, raw: RawTable, standard: Standard) -> CheckedTable:
    """Takes the meaning of the codes from the standard, unless the file has others or the user gave them."""
    table = table.note(Text.standard_table, standard=standard.name)
    answers = {"partial_censuses": table.answers.partial_censuses or "keep"}  # both record every tree at each visit
    table = replace(table, answers=table.answers.model_copy(update=answers))
    if standard.name == FIA and table.headers_of("plot") == (find_header("PLT_CN", raw),):
        table = _as_fia(table, raw, standard)
    documented = {code for codes in standard.codes.values() for code in codes}
    if not table.has("status") or not set(table.rows["status"].unique()) <= documented | {""}:
        return table
    given = {name: getattr(table.answers, name) or () for name in CODE_SETTINGS}
    taken = {code.upper() for codes in given.values() for code in codes}
    merged = {
        name: (*given[name], *(code for code in codes if code not in taken)) for name, codes in standard.codes.items()
    }
    return replace(table, answers=table.answers.model_copy(update=merged), known_codes=frozenset(documented))


def _as_fia(table: CheckedTable, raw: RawTable, standard: Standard) -> CheckedTable:
    rows = table.rows
    headers = {name: find_header(name, raw) for name in FIA_FURTHER_HEADERS}

    def column(name: str) -> pd.Series:
        header = headers[name]
        return pd.Series(raw.numbers(header).values[rows["line"]] if header else np.nan, rows.index)

    is_current = rows["set"] == rows["set"].max() if "set" in rows else pd.Series(True, rows.index)
    place = [column(name).fillna(0) for name in ("STATECD", "COUNTYCD", "PLOT")]
    table = replace(table, also_read=(*table.also_read, *filter(None, headers.values()))).assign(
        is_other_point=(is_current & (column("DIACHECK") == FIA_MOVED_POINT)) | (column("DIAHTCD") == FIA_ROOT_COLLAR)
    )
    if headers["PLOT"]:
        table = table.assign(ground=rows.groupby(place).ngroup())
    if headers["PLOT"] and headers["SUBP"] and headers["TREE"]:  # CN is new at each visit
        table = table.assign(tree_on_the_ground=rows.groupby([*place, column("SUBP"), column("TREE")]).ngroup())
    if table.has("status"):
        is_harvest = is_current & (rows["status"] == "2") & (column("AGENTCD") == FIA_HARVEST)
        table = table.assign(status=rows["status"].mask(is_harvest, "3")).note(Text.fia_harvests, is_harvest)
    if not table.has("expansion"):
        return table

    # TPA_UNADJ belongs to the current measurement, and is blank for a tree that is gone.
    trees_ha = rows["expansion_trees_ha"]
    on_subplot = trees_ha.mask(np.isclose(trees_ha, FIA_MICROPLOT_TREES_HA, rtol=0.01)).fillna(FIA_SUBPLOT_TREES_HA)
    by_size = on_subplot.mask(rows["dbh_cm"] < FIA_SAPLING_CM - 1e-9, FIA_MICROPLOT_TREES_HA)
    table = table.assign(expansion_trees_ha=trees_ha.where(is_current).fillna(by_size))
    if not standard.is_per_hectare_of_forest:
        return _without_visits_out_of_the_sample(table.note(Text.fia_whole_plots))
    return _per_hectare_of_forest(table, [rows["plot"], is_current], column)


def _without_visits_out_of_the_sample(table: CheckedTable) -> CheckedTable:
    """Status 0 is a tree that was not looked for. A plot with no other was not measured, and is not an empty one."""
    if not table.has("status"):
        return table
    table = table.assign(is_out_of_sample=table.rows["status"] == "0")
    return table.exclude(table.rows.groupby("plot")["is_out_of_sample"].transform("all"), Text.fia_not_sampled)


def _per_hectare_of_forest(
    table: CheckedTable, visit: list[pd.Series], column: Callable[[str], pd.Series]
) -> CheckedTable:
    """TPA_UNADJ is for the whole four-subplot plot, whatever share of it is forest."""
    has_dbh = table.rows["dbh_cm"].notna()
    condition_share = column("CONDPROP_UNADJ").where(has_dbh)
    conditions = [*visit, column("CONDID").fillna(condition_share)]
    per_tree = condition_share / condition_share.groupby(conditions).transform("count")
    recorded_share = per_tree.groupby(visit).transform("sum").replace(0, np.nan).clip(upper=1)
    subplot_share = column("SUBP").where(has_dbh).groupby(visit).transform("nunique").replace(0, np.nan) / FIA_SUBPLOTS
    share = recorded_share.fillna(subplot_share.clip(upper=1)).fillna(1)
    is_partial = has_dbh & (share < 1 - 1e-9)
    table = table.assign(expansion_trees_ha=table.rows["expansion_trees_ha"] / share)
    table = table.note(Text.fia_forest_share, is_partial & recorded_share.notna())
    return table.warn(Text.fia_subplot_share, is_partial & recorded_share.isna())
