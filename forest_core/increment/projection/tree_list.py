"""Checks an uploaded tree list, and grows it forward."""

import pandas as pd

from forest_core.analysis.definition import with_fitted_inputs
from forest_core.errors import InputError
from forest_core.increment.prepare import is_tallied
from forest_core.increment.projection.projector import Projector
from forest_core.increment.projection.result import Projection
from forest_core.increment.result import IncrementResult
from forest_core.increment.species_groups import UNKNOWN, renamed, with_species
from forest_core.increment.visits import check_basal_area, is_revisited, visit_numbers, with_expansion
from forest_core.tables.checked import CheckedTable
from forest_core.tables.identity import report_repeated_trees, unit_numbers
from forest_core.tables.status import NO_CODES, has_code, status_codes


def project_tree_list(result: IncrementResult, table: CheckedTable) -> Projection:
    settings = result.settings
    table = _last_visits(with_fitted_inputs(table, result.data))
    table = _with_fitted_species(with_species(table), result.data.rows["species"])
    table = _without_dead_trees(result, table)
    table = table.exclude(table.rows["dbh_cm"].isna(), f"{table.describe('dbh')} is missing")
    table = table.exclude(~is_tallied(table.rows["dbh_cm"], settings), f"thinner than {settings.min_dbh_cm:g} cm")
    table.require(len(table.rows), 1, "living trees")
    area_m2 = settings.apply_plot_area_m2 or settings.plot_area_m2
    if area_m2 and not (settings.apply_plot_area_m2 or table.has("plot_area") or table.has("expansion")):
        table = table.warn(
            f"The plot area that you set, {area_m2:g} m², is used for this list too. If its plots differ, "
            "set `apply_plot_area_m2`."
        )
    table = with_expansion(report_repeated_trees(table), table.rows["dbh_cm"], area_m2, "apply_plot_area_m2")
    table = check_basal_area(table, table.rows)
    standing = result.data.groups.assign(table.rows)
    return Projector(table, standing, result.comparison, result.survival).project(settings)


def _last_visits(table: CheckedTable) -> CheckedTable:
    """Several measurements of one plot would all shade each other."""
    plot, tree = (pd.Series(unit_numbers(table, level)) for level in ("plot", "tree"))
    if not table.has("date"):
        return table.with_rows(table.rows.assign(visit=plot, tree_number=tree))
    date_year = table.rows["date_year"]
    visit = visit_numbers(plot, date_year, date_year.sort_values().groupby(tree).diff())
    table = table.with_rows(table.rows.assign(visit=visit, tree_number=tree))
    earlier = (visit < visit.groupby(plot).transform("max")) | is_revisited(table)
    return table.exclude(earlier, "its plot has a later measurement")


def _with_fitted_species(table: CheckedTable, fitted: pd.Series) -> CheckedTable:
    known = {name.lower(): name for name in fitted.unique()}
    if len(known) == 1 and (UNKNOWN in known or not table.has("species")):
        return table.with_rows(table.rows.assign(species=fitted.iloc[0]))
    if not table.has("species"):
        raise InputError("The models know the species, so the tree list needs them too. Choose a column for `species`.")
    species = renamed(table.rows["species"], lambda name: known.get(name.lower()))
    if (new := species.isna()).any():
        names = "; ".join(sorted(table.rows["species"][new].unique())[:8])
        if new.all():
            raise InputError(
                f"No species of {table.describe('species')} is among those fitted. The list has {names}, and the "
                f"fitted file {'; '.join(sorted(known.values())[:8])}. Use the same names in both."
            )
        table = table.warn(
            f"{new.sum():,} trees are of species that were not fitted, and grow as average ones: {names}."
        )
    return table.with_rows(table.rows.assign(species=species.fillna(table.rows["species"])))


def _without_dead_trees(result: IncrementResult, table: CheckedTable) -> CheckedTable:
    """The fitted file's codes serve, unless the list has its own or plainly uses another set."""
    settings, present = result.settings, status_codes(table)
    listed = {code.lower() for code in present}
    if (gone := settings.apply_dead_codes) is not None:
        understood = not present or {code.lower() for code in gone} <= listed | {NO_CODES}
    else:
        gone = (*(settings.dead_codes or ()), *(settings.removed_codes or ()))
        explained = {code.lower() for code in (*status_codes(result.data), *gone)}
        new = [code for code in present if code.lower() not in explained]
        foreign = len(new) == len(present) > 1 and result.data.has("status")
        understood = not new or (settings.dead_codes is not None and not foreign)
        if new and result.data.has("status"):
            table = table.warn(
                f"{table.describe('status')} has codes that the fitted file lacks, and they count as living: "
                f"{_quoted(new)}. If any means dead, set `apply_dead_codes`."
            )
    if not understood:
        raise InputError(
            f"{table.describe('status')} has the codes {_quoted(present)}. "
            f"Set `apply_dead_codes` to those of dead or missing trees, or to “{NO_CODES}”."
        )
    return table.exclude(has_code(table.rows, gone), "the tree is dead or gone")


def _quoted(codes: list[str]) -> str:
    return ", ".join(f"“{code}”" for code in codes[:30])
