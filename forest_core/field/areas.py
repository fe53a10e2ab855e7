"""Whose area a column holds, and the hectares that each plot stands for. An area is counted once."""

import pandas as pd

from forest_core.field.keys import group_numbers, strata_of_whole_plots
from forest_core.field.wording import Text
from forest_core.findings import Choice
from forest_core.tables.answers import AUTOMATIC
from forest_core.tables.checked import CheckedTable
from forest_core.tables.conversion import join_labels
from forest_core.tables.matching import is_named

NAMED_OWNERS = {"stand": "standarea areatalhao arearodal areaplantio", "stratum": "strataarea stratumarea areaestrato"}
READ_AS = {
    "plot": Text.area_of_plots,
    "stand": Text.area_of_stands,
    "stratum": Text.area_of_strata,
    "file": Text.area_of_the_file,
}


def with_area_shares(table: CheckedTable) -> CheckedTable:
    """Adds `share_ha`, the hectares that each row's plot stands for, and `area_owner`, the label of whose they are.

    Where a plot was measured several times its rows come in order of time, and the last area counts.
    """
    rows = table.rows
    if rows["area_ha"].isna().all():
        raise table.refusal(Text.no_areas)
    by_plot = rows.groupby("plot_number")["area_ha"]
    if table.schema.row_is == "tree" and (differs := rows["area_ha"] < by_plot.transform("max")).any():
        raise table.refusal(Text.area_differs, differs)
    plots = rows.drop_duplicates("plot_number", keep="last").set_index("plot_number", drop=False)
    plots = plots.rename_axis(None).assign(area_ha=by_plot.last())

    owners = _possible_owners(table, plots)
    table, level = _whose_area(table, plots, owners)
    areas = plots["area_ha"].groupby(owners[level])
    weights = plot_weights(plots)
    shares_ha = areas.transform("median") * weights / weights.groupby(owners[level]).transform("sum")

    def of_rows(of_plots: pd.Series) -> pd.Series:
        return of_plots.reindex(rows["plot_number"]).set_axis(rows.index)

    table = table.assign(share_ha=of_rows(shares_ha), area_owner=of_rows(owners[level]))
    table = table.note(READ_AS[level], total_ha=shares_ha.sum())
    table = table.warn(Text.several_areas, of_rows(areas.transform("nunique") > 1))
    return table.warn(Text.unknown_area, table.rows["share_ha"].isna())


def area_level(table: CheckedTable) -> str:
    """Whose area `with_area_shares` took it for."""
    found = {finding.wording for finding in table.findings}
    return next((level for level, wording in READ_AS.items() if wording in found), "")


def plot_weights(plots: pd.DataFrame) -> pd.Series:
    """Plots count by their size, if that is known for them all."""
    sizes = plots.get("plot_area_m2")
    return sizes if sizes is not None and sizes.notna().all() else pd.Series(1.0, plots.index)


def stratum_labels(table: CheckedTable, plots: pd.DataFrame) -> pd.Series:
    """Each plot's stratum, by the columns that do not vary inside plots."""
    return _joined(plots, strata_of_whole_plots(table))


def _possible_owners(table: CheckedTable, plots: pd.DataFrame) -> dict[str, pd.Series]:
    """For each level that the file has, widest first, the label of each plot's owner."""
    strata = strata_of_whole_plots(table)
    sites = list(plots.filter(["site"]))
    owners = {"file": _joined(plots, [])}
    if strata or sites:
        groupings = [columns for columns in (strata, [*sites, *strata], *([name] for name in strata)) if columns]
        fitting = [columns for columns in groupings if _has_one_area_each(plots, _joined(plots, columns))]
        if plots["area_ha"].nunique() == 1 or not fitting:
            fitting = groupings[:1]
        owners["stratum"] = _joined(plots, min(fitting, key=lambda columns: group_numbers(plots, columns).max()))
    if table.has("stand"):
        of_whole_stands = [name for name in strata if plots.groupby("stand_number")[name].nunique().max() == 1]
        labels = _joined(plots, [*of_whole_stands, *sites, "stand"])
        tells_stands_apart = labels.nunique() == plots["stand_number"].nunique()
        full_labels = _joined(plots, [*strata, *sites, "stand"]).groupby(plots["stand_number"]).transform("first")
        owners["stand"] = labels if tells_stands_apart else full_labels
    each_plot = plots["plot_number"].astype(str)
    return owners | ({"plot": each_plot} if table.has("plot") else {"stand": owners.get("stand", each_plot)})


def _whose_area(table: CheckedTable, plots: pd.DataFrame, owners: dict[str, pd.Series]) -> tuple[CheckedTable, str]:
    told = table.answers.area_of
    if told == "stratum" and told not in owners:
        return table, "file"
    if told == "plot" and told not in owners:
        return table, "stand"
    if told not in (None, AUTOMATIC):
        if told not in owners:
            raise table.refusal(Text.area_needs_stands)
        return table, str(told)

    levels = _levels_that_fit(table, plots, owners)
    if not levels:
        finest = owners[[level for level in owners if level != "plot"][-1]]
        differs = plots["area_ha"].groupby(finest).transform("nunique") > 1
        raise table.refusal(Text.area_differs, table.rows["plot_number"].isin(plots["plot_number"][differs]))
    named = [level for level in levels if is_named(table.headers_of("area")[0], NAMED_OWNERS.get(level, ""))]
    if named and _has_one_area_each(plots, owners[named[0]]):
        return table, named[0]
    totals_ha = {level: round(plots["area_ha"].groupby(owners[level]).median().sum(), 6) for level in levels}
    if len(set(totals_ha.values())) > 1:
        totals = tuple(f"{total:,.6g} ha" for total in totals_ha.values())
        table = table.ask(Text.whose_area, "area_of", Choice.each("area_of", levels), totals=totals)
    return table, next((level for level in levels if level != "file"), "file")


def _levels_that_fit(table: CheckedTable, plots: pd.DataFrame, owners: dict[str, pd.Series]) -> list[str]:
    """The levels whose area the column can be. Plots that repeat one area do not each have it."""
    lists_plots = table.schema.row_is == "plot"
    wider = [level for level in owners if level != "plot"]
    if plots["area_ha"].nunique() == 1:
        may_be_of_plots = lists_plots and not (table.has("plot_area") or table.has("stand"))
        return list(owners) if may_be_of_plots else wider
    fitting = [level for level in wider if _has_one_area_each(plots, owners[level])]
    finest = fitting or [level for level in owners if level == "plot" and lists_plots]
    parts = plots[~owners[finest[0]].duplicated()] if finest else plots
    nearly = [level for level in wider[1:] if level not in fitting and _mostly_repeats(parts, owners[level])]
    return [level for level in owners if level in finest or (finest and level in nearly)]


def _has_one_area_each(plots: pd.DataFrame, owner: pd.Series) -> bool:
    return bool(plots["area_ha"].groupby(owner).nunique().max() == 1)


def _mostly_repeats(parts: pd.DataFrame, owner: pd.Series) -> bool:
    """Whether the parts of one owner mostly have one area, as they do where a few are mistyped."""
    uses = parts["area_ha"].groupby(owner).value_counts().groupby(level=0)
    possible_repeats = (uses.sum() - 1).sum()
    return bool(possible_repeats and (uses.max() - 1).sum() >= possible_repeats / 2)


def _joined(plots: pd.DataFrame, columns: list[str]) -> pd.Series:
    return join_labels(plots[name] for name in columns) if columns else pd.Series("", plots.index, dtype=str)
