"""Everything at once: the files of the page's ZIP, and of the command's output folder."""

import io
import zipfile

from forest_core.analysis.result import Result
from forest_core.export.csv_files import csv_bytes
from forest_core.export.recipe import recipe_bytes


def result_files(analysis_key: str, result: Result, semicolons: bool = False) -> dict[str, bytes]:
    tables = {f"{stem}.csv": csv_bytes(table, semicolons) for stem, table in result.tables.items()}
    return tables | {"run.json": recipe_bytes(analysis_key, result)}


def zip_bytes(files: dict[str, bytes]) -> bytes:
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file.getvalue()
