"""Checks an uploaded tree list, and grows it forward."""

from collections.abc import Sequence

import pandas as pd

from forest_core.analysis.second_file import with_fitted_inputs
from forest_core.field.status import DEAD, REMOVED
from forest_core.field.tree_list import check_tree_list
from forest_core.increment.prepare import is_tallied
from forest_core.increment.projection.projector import Projector
from forest_core.increment.projection.result import Projection
from forest_core.increment.saved import IncrementModel
from forest_core.increment.settings import IncrementSettings
from forest_core.increment.species_groups import UNKNOWN, with_species
from forest_core.increment.wording import Text
from forest_core.tables.checked import CheckedTable
from forest_core.tables.matching import in_spelling_of
from forest_core.threads import Progress


def prepare_tree_list(table: CheckedTable, settings: IncrementSettings, first: CheckedTable | None) -> CheckedTable:
    table = check_tree_list(table, is_to_grow=True)
    table = table.exclude(table.rows["state"].isin([DEAD, REMOVED]), Text.dead_or_gone).require_values("dbh")
    table = table.exclude(~is_tallied(table.rows["dbh_cm"], settings), Text.too_thin, min_dbh_cm=settings.min_dbh_cm)
    table.require(len(table.rows), 1, "living trees")
    has_own_size = any(table.has(name) for name in ("plot_area", "expansion", "basal_area_factor"))
    if first and (area_m2 := first.answers.plot_area_m2) and area_m2 == table.answers.plot_area_m2 and not has_own_size:
        table = table.warn(Text.first_plot_area, area_m2=area_m2)
    return with_species(table)


def project_tree_list(
    table: CheckedTable, models: Sequence[IncrementModel], settings: IncrementSettings, progress: Progress
) -> Projection:
    (model,) = models
    table = _with_fitted_species(with_fitted_inputs(table, model.own_inputs), model.species)
    return Projector(table, table.rows, model).project(settings, progress)


def _with_fitted_species(table: CheckedTable, known: pd.Index) -> CheckedTable:
    if len(known) == 1 and (known.item() == UNKNOWN or not table.has("species")):
        return table.assign(species=known.item())
    if not table.has("species"):
        raise table.refusal(Text.species_needed)
    species = in_spelling_of(known, table.rows["species"])
    is_new = ~species.isin(known)
    new = tuple(sorted(species[is_new].unique()))
    if is_new.all():
        raise table.refusal(Text.other_species_names, new=new[:8], known=tuple(known[:8]))
    return table.assign(species=species).warn(Text.new_species, is_new, new=new)
