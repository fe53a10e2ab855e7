"""The trial's own checks: who belongs to it, and whether its design can tell families apart."""

import numpy as np
import pandas as pd

from forest_core.breeding.measurements import check_measurements
from forest_core.breeding.occasions import mark_occasions
from forest_core.breeding.settings import BreedingSettings
from forest_core.breeding.traits import SIZES
from forest_core.errors import InputError
from forest_core.tables.checked import CheckedTable
from forest_core.tables.conversion import join_labels
from forest_core.tables.headers import words
from forest_core.tables.identity import drop_repeats, group_numbers
from forest_core.tables.raw import name_rows
from forest_core.tables.status import require_meaning

TREE_LABELS = ["site", "block", "plot", "family", "tree"]
UNKNOWN_PARENT = r"0*|0\.0+|-1|-9+|op|open.?(pollinated)?|wind|pmx|polymix|polycross|unknown|desconhecido|desconocido"
CONTROL_LABEL = r"(control|controle|check|testemunha|testigo)s?([\W_\d].*)?"
UNKNOWN_PROVENANCE = "unknown"
CLONE_WORDS = {"clone", "clon", "clones"}
HALF_SIBS = 0.25
MAX_FIXED_EFFECTS = 1500  # REML factorises a square matrix of this size some hundred times


def check_field_book(table: CheckedTable, settings: BreedingSettings) -> CheckedTable:
    table = require_meaning(table, dead_codes=settings.dead_codes)
    table.require(len(table.rows), 4, "trees")
    table = _mark_controls(table, settings)
    table = _drop_other_pedigrees(table, settings)
    if table.has("provenance"):
        table = _separate_provenances(_fill_provenances(table))
    rows = table.rows
    table = table.with_rows(rows.assign(block_number=group_numbers(rows, list(rows.filter(["site", "block"])))))
    table = check_measurements(_check_repeats(mark_occasions(table)), settings)
    _require_design(table)
    if settings.relationship is None and relationship(table, settings) == 1:
        return table.note(f"{table.describe('family')} is taken to hold clones, so the relationship is 1.")
    return table


def relationship(table: CheckedTable, settings: BreedingSettings) -> float:
    holds_clones = not CLONE_WORDS.isdisjoint(words(table.columns["family"][0].header))
    return settings.relationship or (1.0 if holds_clones else HALF_SIBS)


def _mark_controls(table: CheckedTable, settings: BreedingSettings) -> CheckedTable:
    families = table.rows["family"].str.lower()
    if absent := [name for name in settings.controls if not (families == name.lower()).any()]:
        raise InputError(
            f"{table.describe('family')} has no “{absent[0]}”. Set `controls` to labels of that column, "
            f"such as {', '.join(table.rows['family'].unique()[:5])}."
        )
    listed = families.isin([name.lower() for name in settings.controls])
    so_named = families.str.fullmatch(CONTROL_LABEL) & ~listed
    if so_named.any():
        names = ", ".join(f"“{name}”" for name in table.rows["family"][so_named].unique()[:8])
        table = table.note(f"Taken as a control, by its name: {names}. If it is one of the families, rename it.")
    return table.with_rows(table.rows.assign(control=listed | so_named))


def _drop_other_pedigrees(table: CheckedTable, settings: BreedingSettings) -> CheckedTable:
    if not settings.keep_family_zero:
        table = table.exclude(
            table.rows["family"].str.fullmatch(r"0+(\.0+)?") & ~table.rows["control"],
            "family 0 is an unknown mother",
            "If it is a real family, turn on `keep_family_zero`.",
        )
    if table.has("father"):
        table = table.exclude(
            ~table.rows["father"].str.fullmatch(UNKNOWN_PARENT, case=False) & ~table.rows["control"],
            f"{table.describe('father')} is known, so the tree is no half-sib",
            "For a trial of crosses, give each cross a family label, do not use this column, and set "
            "`relationship` to 0.5.",
        )
    table.require(len(table.rows), 4, "trees")
    return table


def _fill_provenances(table: CheckedTable) -> CheckedTable:
    """A crew may write a family's provenance only once, and a control needs none."""
    rows = table.rows
    given = rows["provenance"].mask(rows["provenance"] == "")
    by_family = given.groupby(rows["family"])
    of_family = by_family.transform("first").where(by_family.transform("nunique") == 1)
    table = table.with_rows(rows.assign(provenance=given.fillna(of_family).fillna(UNKNOWN_PROVENANCE)))
    if (blank := given.isna() & ~rows["control"]).any():
        return table.warn(
            f"{table.describe('provenance')} is blank in {name_rows(rows['row'][blank])}. These trees take that of "
            f"the rest of their family, or else form the provenance “{UNKNOWN_PROVENANCE}”."
        )
    return table


def _separate_provenances(table: CheckedTable) -> CheckedTable:
    """Family numbers may restart in each provenance."""
    rows = table.rows
    provenances = (
        rows[~rows["control"] & (rows["provenance"] != UNKNOWN_PROVENANCE)].groupby("family")["provenance"].nunique()
    )
    mixed = provenances.index[provenances > 1]
    if len(mixed) > len(provenances) / 4:
        family = join_labels([rows["provenance"], rows["family"]]).mask(rows["control"], rows["family"])
        return table.with_rows(rows.assign(family=family)).note(
            f"{table.describe('family')} repeats its labels across provenances, so each family is named by both."
        )
    if len(mixed):
        return table.warn(
            f"{table.describe('provenance')} differs among the trees of family {', '.join(mixed[:8])}. Each tree keeps "
            "its own. If these are different families, give them different labels."
        )
    return table


def _check_repeats(table: CheckedTable) -> CheckedTable:
    rows = table.rows
    unlabelled = np.where(rows["tree"] == "", np.arange(len(rows)), -1) if table.has("tree") else np.arange(len(rows))
    tree_number = group_numbers(rows.assign(unlabelled=unlabelled), [*rows.filter(TREE_LABELS), "unlabelled"])
    table = table.with_rows(rows.assign(tree_number=tree_number))
    if rows["occasion"].any():
        values = list(rows.filter([*SIZES, "status", *table.parts("trait")]))
        return drop_repeats(table, ["tree_number", "occasion"], values, "one tree at one age")
    if (repeated := pd.Series(tree_number).duplicated(keep=False)).any():
        return table.warn(
            f"{table.describe('tree')} repeats a label within a family and block "
            f"({name_rows(rows['row'][repeated])}). These rows are kept as separate trees. If they are "
            "remeasurements, choose the age or date column; if block numbers restart, the site or replicate too."
        )
    return table


def _require_design(table: CheckedTable) -> None:
    trees = table.rows[~table.rows["control"]]
    table.require(len(trees), 4, "trees")
    for role, column, things in (("family", "family", "families"), ("block", "block_number", "blocks")):
        if trees[column].nunique() < 2:
            raise InputError(
                f"{table.describe(role)} leaves only one {role}, “{trees[role].iloc[0]}”. Selection needs at least two "
                f"{things}, or inheritance cannot be told from the ground that the trees stand on. "
                f"Add the other {things}, or choose another column for `{role}`."
            )
    effects = trees["block_number"].nunique() + (trees["provenance"].nunique() if table.has("provenance") else 0)
    if effects > MAX_FIXED_EFFECTS:
        raise InputError(
            f"The file has {effects:,} blocks and provenances, and the limit is {MAX_FIXED_EFFECTS:,}. Check that "
            f"{table.describe('block')} holds blocks and not plots, or analyse fewer sites at a time."
        )
