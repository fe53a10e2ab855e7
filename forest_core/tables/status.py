"""What status codes mean is never guessed: D is dominant in one file and dead in the next."""

from collections.abc import Sequence

import pandas as pd

from forest_core.errors import InputError
from forest_core.tables.checked import CheckedTable

STATUS_ROLES = ("status", "status_start")
NO_CODES = "none"


def status_codes(table: CheckedTable) -> list[str]:
    return sorted({code for name in STATUS_ROLES if table.has(name) for code in table.rows[name].unique()} - {""})


def require_meaning(table: CheckedTable, **codes_by_setting: Sequence[str] | None) -> CheckedTable:
    """Asks for `dead_codes` when the file has status codes. Other settings, such as `removed_codes`, are optional."""
    present = status_codes(table)
    listed = ", ".join(f"“{code}”" for code in present[:30])
    dead = {code.lower() for code in codes_by_setting["dead_codes"] or ()}
    # Codes that were meant for another file are no answer.
    is_foreign = len(present) > 1 and dead and dead.isdisjoint([NO_CODES, *(code.lower() for code in present)])
    if present and (codes_by_setting["dead_codes"] is None or is_foreign):
        others = "".join(f" Set `{name}` too if it applies." for name in codes_by_setting if name != "dead_codes")
        column = table.describe(next(name for name in STATUS_ROLES if table.has(name)))
        raise InputError(
            f"{column} has the codes {listed}. Set `dead_codes` to those of dead or missing trees, "
            f"or to “{NO_CODES}”.{others}"
        )
    meant = [code.lower() for codes in codes_by_setting.values() for code in set(codes or ()) if code != NO_CODES]
    if len(set(meant)) < len(meant):
        raise InputError(f"A status code has two meanings. Give each to one of: {', '.join(codes_by_setting)}.")
    absent = sorted(set(meant) - {code.lower() for code in present})
    if present and absent:
        return table.warn(f"No row has the status code {', '.join(absent)}. The file's codes are {listed}.")
    if absent:
        return table.warn(f"The status codes {', '.join(absent)} were not used, because no column is `status`.")
    return table


def has_code(rows: pd.DataFrame, codes: Sequence[str] | None, column: str = "status") -> pd.Series:
    if column not in rows:
        return pd.Series(False, index=rows.index)
    return rows[column].str.lower().isin([code.lower() for code in codes or ()])
