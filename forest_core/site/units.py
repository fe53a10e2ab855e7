"""What gets a class: each plot or stand, as it stood at its last measurement."""

import pandas as pd

from forest_core.site.curves.models import AGE
from forest_core.site.schema import STAND_VARIABLES
from forest_core.tables.checked import CheckedTable

LABELS = ["site", "stratum", "stand", "plot"]
SAME_VISIT_MONTHS = 6


def unit_level(table: CheckedTable, wanted: str | None) -> str:
    """The wanted level if the file has it, else its finest."""
    return wanted if wanted and table.has(wanted) else "plot" if table.has("plot") else "stand"


def last_of_each_plot(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.drop_duplicates("plot_number", keep="last")


def plot_weights(plots: pd.DataFrame) -> pd.Series:
    """Plots count by their size, if that is known for them all."""
    sizes = plots.get("plot_area_m2")
    return sizes if sizes is not None and sizes.notna().all() else pd.Series(1.0, plots.index)


def left_behind(rows: pd.DataFrame) -> pd.DataFrame:
    """The last rows of plots that were not measured on their stand's latest visit."""
    plots = last_of_each_plot(rows)
    return plots[plots.groupby("unit_number")[AGE].transform("max") - plots[AGE] > SAME_VISIT_MONTHS]


def one_row_per_unit(table: CheckedTable, level: str) -> pd.DataFrame:
    """Indexed by `unit_number`. A stand is the mean of the plots of its latest visit."""
    plots = last_of_each_plot(table.rows)
    values = [AGE, *(role.column for role in STAND_VARIABLES if table.has(role.name)), *table.parts("input")]
    areas = plots.groupby("unit_number")["share_ha"].sum(min_count=1) if table.has("area") else None
    if level == "plot" or not table.has("plot"):
        units = plots.set_index("unit_number").filter(["row", *LABELS, *values]).sort_index()
    else:
        units = _stand_means(plots.drop(left_behind(plots).index), values)
    return units if areas is None else units.assign(area_ha=areas)


def _stand_means(plots: pd.DataFrame, values: list[str]) -> pd.DataFrame:
    stand, weights = plots["unit_number"], plot_weights(plots)
    stands = plots.groupby(stand)[list(plots.filter(LABELS[:-1]))].first().assign(plots=stand.value_counts())
    for name in values:
        column = plots[name]
        if pd.api.types.is_numeric_dtype(column):
            stands[name] = (column * weights).groupby(stand).sum() / (column.notna() * weights).groupby(stand).sum()
        else:
            counts = plots[column != ""].groupby(["unit_number", name]).size().sort_values(kind="stable")
            commonest = counts.index.to_frame(index=False).groupby("unit_number")[name].last()
            stands[name] = commonest.reindex(stands.index, fill_value="")
    return stands
