"""An analysis as a record, and the one path from a file to its result."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Generic, TypeVar

import pandas as pd

from forest_core.analysis.result import Result
from forest_core.analysis.settings import Settings, parse_settings
from forest_core.errors import InputError
from forest_core.tables.checked import CheckedTable
from forest_core.tables.conversion import check_table
from forest_core.tables.guessing import GivenColumns, find_header, find_synonym, map_columns, suitability
from forest_core.tables.limits import MAX_ROWS_TO_APPLY, MAX_ROWS_TO_FIT
from forest_core.tables.options import FileOptions
from forest_core.tables.raw import RawTable
from forest_core.tables.reading import Source, read_table
from forest_core.tables.schema import Columns, Schema
from forest_core.threads import Progress, limit_blas, no_progress

OwnSettings = TypeVar("OwnSettings", bound=Settings)
OwnResult = TypeVar("OwnResult", bound=Result)


@dataclass(frozen=True)
class Intake:
    """One file that an analysis takes."""

    schema: Schema
    example: Callable[[], pd.DataFrame]  # simulated, and the template too
    max_rows: int = MAX_ROWS_TO_FIT
    fitted: Columns = field(default_factory=dict)  # for a second file: the columns of the first

    def read(self, source: Source, options: FileOptions) -> RawTable:
        table = read_table(source, options, partial(suitability, self.schema))
        if len(table.cells) > self.max_rows:
            raise InputError(
                f"The file has {len(table.cells):,} rows, and the limit for this step is {self.max_rows:,}. "
                "Split it, or use a sample of its plots."
            )
        return table

    def columns(self, table: RawTable, given: GivenColumns | None = None) -> Columns:
        """A second file is searched for the inputs and strata of the first."""
        chosen = dict(given or {})
        roles = {one.role.name for one in self.schema.fields}
        for name in ("input", "stratum"):
            if name in chosen or name not in self.fitted or name not in roles:
                continue
            found = [find_header(one.header, table) or find_synonym(one.header, table) for one in self.fitted[name]]
            if all(found):
                guessed = map_columns(self.schema, table, given).get(name, ())
                chosen[name] = [*(column.header for column in guessed), *map(str, found)]
        return map_columns(self.schema, table, chosen, self.fitted)

    def check(self, table: RawTable, columns: Columns) -> CheckedTable:
        return check_table(self.schema, table, columns)

    def take(self, source: Source, options: FileOptions, given: GivenColumns | None) -> CheckedTable:
        """All three steps. The file's text, which is most of the memory, is let go afterwards."""
        table = self.read(source, options)
        return self.check(table, self.columns(table, given))


@dataclass(frozen=True)
class Application(Generic[OwnResult]):
    """Puts a result to work on a second file, with everything fitted left as it is."""

    schema: Schema
    example: Callable[[], pd.DataFrame]
    run: Callable[[OwnResult, CheckedTable], Result]

    def intake(self, result: OwnResult) -> Intake:
        return Intake(self.schema, self.example, MAX_ROWS_TO_APPLY, result.data.columns)

    def apply(self, result: OwnResult, table: CheckedTable) -> OwnResult:
        return replace(result, applied=self.run(result, table))


@dataclass(frozen=True, kw_only=True)
class Analysis(Generic[OwnSettings, OwnResult]):
    key: str
    intake: Intake
    settings: type[OwnSettings]
    models: Mapping[str, str]  # key -> label of every model that it can run
    prepare: Callable[[CheckedTable, OwnSettings], CheckedTable]  # its own checks: quick, and shown before a run
    fit: Callable[[CheckedTable, OwnSettings, Progress], OwnResult]
    application: Application[OwnResult] | None = None
    example_settings: Mapping[str, Any] = field(default_factory=dict)

    def parse_settings(self, values: Mapping[str, Any]) -> OwnSettings:
        settings = parse_settings(self.settings, values)
        if unknown := [key for key in (*settings.models, settings.model) if key and key not in self.models]:
            raise InputError(f"Unknown model “{unknown[0]}”. The models are: {', '.join(self.models)}.")
        return settings

    def run(self, table: CheckedTable, settings: OwnSettings, progress: Progress = no_progress) -> OwnResult:
        limit_blas()
        return self.fit(table, settings, progress)

    def analyze(
        self,
        source: Source,
        columns: GivenColumns | None = None,
        apply: Source | None = None,
        apply_columns: GivenColumns | None = None,
        settings: Mapping[str, Any] | None = None,
    ) -> OwnResult:
        """`settings` holds the file options too; those of the second file start with `apply_`."""
        values = dict(settings or {})
        options, apply_options = take_file_options(values), take_file_options(values, "apply_")
        chosen = self.parse_settings(values)
        if apply is not None and not self.application:
            raise InputError(f"The {self.key} analysis has nothing to apply to a second file. Leave `apply` out.")
        checked = self.intake.take(source, options, columns)
        result = self.run(self.prepare(checked, chosen), chosen)
        if apply is None or not self.application:
            return result
        try:
            return self.application.apply(
                result, self.application.intake(result).take(apply, apply_options, apply_columns)
            )
        except InputError as error:
            raise InputError(f"In the file to apply the result to: {error}") from None


def take_file_options(values: dict[str, Any], prefix: str = "") -> FileOptions:
    """Removes the file options from `values`."""
    taken = {name: values.pop(prefix + name) for name in FileOptions.model_fields if prefix + name in values}
    return parse_settings(FileOptions, taken)


def with_fitted_inputs(table: CheckedTable, fitted_on: CheckedTable) -> CheckedTable:
    """The second file's `input` columns under the names that the models know, matched in order."""
    given, wanted = table.parts("input"), fitted_on.parts("input")
    is_number = pd.api.types.is_numeric_dtype
    if [is_number(table.rows[name]) for name in given] != [is_number(fitted_on.rows[name]) for name in wanted]:
        needed = f"was fitted with {fitted_on.describe('input')}" if wanted else "has no other inputs"
        raise InputError(f"The model {needed}. Choose the same for `input` in this file, in the same order.")
    return table.with_rows(table.rows.rename(columns=dict(zip(given, wanted, strict=True))))
