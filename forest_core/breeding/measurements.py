"""Dead trees, slips and gaps in the measurements, and the survival that they show."""

import pandas as pd

from forest_core.breeding.settings import BreedingSettings
from forest_core.breeding.traits import DBH, HEIGHT, SIZES, VOLUME, Trait, has_value, traits_of
from forest_core.breeding.wording import Text
from forest_core.field.geometry import cross_section_m2
from forest_core.field.keys import group_numbers
from forest_core.field.slips import BETWEEN_TREES, among_peers, check_sizes, is_slip
from forest_core.field.status import DEAD
from forest_core.field.wording import Text as FieldText
from forest_core.findings import Choice
from forest_core.tables.answers import AUTOMATIC, NO_CODES
from forest_core.tables.checked import CheckedTable, ColumnName
from forest_core.tables.roles import TRAIT

MEASURED, UNMEASURED = "measured", "unmeasured"
STAND_INS = (-9, -1, 9999, 999.9, 999, 99.9, 99, 9)  # that sheets write for no value


def check_measurements(table: CheckedTable, settings: BreedingSettings) -> CheckedTable:
    """Leaves rows with a value, and with `volume_m3` where it was measured. `died` marks trees lost at any age."""
    if table.has("dbh"):
        table = _read_zeros_beside_a_dbh(table)
    table = _read_stand_ins(table)
    table, lost = _read_trait_zeros(table)
    table = _check_slips(_drop_dead(table, lost))
    if table.has("dbh", "height") and not table.has("volume"):
        table = table.assign(volume_m3=cross_section_m2(table.rows[DBH]) * table.rows[HEIGHT] * settings.form_factor)

    traits = traits_of(table, settings)
    is_usable = pd.Series(False, table.rows.index)
    for trait in traits:
        is_usable |= has_value(table.rows, trait)
    table = table.exclude(~is_usable, Text.unmeasured_tree)
    with_volume = {trait.visit for trait in traits if trait.column == VOLUME}
    if VOLUME in table.rows and any(trait.visit not in with_volume for trait in traits):
        return table.warn(Text.too_few_volumes)
    return table


def survival_percent(table: CheckedTable, trait: Trait) -> pd.Series:
    """By family, among the trees listed in the blocks where the trait was measured."""
    rows = table.rows[table.rows["visit"] == trait.visit]
    measured = has_value(rows, trait)
    alive = (measured | rows[DBH].notna()) if DBH in rows else measured
    dead = table.excluded[table.excluded["code"] == Text.dead_tree.name]
    dead = dead.reindex(columns=["family", "block_number", "visit"])
    listed = pd.concat([rows[dead.columns].assign(alive=alive), dead.assign(alive=False)])
    visited = (listed["visit"] == trait.visit) & listed["block_number"].isin(rows["block_number"][measured])
    return 100 * listed[visited].groupby("family")["alive"].mean()


def _is_known_dead(rows: pd.DataFrame) -> pd.Series:
    return (rows["state"] == DEAD) | (rows.filter(SIZES) == 0).any(axis=1)


def _read_zeros_beside_a_dbh(table: CheckedTable) -> CheckedTable:
    """A crew that measures a sample of heights may write 0 for the rest, and a spreadsheet makes that a volume of 0."""
    rows = table.rows
    others = rows.filter([HEIGHT, VOLUME])
    is_zero = (rows[DBH] > 0) & (others == 0).any(axis=1) & (rows["state"] != DEAD)
    if table.answers.height_zeros == AUTOMATIC:
        choices = Choice.each("height_zeros", [UNMEASURED, DEAD])
        table = table.ask(Text.zero_heights, "height_zeros", choices, is_zero)
    if table.answers.height_zeros != DEAD:
        table = table.assign(**others.mask((others == 0).mul(is_zero, axis=0)))
    if HEIGHT in rows:
        return table.warn(Text.zero_dbh, (rows[DBH] == 0) & (rows[HEIGHT] > 0))
    return table


def _read_stand_ins(table: CheckedTable) -> CheckedTable:
    """Numbers such as -9 or 999 in a trait. They are asked about where they lie far from all its other values."""
    if not table.has("trait"):
        return table
    traits = table.rows[table.parts("trait")]
    given = table.answers.missing_values
    if given is None:
        odd = {name: [number for number in STAND_INS if _stands_apart(traits[name], number)] for name in traits}
        numbers = tuple(sorted({f"{number:g}" for found in odd.values() for number in found}))
        choices = [Choice("missing_values", numbers), Choice("missing_values", (NO_CODES,))]
        headers = tuple(name.removeprefix("trait:") for name, found in odd.items() if found)
        where = traits.isin(odd).any(axis=1)
        return table.ask(
            Text.odd_numbers, "missing_values", choices, where, choices[0], headers=headers, numbers=numbers
        )
    is_stand_in = traits.isin(pd.to_numeric(pd.Series(given, dtype=str), errors="coerce").dropna().tolist())
    for name in traits:
        table = table.note(Text.no_value, is_stand_in[name], header=name.removeprefix("trait:"))
    return table.assign(**traits.mask(is_stand_in))


def _stands_apart(values: pd.Series, number: float) -> bool:
    rest = values[(values != number) & (values != 0)]
    if not (values == number).any() or rest.nunique() < 2:
        return False
    low, high = rest.agg(["min", "max"])
    is_only_negative = number < 0 and low > 1
    return bool(is_only_negative or max(low - number, number - high) > high - low + 1)


def _read_trait_zeros(table: CheckedTable) -> tuple[CheckedTable, pd.Series]:
    """Blanks the zeros that are no measurements, and tells which rows had one that means a dead tree."""
    rows = table.rows
    true_zeros = {f"trait:{header}".lower() for header in table.answers.true_zeros}
    traits = rows[[name for name in table.parts("trait") if name.lower() not in true_zeros]]
    is_zero = (traits == 0).mul(~_is_known_dead(rows), axis=0)
    meaning = table.answers.trait_zeros
    if meaning == AUTOMATIC:
        has_a_size = (rows.filter(SIZES) > 0).any(axis=1)
        may_be_dead = (is_zero.any(axis=1) & ~has_a_size).any()
        choices = Choice.each("trait_zeros", [MEASURED, DEAD, UNMEASURED] if may_be_dead else [MEASURED, UNMEASURED])
        headers = tuple(name.removeprefix("trait:") for name in traits if is_zero[name].any())
        table = table.ask(Text.zero_traits, "trait_zeros", choices, is_zero.any(axis=1), headers=headers)
    if meaning in (AUTOMATIC, MEASURED):
        return table, pd.Series(False, rows.index)
    return table.assign(**traits.mask(is_zero)), is_zero.any(axis=1) & (meaning == DEAD)


def _drop_dead(table: CheckedTable, lost: pd.Series) -> CheckedTable:
    """A tree that is `lost` in one trait keeps its others, which may be of earlier ages."""
    rows = table.rows
    values = rows.filter([*SIZES, *table.parts("trait")])
    is_marked = _is_known_dead(rows) | (lost & (values.fillna(0) == 0).all(axis=1))
    is_empty = values.isna().all(axis=1) & ~rows["faulty"]
    block_visit = [rows["block_number"], rows["visit"]]
    is_unvisited = (is_empty & ~is_marked).groupby(block_visit).transform("all")
    is_dead = (is_marked | is_empty) & ~is_unvisited

    last_loss = rows["visit"].where(is_dead | lost).groupby(rows["tree_number"]).transform("max")
    died = (last_loss > rows["visit"]) | lost
    if table.has("tree"):
        last_seen = rows.groupby("tree_number")["visit"].transform("max")
        died |= last_seen < rows["visit"].mask(is_unvisited).groupby(rows["block_number"]).transform("max")
    return (
        table.assign(died=died).exclude(is_dead, Text.dead_tree).exclude(is_unvisited[~is_dead], Text.unmeasured_block)
    )


def _check_slips(table: CheckedTable) -> CheckedTable:
    table = check_sizes(table.assign(peers=group_numbers(table.rows, list(table.rows.filter(["visit", "site"])))))
    for name, header in zip(table.parts("trait"), table.headers_of("trait"), strict=True):
        values = table.rows[name]
        if values.min() > 0:  # among counts and deviations, no value is too far from the rest
            where = is_slip(values, among_peers(values, table.rows["peers"]), BETWEEN_TREES)
            table = table.exclude(where, FieldText.slip, column=ColumnName(TRAIT, (header,)))
    return table
