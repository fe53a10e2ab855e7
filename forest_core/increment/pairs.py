"""What both forms of file are turned into: a tree at the start of a period, beside the same tree at its end."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from forest_core.increment.settings import IncrementSettings
from forest_core.tables.checked import CheckedTable
from forest_core.tables.status import has_code

ALIVE, DEAD, REMOVED, ABSENT = "alive", "dead", "removed", "absent"
DEAD_AT_START = "the tree was dead or gone at the start"
MIN_SURVIVORS = 10
NO_ROW = 0  # of a tree that was overlooked at a visit


class Paired(NamedTuple):
    table: CheckedTable
    pairs: pd.DataFrame  # the start's columns, with `dbh_end_cm`, `interval_years` and `end`, the state at the end
    standing: pd.DataFrame  # the living trees at each plot's last visit


def state_of(rows: pd.DataFrame, dbh_cm: pd.Series, settings: IncrementSettings) -> pd.Series:
    """A living status or a faulty cell shows that the crew found the tree, even with no DBH."""
    found = dbh_cm.notna() | rows["faulty"] | (rows.get("status", "") != "")
    coded = [has_code(rows, settings.dead_codes), has_code(rows, settings.removed_codes)]
    return pd.Series(np.select([*coded, found], [DEAD, REMOVED, ALIVE], ABSENT), index=rows.index)
