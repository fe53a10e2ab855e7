"""Everything at once: the files of the page's ZIP, and of the command's output folder."""

import hashlib
import io
import zipfile
from collections.abc import Callable
from functools import partial
from typing import IO, Any, cast

from forest_core.analysis.model_file import MODEL_FILE, model_bytes
from forest_core.analysis.result import Result
from forest_core.export.csv_files import write_csv
from forest_core.export.recipe import recipe_bytes

RECIPE = "run.json"

Writers = dict[str, Callable[[IO[bytes]], object]]
"""File name -> what writes it. The logs of a million trees are too many to hold as text."""


class _Digesting:
    """Takes the SHA-256 of what passes through it."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self.digest = file, hashlib.sha256()

    def write(self, content: Any) -> None:
        self.digest.update(content)
        self._file.write(content)


def result_files(analysis_key: str, result: Result, semicolons: bool) -> Writers:
    """Every table, and the model in use."""
    files: Writers = {f"{stem}.csv": partial(write_csv, table, semicolons) for stem, table in result.tables.items()}
    if model := result.saved_model:
        files[MODEL_FILE] = lambda file: file.write(model_bytes(analysis_key, model))
    return files


def write_run(analysis_key: str, result: Result, files: Writers, create: Callable[[str], IO[bytes]]) -> None:
    """The files, and last the recipe, which lists them with their digests."""
    digests = {}
    for name, write in files.items():
        with create(name) as file:
            write(cast(IO[bytes], digesting := _Digesting(file)))
        digests[name] = digesting.digest.hexdigest()
    with create(RECIPE) as file:
        file.write(recipe_bytes(analysis_key, result, digests))


def zip_bytes(analysis_key: str, result: Result, semicolons: bool = False) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        write_run(analysis_key, result, result_files(analysis_key, result, semicolons), partial(archive.open, mode="w"))
    return content.getvalue()
