"""The command's output folder holds one run, whole. A file that we did not write is never removed or overwritten."""

import codecs
import hashlib
from collections.abc import Collection
from pathlib import Path
from tempfile import TemporaryDirectory

from pydantic import ValidationError

from forest_core.analysis.result import Result
from forest_core.errors import InputError
from forest_core.export.bundle import RECIPE, Writers, write_run
from forest_core.export.recipe import Recipe
from forest_core.tables.reading import read_file


def write_folder(folder: Path, analysis_key: str, result: Result, files: Writers, inputs: Collection[Path]) -> None:
    """The earlier run stays as it is until the new one has been written in full. The `inputs` always stay."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        earlier = [path for path in _earlier_run(folder, files) if not any(map(path.samefile, inputs))]
        for path in (folder / name for name in (*files, RECIPE)):
            if (path.exists() or path.is_symlink()) and path not in earlier:
                raise InputError(
                    f"A result would overwrite {path}, which is an input, or is not as an earlier run left it. "
                    "Move it, or choose another folder for --out."
                )
        with TemporaryDirectory(prefix=".unfinished-", dir=folder) as staging:
            write_run(analysis_key, result, files, lambda name: (Path(staging) / name).open("wb"))
            stale = [path for path in earlier if path.name not in (*files, RECIPE)]
            try:
                _swap(Path(staging), folder, stale)
            except KeyboardInterrupt:  # too late to stop, or half of each run would be left
                _swap(Path(staging), folder, stale)
    except OSError as error:
        place = error.filename2 or error.filename or folder
        raise InputError(f"Cannot write {place}: {error.strerror}. Close it, or choose another --out.") from None


def _swap(staging: Path, folder: Path, stale: list[Path]) -> None:
    for path in stale:
        path.unlink(missing_ok=True)
    for path in sorted(staging.iterdir(), key=lambda path: path.name == RECIPE):
        path.replace(folder / path.name)


def _earlier_run(folder: Path, new_names: Collection[str]) -> list[Path]:
    """The files that the folder's recipe vouches for, and that recipe."""
    try:
        recipe = Recipe.model_validate_json(read_file(folder / RECIPE))
    except (InputError, ValidationError):
        return []
    files = [path for path in folder.iterdir() if path.is_file()]
    if recipe.files is None:  # version 1 lists no files
        ours = [path for path in files if path.name in new_names and _starts_as_ours_do(path)]
    else:
        ours = [path for path in files if path.name in recipe.files and _digest(path) == recipe.files[path.name]]
    return [*ours, folder / RECIPE]


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _starts_as_ours_do(path: Path) -> bool:
    """A spreadsheet saves a table again without the quotes around its headers."""
    with path.open("rb") as file:
        start = file.read(400)
    return start.startswith(codecs.BOM_UTF8 + b'"') or b"Forest Workbench</title>" in start
