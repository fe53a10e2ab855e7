"""A second table that lists every plot or stand. Its columns join the trees, and its empty plots become rows."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from forest_core.field.wording import Text
from forest_core.findings import Finding, refusal
from forest_core.tables import roles
from forest_core.tables.dates import parse_dates
from forest_core.tables.guessing import map_columns
from forest_core.tables.headers import folded, readings
from forest_core.tables.matching import find_header, in_spelling_of, label_kind
from forest_core.tables.raw import LABEL_NAMES, RawTable
from forest_core.tables.schema import Field, Schema

PLACES = ("site", "stratum", "stand", "plot")
TIMES = ("date", "age")
KEYS = Schema(tuple(Field(roles.ROLES[name]) for name in (*PLACES, *TIMES, "dbh")))


def with_plot_list(trees: RawTable, listed: RawTable) -> RawTable:
    """The trees keep their row numbers, and the rows that are added follow them."""
    keys = _shared_keys(trees, listed)
    place = _places_in_the_list(trees, listed, keys)
    as_in_trees = {header: find_header(header, trees) or header for header in listed.headers}
    as_in_trees |= {header: own for own, header in keys.values()}
    numbers = {header: _plain_numbers(listed, header) for header in listed.headers if _holds_fractions(listed, header)}
    cells = listed.cells.assign(**numbers).rename(columns=as_in_trees)

    empty = cells[~np.isin(np.arange(len(cells)), place)]
    empty = empty.set_axis(trees.cells.index.max() + 1 + np.arange(len(empty)))
    empty = empty.assign(**{own: in_spelling_of(trees.cells[own], empty[own]) for own, _ in _places(keys)})
    further = cells.drop(columns=trees.headers, errors="ignore").iloc[place].set_axis(trees.cells.index)
    together = pd.concat([trees.cells.join(further), empty]).fillna("")

    is_number = pd.DataFrame(index=together.index) if trees.is_number is None else trees.is_number
    is_number = is_number.reindex(index=together.index, columns=together.columns, fill_value=False)
    for header in (as_in_trees[header] for header in numbers):
        is_from_the_list = together.index.isin(empty.index) | (header in further)
        is_number[header] |= is_from_the_list & (together[header] != "")

    findings = [Finding(Text.list_joined, {"headers": tuple(own for own, _ in keys.values())})]
    if len(empty):
        findings.append(Finding(Text.only_in_the_list, {"count": len(empty), "first": empty.index[0]}))
    units_row = listed.units_row | trees.units_row
    return replace(
        trees, cells=together, is_number=is_number, units_row=units_row, findings=(*trees.findings, *findings)
    )


def _holds_fractions(table: RawTable, header: str) -> bool:
    is_a_measure = LABEL_NAMES.isdisjoint(readings(header)) and not table.numbers(header).unreadable.any()
    return is_a_measure and bool(table.cells[header].str.contains("[.,]").any())


def _plain_numbers(table: RawTable, header: str) -> pd.Series:
    """The list may have another decimal mark than the trees."""
    if (parsed := table.numbers(header)).question:
        raise refusal(Text.unclear_number_in_list, header=header)
    return pd.Series(parsed.values, table.cells.index).astype(str).fillna("")


def _shared_keys(trees: RawTable, listed: RawTable) -> dict[str, tuple[str, str]]:
    """Role -> its header among the trees and in the list, for each label or time that both have."""
    of_trees, of_list = map_columns(KEYS, trees), map_columns(KEYS, listed)
    shared = [name for name in (*PLACES, *TIMES) if name in of_trees and name in of_list]
    if "date" in shared and "age" in shared:
        shared.remove("age")
    if set(PLACES).isdisjoint(shared):
        raise refusal(Text.no_shared_labels)
    keys = {name: (of_trees[name][0].header, of_list[name][0].header) for name in shared}
    keys = _of_one_kind(trees, listed, ("region", "project")) | keys  # stand numbers restart on each farm
    if listed.cells.duplicated([header for _, header in keys.values()]).any():
        keys |= _of_one_kind(trees, listed, ("clone", "species"))
    return keys


def _of_one_kind(trees: RawTable, listed: RawTable, kinds: tuple[str, ...]) -> dict[str, tuple[str, str]]:
    """Each column of the list that names such a label, with its match: the same header, or else the same kind."""
    of_kind = {label_kind(header): header for header in trees.headers if not trees.is_empty(header)}
    headers = [header for header in listed.headers if label_kind(header) in of_kind.keys() & kinds]
    pairs = {find_header(header, trees): header for header in headers}
    matched = {label_kind(own) for own in pairs if own}
    pairs |= {of_kind[label_kind(header)]: header for header in headers if label_kind(header) not in matched}
    return {f"stratum:{own}": (own, header) for own, header in pairs.items() if own and not listed.is_empty(header)}


def _places(keys: dict[str, tuple[str, str]]) -> list[tuple[str, str]]:
    return [headers for name, headers in keys.items() if name not in TIMES]


def _places_in_the_list(trees: RawTable, listed: RawTable, keys: dict[str, tuple[str, str]]) -> np.ndarray:
    own_headers, listed_headers = zip(*keys.values(), strict=True)
    of_list = _labels(listed, keys, listed_headers)
    if of_list.has_duplicates:
        raise refusal(Text.listed_twice, listed.cells.index[of_list.duplicated(keep=False)], headers=listed_headers)
    place = of_list.get_indexer(_labels(trees, keys, own_headers))
    if (place < 0).any():
        first = " / ".join(trees.cells[list(own_headers)][place < 0].iloc[0])
        raise refusal(Text.not_listed, trees.cells.index[place < 0], headers=own_headers, first=first)
    return place


def _labels(table: RawTable, role_names: Iterable[str], headers: Iterable[str]) -> pd.MultiIndex:
    """In a spelling that two files share: 007 is 7, and a date is its day."""

    def spelt(role_name: str, header: str) -> pd.Series:
        cells = table.cells[header]
        if role_name not in TIMES:
            return cells.map({label: folded(label) for label in cells.unique()})
        parsed = parse_dates(cells, table.options.date_order) if role_name == "date" else table.numbers(header)
        return pd.Series(np.nan_to_num(parsed.values).round(4))

    return pd.MultiIndex.from_arrays(list(map(spelt, role_names, headers)))
