"""A path, bytes or a DataFrame as a raw table."""

import hashlib
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias

import pandas as pd
import pyarrow as pa

from forest_core.errors import InputError
from forest_core.findings import Choice, Finding, OpenQuestionsError, Question, refusal
from forest_core.tables.answers import FileOptions
from forest_core.tables.limits import MAX_FILE_MB, MEGABYTE
from forest_core.tables.raw import Grid, RawTable, table_from_grid
from forest_core.tables.text_files import read_text_grid
from forest_core.tables.wording import Text
from forest_core.tables.workbooks import Sheet, is_workbook, read_sheets

Source: TypeAlias = str | Path | bytes | pd.DataFrame


def read_table(
    source: Source, options: FileOptions | None = None, suitability: Callable[[RawTable], int] = lambda table: 0
) -> RawTable:
    """`suitability` scores a workbook's sheets; the user is asked unless one of them scores highest."""
    options = options or FileOptions()
    if isinstance(source, pd.DataFrame):
        return _from_frame(source, options)
    content = source if isinstance(source, bytes) else read_file(Path(source))
    if len(content) > MAX_FILE_MB * MEGABYTE:
        raise refusal(Text.file_too_large, limit_mb=MAX_FILE_MB)
    digest = hashlib.sha256(content).hexdigest()
    if is_workbook(content):
        return _from_workbook(read_sheets(content), digest, options, suitability)
    return table_from_grid(read_text_grid(content, options.encoding), digest, options)


def read_file(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(MAX_FILE_MB * MEGABYTE + 1)
    except OSError as error:
        raise refusal(Text.unreadable_file, path=path, cause=error.strerror) from None


def _from_frame(frame: pd.DataFrame, options: FileOptions) -> RawTable:
    def as_text(values: pd.Series) -> pd.Series:
        # Arrow writes 41.0 as 41, so a label that pandas made a float is whole again.
        text = pa.array(values).cast(pa.string()) if values.dtype.kind == "f" else values.astype(str).array
        return pd.concat([pd.Series([str(values.name)], dtype=str), pd.Series(text, dtype=str)], ignore_index=True)

    cells = pd.DataFrame(dict(enumerate(as_text(values) for _, values in frame.items())))
    digest = hashlib.sha256(pd.util.hash_pandas_object(cells).to_numpy().tobytes() if cells.size else b"").hexdigest()
    is_number = cells.notna() & [dtype.kind in "iuf" for dtype in frame.dtypes]
    return table_from_grid(Grid(cells, is_number, point_is_usual=True), digest, options)


def _from_workbook(
    sheets: dict[str, Sheet], digest: str, options: FileOptions, suitability: Callable[[RawTable], int]
) -> RawTable:
    def ask(wording: Text) -> OpenQuestionsError:
        choices = Choice.each("sheet", sheets)
        return OpenQuestionsError([Question(wording, {"sheet": options.sheet}, name="sheet", choices=choices)])

    if options.sheet and options.sheet not in sheets:
        raise ask(Text.no_such_sheet)
    visible = [name for name, sheet in sheets.items() if not sheet.is_hidden]
    tables = {}
    for name in [options.sheet] if options.sheet else visible:
        try:
            tables[name] = table_from_grid(sheets[name].grid, digest, options)
        except InputError:  # a cover sheet or an empty one
            if options.sheet or len(sheets) == 1:
                raise
    scores = {name: suitability(table) for name, table in tables.items()}
    best = [name for name, score in scores.items() if score == max(scores.values())]
    if len(best) != 1:
        raise ask(Text.which_sheet)

    findings = []
    if len(sheets) > 1:
        findings.append(Finding(Text.sheet_read, {"sheet": best[0]}))
    if hidden := tuple(name for name in sheets if name not in (*visible, *best)):
        findings.append(Finding(Text.hidden_sheets, {"sheets": hidden}))
    table = tables[best[0]]
    return replace(table, findings=(*findings, *table.findings), sheets=tuple(sheets))
