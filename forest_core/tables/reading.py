"""A path, bytes or a DataFrame as a raw table."""

import hashlib
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias

import pandas as pd
import pyarrow as pa

from forest_core.errors import InputError
from forest_core.tables.limits import MAX_FILE_MB, MEGABYTE
from forest_core.tables.options import FileOptions
from forest_core.tables.raw import RawTable, table_from_grid
from forest_core.tables.text_files import read_text_grid
from forest_core.tables.workbooks import is_workbook, read_sheet_grids

Source: TypeAlias = str | Path | bytes | pd.DataFrame


class SheetError(InputError):
    def __init__(self, problem: str, sheets: tuple[str, ...]) -> None:
        super().__init__(problem + (f" Set `sheet` to one of: {', '.join(sheets)}." if len(sheets) > 1 else ""))
        self.sheets = sheets


def read_table(
    source: Source, options: FileOptions | None = None, suitability: Callable[[RawTable], int] = lambda table: 0
) -> RawTable:
    """`suitability` scores a workbook's sheets; the user is asked unless one of them scores highest."""
    options = options or FileOptions()
    if isinstance(source, pd.DataFrame):
        return _from_frame(source, options)
    content = source if isinstance(source, bytes) else read_file(Path(source))
    if len(content) > MAX_FILE_MB * MEGABYTE:
        raise InputError(f"The file is larger than {MAX_FILE_MB} MB. Split it, or delete unused columns.")
    digest = hashlib.sha256(content).hexdigest()
    if is_workbook(content):
        return _from_workbook(read_sheet_grids(content), digest, options, suitability)
    grid, separator, line_widths = read_text_grid(content, options.encoding)
    return table_from_grid(grid, digest, options, separator != ";", line_widths)


def read_file(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(MAX_FILE_MB * MEGABYTE + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the name and the folder.") from None


def _from_frame(frame: pd.DataFrame, options: FileOptions) -> RawTable:
    def as_text(values: pd.Series) -> pd.Series:
        # Arrow writes 41.0 as 41, so a label that pandas made a float is whole again.
        text = pa.array(values).cast(pa.string()) if values.dtype.kind == "f" else values.astype(str).array
        return pd.concat([pd.Series([str(values.name)], dtype=str), pd.Series(text, dtype=str)], ignore_index=True)

    grid = pd.DataFrame(dict(enumerate(as_text(values) for _, values in frame.items())))
    digest = hashlib.sha256(pd.util.hash_pandas_object(grid).to_numpy().tobytes() if grid.size else b"").hexdigest()
    return table_from_grid(grid, digest, options, point_is_usual=True)


def _from_workbook(
    grids: dict[str, pd.DataFrame], digest: str, options: FileOptions, suitability: Callable[[RawTable], int]
) -> RawTable:
    sheets = tuple(grids)
    if options.sheet and options.sheet not in sheets:
        raise SheetError(f"There is no sheet “{options.sheet}”.", sheets)
    tables = {}
    for name in [options.sheet] if options.sheet else sheets:
        try:
            tables[name] = table_from_grid(grids[name], digest, options, point_is_usual=True)
        except InputError as error:  # a cover sheet or an empty one
            if options.sheet or len(sheets) == 1:
                raise SheetError(str(error), sheets) from None
    scores = {name: suitability(table) for name, table in tables.items()}
    best = [name for name, score in scores.items() if score == max(scores.values())]
    if len(best) != 1:
        raise SheetError("It is not clear which sheet holds the data.", sheets)
    table = tables[best[0]]
    which = [f"The data was read from sheet “{best[0]}”."] if len(sheets) > 1 else []
    return replace(table, notes=(*which, *table.notes), sheets=sheets)
