"""Undoes a sheet's layout. Forks, readings, a column for each date or height, and logs all become one long form.

Each measurement keeps its `row`. It also has `line`, its place among the raw table's rows, and, where dates stood
side by side, `set`: 0 for the first date.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from forest_core.field.sheets.column_sets import column_sets, header_numbers, leading_columns
from forest_core.field.wording import Text
from forest_core.findings import Choice
from forest_core.tables.checked import CheckedTable
from forest_core.tables.conversion import Converter, join_labels
from forest_core.tables.headers import numbered
from forest_core.tables.numbers import is_missing
from forest_core.tables.raw import RawTable
from forest_core.tables.roles import DBH, LENGTH, ROLES
from forest_core.tables.schema import Columns
from forest_core.tables.sets import are_ordinals

PLAIN, STEMS, READINGS, DATES, HEIGHTS = "plain", "stems", "readings", "dates", "heights"
NUMBER = r"[0-9]+(?:[.,][0-9]+)?"
SUM_OF_STEMS = rf"{NUMBER}(?: *\+ *{NUMBER})+"
SEVERAL_NUMBERS = rf"{NUMBER}(?: *[+/;&x] *{NUMBER})+"
MONTHS_PER = {"months": 1, "years": 12}


def to_long_form(table: CheckedTable, raw: RawTable) -> CheckedTable:
    table, layout = _layout_of_columns(table, raw)
    table, cell_layout, is_shared_cell = _layout_of_cells(table, raw, layout)
    piece = np.zeros(len(raw.cells), dtype=int)
    if cell_layout != PLAIN:
        raw, piece = _with_cells_split(table, raw, is_shared_cell)
    table = table.with_rows(pd.DataFrame({"row": raw.cells.index}))

    sets = column_sets(table, by_height=layout == HEIGHTS, by_date=layout == DATES)
    table = _stacked(table, raw, sets, layout)
    if STEMS in (layout, cell_layout):
        table = _with_stem_numbers(table, piece, len(sets) if layout == STEMS else 1)
    if READINGS in (layout, cell_layout):
        table = _averaged(table)
    if layout == HEIGHTS:
        table = _with_heights_from_headers(table)
    if table.has("log_length"):
        table = _with_mid_heights(table)
    if layout == DATES:
        return _with_times_from_headers(table)
    return table.with_rows(table.rows.drop(columns="set"))


def _layout_of_columns(table: CheckedTable, raw: RawTable) -> tuple[CheckedTable, str]:
    if len(table.headers_of("section_diameter")) > 1:
        return table, HEIGHTS
    leader, columns = leading_columns(table)
    if len(columns) < 2:
        return table, PLAIN
    if leader != "dbh":
        return table, DATES
    possible = _possible_layouts(table, raw)
    if table.answers.dbh_columns in table.schema.dbh_columns:
        return table, str(table.answers.dbh_columns)
    if possible == [DATES]:
        return table, DATES
    is_mostly_blank = is_missing(raw.cells[columns[-1].header]).mean() > 0.5
    likeliest = STEMS if is_mostly_blank and STEMS in possible else READINGS
    if not are_ordinals(header_numbers(columns, leader)) and DATES in possible:
        likeliest = DATES
    choices = [*Choice.each("dbh_columns", possible)]
    if len(possible) == 1:
        choices.append(Choice("dbh", (str(columns[0]),)))
    headers = tuple(column.header for column in columns)
    suggested = Choice("dbh_columns", (likeliest,))
    return table.ask(Text.several_dbhs, "dbh_columns", choices, suggested=suggested, headers=headers), likeliest


def _possible_layouts(table: CheckedTable, raw: RawTable) -> list[str]:
    """What several DBH columns can be, once the rest of the sheet has ruled out what it can."""
    possible = list(table.schema.dbh_columns)
    if DATES not in possible:
        return possible
    headers = [numbered(column.header) for column in leading_columns(table)[1]]
    has_years = all(parts and (parts.is_year or parts.unit in MONTHS_PER) for parts in headers)
    has_several_times = table.has("date_end") or any(len(table.headers_of(name)) > 1 for name in ("date", "age"))
    is_named_end = table.has("dbh_end") and not headers[-1]
    needs_two_dates = "interval" in table.schema and not _trees_recur(table, raw)
    return [DATES] if has_years or has_several_times or is_named_end or needs_two_dates else possible


def _trees_recur(table: CheckedTable, raw: RawTable) -> bool:
    """Whether the sheet has a row for each tree and date."""
    times = table.headers_of("date") or table.headers_of("age")
    if not (times and table.has("tree")):
        return False
    labels = [header for name in ("site", "stratum", "stand", "plot", "tree") for header in table.headers_of(name)]
    trees = raw.cells[list(dict.fromkeys([*labels, *times]))].drop_duplicates()
    return bool(trees.duplicated(labels, keep=False).mean() > 0.5)


def _layout_of_cells(table: CheckedTable, raw: RawTable, layout: str) -> tuple[CheckedTable, str, np.ndarray]:
    """What cells such as 20.3+18.3 hold, and the rows that have one. A plus sign adds stems; a slash may do either."""
    headers = [*table.headers_of("dbh"), *table.headers_of("dbh_end")]
    headers = [header for header in headers if raw.numbers(header).unreadable.any()]

    def rows_with(form: str) -> np.ndarray:
        return raw.cells[headers].apply(lambda cells: cells.str.fullmatch(form)).any(axis=1).to_numpy()

    several = rows_with(SEVERAL_NUMBERS) if headers else np.zeros(len(raw.cells), dtype=bool)
    if not several.any() or STEMS not in table.schema.dbh_columns:
        return table, PLAIN, several
    sums = rows_with(SUM_OF_STEMS)
    if layout != PLAIN or (several == sums).all():
        return table, STEMS if sums.any() and layout != READINGS else PLAIN, sums
    if table.answers.dbh_columns in (STEMS, READINGS):
        return table, str(table.answers.dbh_columns), several
    choices = Choice.each("dbh_columns", [STEMS, READINGS])
    example = raw.cells[headers[0]][several & ~sums].iloc[0]
    return table.ask(Text.several_dbhs_in_a_cell, "dbh_columns", choices, several, cell=example), STEMS, several


def _with_cells_split(table: CheckedTable, raw: RawTable, is_shared: np.ndarray) -> tuple[RawTable, np.ndarray]:
    """A row for each number in those cells, and which of them it is. A single height serves all the row's stems."""
    diameters = [*table.headers_of("dbh"), *table.headers_of("dbh_end")]
    pieces = {
        header: raw.cells[header][is_shared].str.split(r" *[+/;&x] *", regex=True)
        for header in (*diameters, *table.headers_of("height"))
    }
    counts = np.ones(len(raw.cells), dtype=int)
    counts[is_shared] = np.max([pieces[header].str.len() for header in diameters], axis=0)
    line = np.repeat(np.arange(len(counts)), counts)
    piece = np.arange(len(line)) - np.repeat(counts.cumsum() - counts, counts)
    split = raw.take(line)
    cells = split.cells.copy()
    for header, numbers in pieces.items():
        further = [""] if header in diameters else None
        padded = [(own + (further or own[:1]) * n)[:n] for own, n in zip(numbers, counts[is_shared], strict=True)]
        cells.loc[is_shared[line], header] = np.concatenate(padded)
    is_number = None if split.is_number is None else split.is_number & (cells != "").to_numpy()
    return replace(split, cells=cells, is_number=is_number), piece


def _stacked(table: CheckedTable, raw: RawTable, sets: list[Columns], layout: str) -> CheckedTable:
    """The sets one below the other, without their bad cells. An empty set is no measurement."""
    converter = Converter(table, raw)
    place = {"row": raw.cells.index, "line": np.arange(len(raw.cells))}
    parts = [converter.rows(columns).assign(**place, set=number) for number, columns in enumerate(sets)]
    table = converter.table

    leader = "section_diameter" if layout == HEIGHTS else leading_columns(table)[0]
    blank_tells = layout == DATES and table.schema.row_is == "tree"  # the tree was not there, or not found
    if len(sets) > 1 and not blank_tells:
        is_filled = np.array([_holds_a_size(raw, columns[leader][0].header) for columns in sets])
        is_filled[0] |= ~is_filled.any(axis=0)
        parts = [part[filled] for part, filled in zip(parts, is_filled, strict=True)]
    rows = pd.concat(parts, ignore_index=True)
    if len(sets) > 1:
        rows = rows.fillna(dict.fromkeys(rows.select_dtypes("str"), ""))

    table = table.with_rows(rows.assign(faulty=False))
    for fault in sorted(converter.faults, key=lambda fault: table.schema.field(fault.role_name).forgiving):
        in_sets = [number for number, columns in enumerate(sets) if fault.column in columns.get(fault.role_name, ())]
        is_bad = table.rows["line"].isin(fault.positions) & table.rows["set"].isin(in_sets)
        table = table.reject(fault.role_name, is_bad, fault.wording, **fault.values)
    return replace(table, derived=frozenset(name for columns in sets for name in columns))


def _holds_a_size(raw: RawTable, header: str) -> np.ndarray:
    """Sheets pad the stems and sections that a tree lacks with blanks or zeros."""
    parsed = raw.numbers(header)
    return parsed.unreadable | (np.nan_to_num(parsed.values) != 0)


def _with_stem_numbers(table: CheckedTable, piece: np.ndarray, columns: int) -> CheckedTable:
    rows = table.rows
    number = piece[rows["line"]] + 1
    if columns > 1:
        number = number + rows["set"] * (piece.max() + 1)
    is_further = number > 1
    stem = pd.Series(number, rows.index).astype(str)
    if table.has("stem"):
        stem = join_labels([rows["stem"], stem])
    table = _with_a_tree_to_a_row(table)
    return table.derive("stem", stem).assign(is_further_stem=is_further).note(Text.stems_split, is_further)


def _with_a_tree_to_a_row(table: CheckedTable) -> CheckedTable:
    """Where one row holds a whole tree, its number in the file can name it."""
    return table if table.has("tree") else table.derive("tree", table.rows["row"].astype(str))


def _averaged(table: CheckedTable) -> CheckedTable:
    rows = table.rows
    in_sets = [field.role for field in table.schema.fields if field.in_sets and field.role.units]
    means = rows.filter([role.column for role in in_sets]).groupby(rows["row"]).transform("mean")
    return table.with_rows(rows.assign(**means).drop_duplicates("row")).note(Text.readings_averaged)


def _with_heights_from_headers(table: CheckedTable) -> CheckedTable:
    """In the unit after the number, or in % of the total height, or else in feet where that height is."""
    headers = table.headers_of("section_diameter")
    parts = [numbered(header, DBH.units) for header in headers]
    if unnumbered := tuple(header for header, one in zip(headers, parts, strict=True) if not one):
        raise table.refusal(Text.no_height_in_header, headers=unnumbered)
    in_feet = table.has("height") and table.columns["height"][0].unit == "ft"
    numbers = np.array([one.number for one in parts if one])
    metres_per_unit = np.array([LENGTH.get(one.unit or ("ft" if in_feet else "m"), 1) for one in parts if one])
    number = table.rows["set"]
    height_m = pd.Series((numbers * metres_per_unit)[number])
    if table.has("height"):
        is_share = np.array(["%" in header for header in headers])[number]
        height_m = height_m.mask(is_share, numbers[number] / 100 * table.rows["height_m"])
    return _with_a_tree_to_a_row(table).derive("section_height", height_m).note(Text.heights_from_headers)


def _with_mid_heights(table: CheckedTable) -> CheckedTable:
    """Huber's logs lie end to end from the butt up: in the file's order, unless that does not taper."""
    if table.has("section_height"):
        return table
    labels = list(table.rows.filter(["site", "stratum", "stand", "plot", "tree"]))
    steps_cm = table.rows.groupby(labels)["section_diameter_cm"].diff().dropna()
    tapers = (steps_cm <= 0).mean() > 0.75
    logs = table.rows if tapers else table.rows.sort_values("section_diameter_cm", ascending=False, kind="stable")
    mid_height_m = logs.groupby(labels)["log_length_m"].cumsum() - logs["log_length_m"] / 2
    return table.derive("section_height", mid_height_m)


def _with_times_from_headers(table: CheckedTable) -> CheckedTable:
    """A year or an age in the headers gives each set its time. `set_number` is the header's number in any case."""
    leader, columns = leading_columns(table)
    numbers = header_numbers(columns, leader)
    table = table.assign(set_number=np.array(numbers)[table.rows["set"]])
    has_times = table.has("date_end") or any(len(table.headers_of(name)) > 1 for name in ("date", "age"))
    first = numbered(columns[0].header, ROLES[leader].units)
    if has_times or not first or (are_ordinals(numbers) and first.unit not in MONTHS_PER):
        return table
    if first.is_year:
        return table.derive("date", table.rows["set_number"])

    unit = first.unit if first.unit in MONTHS_PER else table.answers.header_ages
    has_interval = table.has("interval") or table.answers.interval_years is not None
    if unit is None and ("header_ages" not in table.schema.answers or has_interval):
        return table
    if unit is None:
        choices = Choice.each("header_ages", MONTHS_PER)
        table = table.ask(Text.ages_in_headers, "header_ages", choices, headers=table.headers_of(leader))
    age_months = table.rows["set_number"] * MONTHS_PER[unit or "months"]
    return table.derive("age", age_months)
