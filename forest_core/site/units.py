"""What gets a class: each plot or stand, as it stood at its last measurement."""

import pandas as pd

from forest_core.field.areas import plot_weights
from forest_core.field.height_age import AGE, last_of_each_plot
from forest_core.field.keys import label_columns, with_carried
from forest_core.site.schema import STAND_VARIABLES
from forest_core.tables.checked import CheckedTable


def unit_level(table: CheckedTable, wanted: str | None) -> str:
    """The wanted level if the file has it, else its finest."""
    return wanted if wanted and table.has(wanted) else "plot" if table.has("plot") else "stand"


def one_row_per_unit(table: CheckedTable, level: str) -> pd.DataFrame:
    """Indexed by `unit_number`. A stand is the mean of the plots of its latest visit."""
    plots = last_of_each_plot(table.rows)
    values = [AGE, *(role.column for role in STAND_VARIABLES if table.has(role.name)), *table.parts("input")]
    areas = plots.groupby("unit_number")["share_ha"].sum(min_count=1) if table.has("area") else None
    if level == "plot" or not table.has("plot"):
        units = plots.set_index("unit_number").filter(["row", *label_columns(plots), *values]).sort_index()
    else:
        units = _stand_means(plots[plots["is_last_visit"]], values)
    return with_carried(units if areas is None else units.assign(area_ha=areas), table, "unit_number")


def _stand_means(plots: pd.DataFrame, values: list[str]) -> pd.DataFrame:
    stand, weights = plots["unit_number"], plot_weights(plots)
    stands = plots.groupby(stand)[label_columns(plots, "stand")].first().assign(plots=stand.value_counts())
    for name in values:
        column = plots[name]
        if pd.api.types.is_numeric_dtype(column):
            stands[name] = (column * weights).groupby(stand).sum() / (column.notna() * weights).groupby(stand).sum()
        else:
            counts = plots[column != ""].groupby(["unit_number", name]).size().sort_values(kind="stable")
            commonest = counts.index.to_frame(index=False).groupby("unit_number")[name].last()
            stands[name] = commonest.reindex(stands.index, fill_value="")
    return stands
