"""Whether ages with no stated unit can be taken as months. Eucalypts at 60 months are as tall as spruce at 60 years."""

import pandas as pd

from forest_core.tables.raw import RawTable
from forest_core.tables.schema import Columns

YEARLY_STEP_MONTHS = (10.5, 14)


def may_be_years(table: RawTable, columns: Columns) -> bool:
    """Months show in visits about 12 apart, or else in ages that have decimals or are whole half-years."""
    ages = pd.Series(table.numbers(columns["age"][0].header).values, table.cells.index).dropna().sort_values()
    if "plot" in columns or "stand" in columns:
        labels = [column.header for role in ("site", "stratum", "stand", "plot") for column in columns.get(role, ())]
        steps = ages.groupby([table.cells[header] for header in labels]).diff()
        if len(steps := steps[steps > 0]) and YEARLY_STEP_MONTHS[0] <= steps.median() <= YEARLY_STEP_MONTHS[1]:
            return False
        if len(steps) and steps.round(1).isin([5, 10]).mean() > 0.5:
            return True
    return bool((ages % 0.5 == 0).mean() > 0.5 and (ages % 6 == 0).mean() < 0.9)
