"""`run.json`: the columns and settings of a run. With its file, it is the saved model."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, ValidationError

from forest_core import InputError, __version__
from forest_core.analysis.catalog import CATALOG
from forest_core.analysis.result import Result
from forest_core.tables.schema import Columns, Schema

MAX_RECIPE_BYTES = 1_000_000


class Recipe(BaseModel):
    """A stored format: a change that an older file would not survive needs a new version and a migration."""

    model_config = ConfigDict(frozen=True)

    format_version: Literal[1]
    app_version: str = ""
    analysis: str
    file_digest: str = ""
    columns: dict[str, list[str]]
    settings: dict[str, Any]
    apply_file_digest: str = ""
    apply_columns: dict[str, list[str]] = {}
    seconds: dict[str, float] = {}

    @classmethod
    def empty(cls, analysis_key: str) -> "Recipe":
        return cls(format_version=1, analysis=analysis_key, columns={}, settings={})


def recipe_bytes(analysis_key: str, result: Result) -> bytes:
    analysis = CATALOG[analysis_key].load()
    settings = result.settings.model_dump(mode="json") | result.data.options.model_dump()
    second_file: dict[str, Any] = {}
    if result.applied and analysis.application:
        data = result.applied.data
        settings |= {f"apply_{name}": value for name, value in data.options.model_dump().items()}
        second_file["apply_file_digest"] = data.digest
        second_file["apply_columns"] = _every_role(analysis.application.schema, data.columns)
    recipe = Recipe(
        format_version=1,
        app_version=__version__,
        analysis=analysis_key,
        file_digest=result.data.digest,
        columns=_every_role(analysis.intake.schema, result.data.columns),
        settings=settings,
        seconds=result.seconds,
        **second_file,
    )
    return recipe.model_dump_json(indent=2).encode()


def _every_role(schema: Schema, columns: Columns) -> dict[str, list[str]]:
    """Unused roles are listed empty, so that a replay does not guess them."""
    return {field.role.name: [str(column) for column in columns.get(field.role.name, ())] for field in schema.fields}


def read_recipe(content: bytes, analysis_key: str) -> Recipe:
    try:
        recipe = Recipe.model_validate_json(content[:MAX_RECIPE_BYTES].decode("utf-8-sig", errors="replace"))
    except ValidationError as error:
        problem = error.errors()[0]
        if problem["loc"] == ("format_version",) and isinstance(problem["input"], int):
            raise InputError(
                f"This recipe has format version {problem['input']}, which version {__version__} of Forest Workbench "
                "does not know. Upgrade it."
            ) from None
        cause = ": ".join([*map(str, problem["loc"][:1]), problem["msg"]])
        raise InputError(f"This is not a usable recipe ({cause}). Choose the run.json of an earlier run.") from None
    if recipe.analysis != analysis_key:
        raise InputError(f"This recipe is for the analysis “{recipe.analysis[:40]}”, not for “{analysis_key}”.")
    return recipe
