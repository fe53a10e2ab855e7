"""What status codes mean is never guessed: D is dominant in one file and dead in the next."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from forest_core.field.wording import Text
from forest_core.findings import Choice
from forest_core.tables.answers import CODE_SETTINGS, NO_CODES
from forest_core.tables.checked import CheckedTable

ALIVE, DEAD, REMOVED, ABSENT = "alive", "dead", "removed", "absent"
MIN_TREES_APART = 3
PLAINLY = 0.8


def with_states(table: CheckedTable) -> CheckedTable:
    """Adds each row's `state`. A living status or a faulty cell shows that the tree was found, even with no DBH."""
    if table.has("status"):
        table = replace(table, codes=tuple(sorted(set(table.rows["status"].unique()) - {""})))
    table = _ask_for_meanings(table)
    rows = table.rows
    is_found = rows.filter(["dbh_cm"]).notna().any(axis=1) | rows["faulty"] | (rows.get("status", "") != "")
    is_coded = [has_code(table, "dead_codes"), has_code(table, "removed_codes")]
    state = np.select([*is_coded, is_found], [1, 2, 0], 3)
    return table.assign(state=pd.Categorical.from_codes(state, [ALIVE, DEAD, REMOVED, ABSENT]))


def has_code(table: CheckedTable, setting: str) -> pd.Series:
    """Whether each row's status is among the codes of that setting."""
    named = _named(table, [setting])
    codes = [code for code in table.codes if code.lower() in named]
    return table.rows["status"].isin(codes) if codes else pd.Series(False, table.rows.index)


def ask_about_codes_apart(
    table: CheckedTable, wording: Text, setting: str, stands_apart: pd.Series, among: pd.Series
) -> CheckedTable:
    """Asks about each code with no given meaning whose trees plainly differ from the others `among` these rows."""
    is_declined = NO_CODES in _named(table, [setting]) and setting != "dead_codes"
    if not table.codes or is_declined or any(table.is_asking(name) for name in CODE_SETTINGS):
        return table
    by_code = stands_apart[among].groupby(table.rows["status"][among]).agg(["mean", "size"])
    apart = by_code.index[(by_code["mean"] >= PLAINLY) & (by_code["size"] >= MIN_TREES_APART)]
    codes = tuple(code for code in _unnamed(table) if code in apart and code not in (table.known_codes or ()))
    if not codes or len(apart) == len(by_code):
        return table
    return _ask_about(table, wording, setting, codes)


def _named(table: CheckedTable, settings: Iterable[str]) -> set[str]:
    """In lower case. The word “dead” needs no setting to say what it means."""
    answers = table.answers
    if answers.dead_codes is None:
        answers = answers.model_copy(update={"dead_codes": (DEAD,)})
    return {code.lower() for name in settings for code in getattr(answers, name) or ()}


def _unnamed(table: CheckedTable) -> tuple[str, ...]:
    named = _named(table, CODE_SETTINGS)
    return tuple(code for code in table.codes if code.lower() not in named)


def _ask_for_meanings(table: CheckedTable) -> CheckedTable:
    answers = table.answers
    given = [code for name in CODE_SETTINGS for code in {one.lower() for one in getattr(answers, name) or ()}]
    given = [code for code in given if code != NO_CODES]
    if twice := tuple(sorted({code for code in given if given.count(code) > 1})):
        raise table.refusal(Text.code_with_two_meanings, codes=twice)

    unnamed = _unnamed(table)
    is_closed_list = table.known_codes is not None or answers.sound_codes is not None
    if is_closed_list:
        known = {code.lower() for code in table.known_codes or ()}
        new = tuple(code for code in unnamed if code.lower() not in known)
        return _ask_about(table, Text.new_codes, "dead_codes", new) if new else table

    present = {code.lower() for code in table.codes}
    dead = _named(table, ["dead_codes"])
    is_for_another_file = len(present) > 1 and bool(dead) and dead.isdisjoint([NO_CODES, *present])
    if unnamed and (answers.dead_codes is None or is_for_another_file):
        choices = Choice.each("dead_codes", [*table.codes, NO_CODES])
        return table.ask(Text.which_codes, "dead_codes", choices, codes=table.codes)
    absent = tuple(sorted(set(given) - present))
    if absent and "status" in table.schema:
        return table.warn(Text.absent_codes if present else Text.codes_without_a_column, codes=absent)
    return table


def _ask_about(table: CheckedTable, wording: Text, setting: str, codes: tuple[str, ...]) -> CheckedTable:
    def added_to(name: str, more: tuple[str, ...]) -> Choice:
        return Choice(name, (*(code for code in getattr(table.answers, name) or () if code != NO_CODES), *more))

    choices = [added_to(setting, codes), added_to("sound_codes", _unnamed(table))]
    return table.ask(wording, setting, choices, table.rows["status"].isin(codes), codes=codes)
