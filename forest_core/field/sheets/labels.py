"""Labels that a crew wrote once, and then left blank or marked with a ditto."""

import numpy as np
import pandas as pd

from forest_core.field.wording import Text
from forest_core.findings import Choice
from forest_core.tables.checked import CheckedTable
from forest_core.tables.raw import RawTable

DITTO_MARKS = ['"', "''", "〃", "”", "“", "„", "idem", "Idem", "IDEM", "ditto", "Ditto"]
GROUPING_LABELS = ("site", "stratum", "stand", "block", "provenance", "family", "clone", "plot", "tree")
WRITTEN_WITH_THE_PLOT = ("date", "age", "planting_date", "plot_area", "area", "basal_area_factor")
MOSTLY = 0.5


def with_labels_filled_down(table: CheckedTable, raw: RawTable) -> tuple[CheckedTable, RawTable]:
    """A ditto mark has one meaning. A blank label has two, so it repeats the one above only if the user says so."""
    for header in dict.fromkeys(column.header for mapped in table.columns.values() for column in mapped):
        if (is_ditto := raw.cells[header].isin(DITTO_MARKS).to_numpy()).any():
            raw = raw.copied_from(header, _positions_above(is_ditto))
            table = table.note(Text.ditto_marks, is_ditto, header=header)

    labels = [(name, header) for name in GROUPING_LABELS for header in table.headers_of(name)]
    blanks = {header: (raw.cells[header] == "").to_numpy() for _, header in labels}
    if table.answers.fill_down is None:
        needed = [header for name, header in labels if name == "plot" or not table.schema.field(name).blank_allowed]
        headers = tuple(header for header in needed if blanks[header].mean() >= MOSTLY and not blanks[header][0])
        if not headers:
            return table, raw
        choices = Choice.each("fill_down", ["true", "false"])
        table = table.ask(Text.blank_labels, "fill_down", choices, blanks[headers[0]], choices[0], headers=headers)
    elif not table.answers.fill_down:
        return table, raw

    for header, is_blank in blanks.items():
        raw = raw.copied_from(header, _positions_above(is_blank))
        table = table.note(Text.filled_down, is_blank, header=header)
    plots = raw.cells[[header for name, header in labels if name != "tree"]]
    opens_plot = (plots != plots.shift()).any(axis=1).to_numpy()
    for header in (header for name in WRITTEN_WITH_THE_PLOT for header in table.headers_of(name)):
        is_blank = (raw.cells[header] == "").to_numpy() & ~opens_plot
        raw = raw.copied_from(header, _positions_above(is_blank))
        table = table.note(Text.filled_down, is_blank, header=header)
    return table, raw


def _positions_above(repeats: np.ndarray) -> np.ndarray:
    """For each row its own position, or that of the nearest row above which does not repeat."""
    positions = pd.Series(np.arange(len(repeats))).mask(repeats)
    return positions.ffill().fillna(0).to_numpy(int)
