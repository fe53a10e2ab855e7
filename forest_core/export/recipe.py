"""`run.json`: the columns, answers and settings of a run. With its file, it repeats the fit."""

from collections.abc import Mapping
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, ValidationError

from forest_core import InputError, __version__
from forest_core.analysis.attachments import Attachments
from forest_core.analysis.catalog import CATALOG
from forest_core.analysis.files import Seen
from forest_core.analysis.result import Result
from forest_core.analysis.second_file import PREFIX, own_answers
from forest_core.analysis.wording import Text
from forest_core.findings import quoted, refusal
from forest_core.tables.answers import FileOptions
from forest_core.tables.checked import CheckedTable
from forest_core.tables.headers import words
from forest_core.tables.schema import as_texts

MAX_RECIPE_BYTES = 1_000_000
ROLES_SINCE_VERSION_2 = (
    "stem",
    "count",
    "basal_area_factor",
    "measuring_height",
    "log_length",
    "clone",
    "age",
    "wood_density",
)


class Recipe(BaseModel):
    """A stored format: a change that an older file would not survive needs a new version and a migration."""

    model_config = ConfigDict(frozen=True)

    format_version: Literal[1, 2]
    app_version: str = ""
    analysis: str
    file_digest: str = ""
    columns: dict[str, list[str]]
    headers: tuple[str, ...] | None = None  # None in version 1, as are the codes
    codes: tuple[str, ...] | None = None
    settings: dict[str, Any]
    apply_file_digest: str = ""
    apply_columns: dict[str, list[str]] = {}
    apply_headers: tuple[str, ...] | None = None
    apply_codes: tuple[str, ...] | None = None
    attached: dict[str, list[str]] = {}  # the names of the models and lists of the run, under their flags
    seconds: dict[str, float] = {}
    files: dict[str, str] | None = None  # name -> SHA-256 of what was written beside it; None in version 1

    @classmethod
    def empty(cls, analysis_key: str) -> "Recipe":
        return cls(format_version=2, analysis=analysis_key, columns={}, settings={})

    @property
    def first(self) -> Seen:
        return Seen(self.file_digest, self.columns, self.codes)

    @property
    def second(self) -> Seen:
        return Seen(self.apply_file_digest, self.apply_columns, self.apply_codes)

    def require(self, attachments: Attachments) -> None:
        """Without a model or a list that it was made with, a run would quietly give other figures."""
        for flag, names in self.attached.items():
            if flag not in attachments.names:
                raise refusal(Text.recipe_needs_attachments, names=tuple(names), flag=f"--{flag}")

    def of_the_second_file(self) -> "Recipe":
        """What a recipe of volume or taper says of its tree list, as a recipe of the inventory."""
        inventory = CATALOG["inventory"].load()
        names = [*inventory.settings.model_fields, *inventory.answers]
        own = {name: self.settings[PREFIX + name] for name in names if self.settings.get(PREFIX + name) is not None}
        shared = {
            name: self.settings[name]
            for name in names
            if name in self.settings and name not in FileOptions.model_fields
        }
        return Recipe(
            format_version=2,
            app_version=self.app_version,
            analysis=inventory.key,
            file_digest=self.apply_file_digest,
            columns=self.apply_columns,
            headers=self.apply_headers,
            codes=self.apply_codes,
            settings=shared | own,
        )

    def remark_on(self, table: CheckedTable) -> str:
        """What a user must know if this is not the recipe's own file."""
        if self.file_digest in ("", table.digest):
            return ""
        is_a_fit = self.analysis != "inventory" and "using" not in self.attached
        remark = (
            f"The recipe was made on another file{', so the models are fitted again on this one' if is_a_fit else ''}."
        )
        new = [header for header in table.headers if header not in (self.headers or table.headers)]
        return f"{remark} These columns are new: {quoted(new)}." if new else remark


def recipe_bytes(analysis_key: str, result: Result, digests: Mapping[str, str] | None = None) -> bytes:
    first = result.data
    asked = first.schema.answers if "using" in result.attached else CATALOG[analysis_key].load().answers
    answers = first.answers.model_dump(mode="json", include=set(asked))
    settings = result.settings.model_dump(mode="json") | answers
    files = _about(first)
    if result.applied:
        second = result.applied.data
        settings |= {PREFIX + name: value for name, value in own_answers(second, first).items()}
        files |= {PREFIX + name: value for name, value in _about(second).items()}
    recipe = Recipe(
        format_version=2,
        app_version=__version__,
        analysis=analysis_key,
        settings=settings,
        attached=dict(result.attached),
        seconds=result.seconds,
        files=dict(digests or {}),
        **files,
    )
    return recipe.model_dump_json(indent=2).encode()


def _about(table: CheckedTable) -> dict[str, Any]:
    """Unused roles are listed empty, so that a replay does not guess them."""
    columns: dict[str, list[str]] = {field.name: [] for field in table.schema.fields} | as_texts(table.columns)
    return {"file_digest": table.digest, "columns": columns, "headers": table.headers, "codes": table.codes}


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
        cause = f": its entry “{problem['loc'][0]}” is missing or damaged" if problem["loc"] else ""
        raise InputError(f"This is not a usable recipe{cause}. Choose the run.json of an earlier run.") from None
    is_of_a_tree_list = analysis_key == "inventory" and recipe.analysis in ("volume", "taper") and recipe.apply_columns
    if recipe.analysis != analysis_key and not is_of_a_tree_list:
        raise InputError(f"This recipe is for the analysis “{recipe.analysis[:40]}”, not for “{analysis_key}”.")
    recipe = _from_version_1(recipe) if recipe.format_version == 1 else recipe
    return recipe.of_the_second_file() if is_of_a_tree_list else recipe


def _from_version_1(recipe: Recipe) -> Recipe:
    """Roles that it did not know stay unused. A family column called clone, which meant clones, becomes `clone`."""
    analysis = CATALOG[recipe.analysis].load()
    columns: dict[str, list[str]] = {
        name: [] for name in ROLES_SINCE_VERSION_2 if name in analysis.file.schema
    } | recipe.columns
    apply_columns = recipe.apply_columns
    if apply_columns and analysis.application:
        schema = analysis.application.file.schema
        apply_columns = {name: [] for name in ROLES_SINCE_VERSION_2 if name in schema} | apply_columns

    settings = recipe.settings
    if (family := columns.get("family")) and settings.get("relationship") is None:
        if {"clone", "clon", "clones"}.isdisjoint(words(family[0])):
            settings = settings | {"relationship": 0.25}
        else:
            columns |= {"family": [], "clone": family}
    changes = {"format_version": 2, "columns": columns, "apply_columns": apply_columns, "settings": settings}
    return recipe.model_copy(update=changes)
