"""Everything at once: the files of the page's ZIP, and of the command's output folder."""

import io
import zipfile
from collections.abc import Callable
from functools import partial
from typing import IO

from forest_core.analysis.result import Result
from forest_core.export.csv_files import write_csv
from forest_core.export.recipe import recipe_bytes

Writers = dict[str, Callable[[IO[bytes]], object]]
"""File name -> what writes it. The logs of a million trees are too many to hold as text."""


def result_files(analysis_key: str, result: Result, semicolons: bool = False) -> Writers:
    files: Writers = {f"{stem}.csv": partial(write_csv, table, semicolons) for stem, table in result.tables.items()}
    files["run.json"] = lambda file: file.write(recipe_bytes(analysis_key, result))
    return files


def zip_bytes(files: Writers) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, write in files.items():
            with archive.open(name, "w") as file:
                write(file)
    return content.getvalue()
