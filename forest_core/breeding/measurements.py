"""Dead trees, slips and gaps in the measurements, and the survival that they show."""

import numpy as np
import pandas as pd

from forest_core.breeding.settings import BreedingSettings
from forest_core.breeding.traits import DBH, HEIGHT, SIZES, VOLUME, Trait, has_value, traits_of
from forest_core.field.geometry import cross_section_m2
from forest_core.tables.checked import CheckedTable
from forest_core.tables.names import readable
from forest_core.tables.raw import name_rows
from forest_core.tables.status import has_code

DEAD = "a dead or missing tree"
MAX_SCORE_LEVELS = 12
SLIP_SPREADS = 5  # a slipped decimal mark lies this many central ranges above the other trees; no real tree does
MIN_TREES_TO_SEE_A_SLIP = 20
MAX_STANDING_DEAD_SHARE = 0.15
MISSING_CODES = (-9999, -999, -99, -9, -1, 9999, 999.9, 999, 99.9, 99, 9)


def check_measurements(table: CheckedTable, settings: BreedingSettings) -> CheckedTable:
    """Leaves rows with a value, and with `volume_m3` where it was measured. `died` marks trees lost at any age."""
    if table.has("dbh"):
        table = _read_zeros_beside_a_dbh(table, settings)
    for name in table.parts("trait"):
        table = _blank_missing_codes(table, name)
    sized = [name for name in table.parts("trait") if _is_a_size(table.rows[name], settings)]
    table = _drop_dead(_explain_zeros(table, sized, settings), sized, settings)
    for name in table.rows.filter([*SIZES, *sized]):
        table = table.exclude(
            _is_a_slip(table.rows, name),
            f"{readable(name)} is far beyond that of all the other trees",
            "Look for a slipped decimal mark.",
        )
    if table.has("dbh", "height") and not table.has("volume"):
        volume_m3 = cross_section_m2(table.rows[DBH]) * table.rows[HEIGHT] * settings.form_factor
        table = table.with_rows(table.rows.assign(volume_m3=volume_m3))

    traits, usable = traits_of(table, settings), pd.Series(False, table.rows.index)
    for trait in traits:
        usable |= has_value(table.rows, trait)
    table = table.exclude(~usable, "it lacks the measure that is analysed", "Fill in its DBH or its trait.")
    with_volume = {trait.occasion for trait in traits if trait.column == VOLUME}
    if VOLUME in table.rows and (without := {trait.when for trait in traits if trait.occasion not in with_volume}):
        when = ",".join(sorted(without))
        return table.warn(f"Too few trees have both DBH and height{when} to give the others a volume, so none is used.")
    return table


def survival_percent(table: CheckedTable, trait: Trait) -> pd.Series:
    """By family, among the trees listed in the blocks where the trait was measured."""
    rows = table.rows[table.rows["occasion"] == trait.occasion]
    measured = has_value(rows, trait)
    alive = (measured | rows[DBH].notna()) if DBH in rows else measured
    dead = table.excluded[table.excluded["reason"] == DEAD].reindex(columns=["family", "block_number", "occasion"])
    listed = pd.concat([rows[dead.columns].assign(alive=alive), dead.assign(alive=False)])
    visited = (listed["occasion"] == trait.occasion) & listed["block_number"].isin(rows["block_number"][measured])
    return 100 * listed[visited].groupby("family")["alive"].mean()


def _read_zeros_beside_a_dbh(table: CheckedTable, settings: BreedingSettings) -> CheckedTable:
    """A crew that measures a sample of heights may write 0 for the rest, and a spreadsheet makes that a volume of 0."""
    rows = table.rows
    standing, others = rows[DBH] > 0, rows.filter([HEIGHT, VOLUME])
    zero = standing & (others == 0).any(axis=1)
    share = zero.astype(float).where(standing).groupby(_same_visit(rows)).transform("mean")
    is_sampled = {"automatic": share > MAX_STANDING_DEAD_SHARE, "dead": False, "unmeasured": True}
    unmeasured = zero & is_sampled[settings.height_zeros]
    table = table.with_rows(rows.assign(**{name: rows[name].mask(unmeasured & (rows[name] == 0)) for name in others}))
    for trees, reading in ((unmeasured, "not measured"), (zero & ~unmeasured, DEAD)):
        if trees.any() and settings.height_zeros == "automatic":
            table = table.warn(
                f"A height or volume of 0 beside a DBH is read as {reading} ({name_rows(rows['row'][trees])}). "
                "If that is wrong, set `height_zeros`."
            )
    if HEIGHT in rows and (short := (rows[DBH] == 0) & (rows[HEIGHT] > 0)).any():
        return table.warn(
            f"{table.describe('dbh')} is 0 beside a height, and is read as {DEAD} ({name_rows(rows['row'][short])}). "
            "If these trees are only too short to have a DBH, do not use that column, and select for height."
        )
    return table


def _blank_missing_codes(table: CheckedTable, name: str) -> CheckedTable:
    """A code such as -9 or 999 lies far from the real values, or is the only negative among many sizes."""
    rows = table.rows
    values = rows[name]
    for code in MISSING_CODES:
        coded, rest = values == code, values[values != code]
        low, high, levels = rest.min(), rest.max(), rest.nunique()
        is_far = max(low - code, code - high) > high - low and levels > 1
        is_only_negative = code < 0 <= low and (code < -1 or rest[rest > 0].min() > 1) and levels > MAX_SCORE_LEVELS
        if coded.any() and (is_far or is_only_negative):
            values = values.mask(coded)
            table = table.warn(f"{code} in “{readable(name)}” is read as no value ({name_rows(rows['row'][coded])}).")
    return table.with_rows(rows.assign(**{name: values}))


def _same_visit(rows: pd.DataFrame) -> list[pd.Series]:
    return [rows[key] for key in ("occasion", "site") if key in rows]


def _is_a_size(values: pd.Series, settings: BreedingSettings) -> bool:
    """Scores, counts and deviations have true zeros: they have few levels, a crowded lowest step, or negatives."""
    if settings.trait_zeros != "automatic":
        return settings.trait_zeros == "dead"
    positive = values[values > 0]
    if (values < 0).any() or positive.empty:  # a zero is then a value, unless it is far commoner than any other
        return bool((values == 0).sum() > 3 * values[values != 0].value_counts().max())
    steps = positive.drop_duplicates().nsmallest(2).to_numpy()
    starts_at_zero = steps[0] <= 1.01 * (steps[-1] - steps[0])
    is_coarse = positive.nunique() <= MAX_SCORE_LEVELS or (positive == steps[0]).sum() > max(0.02 * len(positive), 2)
    return not (is_coarse and (starts_at_zero or len(steps) == 1))


def _explain_zeros(table: CheckedTable, sized: list[str], settings: BreedingSettings) -> CheckedTable:
    for name in table.parts("trait") if settings.trait_zeros == "automatic" else ():
        if (zero := table.rows[name] == 0).any():
            table = table.warn(
                f"A 0 in “{readable(name)}” is read as {DEAD if name in sized else 'a measurement'} "
                f"({name_rows(table.rows['row'][zero])}). If that is wrong, set `trait_zeros`."
            )
    return table


def _drop_dead(table: CheckedTable, sized: list[str], settings: BreedingSettings) -> CheckedTable:
    rows = table.rows
    lost, values = rows[sized] == 0, rows.filter([*SIZES, *table.parts("trait")])
    only_zeros = lost.any(axis=1) & (values.fillna(0) == 0).all(axis=1)
    rows = rows.assign(**{name: rows[name].mask(lost[name]) for name in sized})
    marked = only_zeros | (rows.filter(SIZES) == 0).any(axis=1) | has_code(rows, settings.dead_codes)
    empty = values.isna().all(axis=1)
    unvisited = (empty & ~marked).groupby([rows["block_number"], rows["occasion"]]).transform("all")
    dead = (marked | empty) & ~unvisited
    last_loss = rows["occasion"].where(dead | lost.any(axis=1)).groupby(rows["tree_number"]).transform("max")
    table = table.with_rows(rows.assign(died=(last_loss > rows["occasion"]) | lost.any(axis=1)))
    return table.exclude(dead, DEAD).exclude(unvisited[~dead], "nothing was measured in its block")


def _is_a_slip(rows: pd.DataFrame, name: str) -> pd.Series:
    peers = rows[name].groupby(_same_visit(rows))
    low, high = (peers.transform("quantile", share) for share in (0.05, 0.95))
    far = rows[name] > np.maximum(high + SLIP_SPREADS * (high - low), 2 * high)
    return far & (peers.transform("count") >= MIN_TREES_TO_SEE_A_SLIP)
