"""The trial's own checks: who belongs to it, and whether its design can tell families apart."""

import re

from forest_core.breeding.measurements import check_measurements
from forest_core.breeding.settings import BreedingSettings
from forest_core.breeding.traits import SIZES
from forest_core.breeding.visits import with_trial_visits
from forest_core.breeding.wording import Text
from forest_core.field.keys import group_numbers, with_keys
from forest_core.field.repeats import drop_repeats, report_repeated_trees, settle_copies
from forest_core.field.status import with_states
from forest_core.field.stems import with_stems_added_up
from forest_core.findings import Choice
from forest_core.tables.checked import CheckedTable
from forest_core.tables.conversion import join_labels

UNKNOWN_PARENT = r"0*|0\.0+|-1|-9+|op|open.?(pollinated)?|wind|pmx|polymix|polycross|unknown|desconhecido|desconocido"
CONTROL_LABEL = r"(control|controle|check|testemunha|testigo)s?([\W_\d].*)?"
MAY_BE_CLONES = r"clon|genot|^gen$|matgen"
UNKNOWN_PROVENANCE = "unknown"
HALF_SIBS, CLONES = 0.25, 1.0
MIN_TREES = 4
MAX_FIXED_EFFECTS = 1500  # REML factorises a square matrix of this size some hundred times


def prepare(table: CheckedTable, settings: BreedingSettings) -> CheckedTable:
    table = with_states(table)
    table.require(len(table.rows), MIN_TREES, "trees")
    table = _with_entries(_mark_controls(table, settings), settings)
    if table.has("provenance"):
        table = _separate_provenances(_fill_provenances(table))
    table = settle_copies(with_keys(table))
    table = table.assign(block_number=group_numbers(table.rows, list(table.rows.filter(["site", "block"]))))
    table = check_measurements(_one_row_per_tree_and_visit(with_trial_visits(table)), settings)
    _require_design(table)
    return table


def relationship(table: CheckedTable, settings: BreedingSettings) -> float:
    return settings.relationship or (CLONES if table.rows["is_clone"].all() else HALF_SIBS)


def entry_labels(table: CheckedTable) -> list[str]:
    """The families and clones that can be named as controls."""
    return sorted({label for _, labels in table.rows.filter(["family", "clone"]).items() for label in labels.unique()})


def _mark_controls(table: CheckedTable, settings: BreedingSettings) -> CheckedTable:
    labels = table.rows.filter(["family", "clone"]).apply(lambda column: column.str.lower())
    for name in settings.controls:
        if not (labels == name.lower()).any(axis=None):
            examples = tuple(table.rows[labels.columns[0]].unique()[:5])
            raise table.refusal(Text.no_such_control, None, name=name, examples=examples)
    is_listed = labels.isin([name.lower() for name in settings.controls]).any(axis=1)
    is_so_named = labels.apply(lambda column: column.str.fullmatch(CONTROL_LABEL)).any(axis=1) & ~is_listed
    names = tuple(table.rows[labels.columns[0]][is_so_named].unique())
    return table.note(Text.controls_by_name, is_so_named, names=names).assign(control=is_listed | is_so_named)


def _with_entries(table: CheckedTable, settings: BreedingSettings) -> CheckedTable:
    """`family` becomes what the trial ranks: its families, or its clones."""
    rows = table.rows
    if not table.has("family"):
        return table.derive("family", rows["clone"]).assign(is_clone=True).note(Text.clones)
    if table.has("clone"):
        ramets = rows.filter(["family", "clone", "site", "block", "plot", "tree"]).drop_duplicates()
        if ramets.duplicated(["family", "clone"]).any():
            labels_restart = rows.groupby("clone")["family"].nunique().max() > 1
            entry = join_labels([rows["family"], rows["clone"]]) if labels_restart else rows["clone"]
            return table.assign(family=entry, is_clone=True).warn(Text.clones_in_families)
        table = table.note(Text.one_tree_per_clone)
    elif settings.relationship is None and re.search(MAY_BE_CLONES, table.headers_of("family")[0], re.IGNORECASE):
        table = table.ask(Text.families_or_clones, "relationship", Choice.each("relationship", ["1", "0.25", "0.5"]))
    return _drop_other_pedigrees(table.assign(is_clone=False), settings)


def _drop_other_pedigrees(table: CheckedTable, settings: BreedingSettings) -> CheckedTable:
    if not settings.keep_family_zero:
        is_zero = table.rows["family"].str.fullmatch(r"0+(\.0+)?")
        table = table.exclude(is_zero & ~table.rows["control"], Text.unknown_mother)
    if table.has("father"):
        is_known = ~table.rows["father"].str.fullmatch(UNKNOWN_PARENT, case=False)
        table = table.exclude(is_known & ~table.rows["control"], Text.known_father)
    table.require(len(table.rows), MIN_TREES, "trees")
    return table


def _fill_provenances(table: CheckedTable) -> CheckedTable:
    """A crew may write a family's provenance only once, and a control needs none."""
    rows = table.rows
    given = rows["provenance"].mask(rows["provenance"] == "")
    by_family = given.groupby(rows["family"])
    of_family = by_family.transform("first").where(by_family.transform("nunique") == 1)
    table = table.assign(provenance=given.fillna(of_family).fillna(UNKNOWN_PROVENANCE))
    return table.warn(Text.blank_provenance, given.isna() & ~rows["control"], unknown=UNKNOWN_PROVENANCE)


def _separate_provenances(table: CheckedTable) -> CheckedTable:
    """Family numbers may restart in each provenance."""
    rows = table.rows
    known = rows[~rows["control"] & (rows["provenance"] != UNKNOWN_PROVENANCE)]
    provenances = known.groupby("family")["provenance"].nunique()
    mixed = provenances.index[provenances > 1]
    if len(mixed) > len(provenances) / 4:
        family = join_labels([rows["provenance"], rows["family"]]).mask(rows["control"], rows["family"])
        return table.assign(family=family).note(Text.families_restart)
    return table.warn(Text.mixed_provenances, rows["family"].isin(mixed), names=tuple(mixed[:8]))


def _one_row_per_tree_and_visit(table: CheckedTable) -> CheckedTable:
    if table.rows["visit"].any() and "set" not in table.rows:
        keys = list(table.rows.filter(["tree_number", "stem", "visit"]))
        table = drop_repeats(table, keys, list(table.rows.filter([*SIZES, "status", *table.parts("trait")])))
    elif table.has("tree"):
        table = report_repeated_trees(table)
    return with_stems_added_up(table) if table.has("stem") else table


def _require_design(table: CheckedTable) -> None:
    trees = table.rows[~table.rows["control"]]
    table.require(len(trees), MIN_TREES, "trees")
    if trees["family"].nunique() < 2:
        raise table.refusal(Text.one_family, None, name=trees["family"].iloc[0])
    if trees["block_number"].nunique() < 2:
        raise table.refusal(Text.one_block, None, name=trees["block"].iloc[0])
    effects = trees["block_number"].nunique() + (trees["provenance"].nunique() if table.has("provenance") else 0)
    if effects > MAX_FIXED_EFFECTS:
        raise table.refusal(Text.too_many_blocks, effects=effects, limit=MAX_FIXED_EFFECTS)
