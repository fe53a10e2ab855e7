"""An analysis as a record, and the one path from a file to its result."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any, Generic, NamedTuple, TypeVar, cast

from forest_core.analysis import second_file
from forest_core.analysis.files import FileKind, Seen
from forest_core.analysis.result import APPLIED, Result
from forest_core.analysis.second_file import PREFIX
from forest_core.analysis.settings import Settings
from forest_core.errors import InputError
from forest_core.tables.answers import Answers
from forest_core.tables.checked import SIMULATED, CheckedTable
from forest_core.tables.guessing import GivenColumns
from forest_core.tables.reading import Source
from forest_core.tables.schema import Columns, describe_columns
from forest_core.threads import Progress, limit_blas, no_progress

OwnSettings = TypeVar("OwnSettings", bound=Settings)
OwnResult = TypeVar("OwnResult", bound=Result)


class GivenFile(NamedTuple):
    source: Source
    columns: GivenColumns
    seen: Seen = Seen()


@dataclass(frozen=True)
class Application(Generic[OwnSettings, OwnResult]):
    """Puts a result to work on a second file, with everything fitted left as it is."""

    file: FileKind
    prepare: Callable[[CheckedTable, CheckedTable, OwnSettings], CheckedTable]  # takes it, and then the first file
    run: Callable[[OwnResult, CheckedTable, Progress], Result]

    def apply(self, result: OwnResult, table: CheckedTable, progress: Progress = no_progress) -> OwnResult:
        subject = result.subject(APPLIED) | ({SIMULATED: "yes"} if result.data.is_simulated else {})
        applied = self.run(result, table.settled(), progress)
        return replace(result, applied=replace(applied, fit_subject=subject))


@dataclass(frozen=True, kw_only=True)
class Analysis(Generic[OwnSettings, OwnResult]):
    key: str
    file: FileKind
    settings: type[OwnSettings]
    models: Mapping[str, str]  # key -> label of every model that it can run
    prepare: Callable[[CheckedTable, OwnSettings], CheckedTable]  # its own checks: quick, and shown before a run
    fit: Callable[[CheckedTable, OwnSettings, Progress], OwnResult]
    application: Application[OwnSettings, OwnResult] | None = None
    example_settings: Mapping[str, Any] = field(default_factory=dict)

    @property
    def second_answers(self) -> tuple[str, ...]:
        return self.application.file.schema.answers if self.application else ()

    @property
    def answers(self) -> list[str]:
        """The names of what can be said about its files, without a prefix."""
        return list(dict.fromkeys([*self.file.schema.answers, *self.second_answers]))

    def parse(self, values: Mapping[str, Any]) -> tuple[OwnSettings, Answers, dict[str, Any]]:
        """Sorts names into the settings, the answers about the first file, and those about the second alone."""
        of_second = [PREFIX + name for name in self.second_answers]
        names = [*self.settings.model_fields, *self.answers]
        if unknown := [name for name in values if name not in (*names, *of_second)]:
            raise InputError(f"Unknown setting “{unknown[0]}”. The settings are: {', '.join(names)}.")
        settings = self.settings.parse({name: values[name] for name in self.settings.model_fields if name in values})
        if unknown := [key for key in (*settings.models, settings.model) if key and key not in self.models]:
            raise InputError(f"Unknown model “{unknown[0]}”. The models are: {', '.join(self.models)}.")
        answers = Answers.parse({name: values[name] for name in self.answers if values.get(name) is not None})
        own = {name.removeprefix(PREFIX): values[name] for name in of_second if values.get(name) is not None}
        Answers.parse(own)
        return settings, answers, own

    def run(self, table: CheckedTable, settings: OwnSettings, progress: Progress = no_progress) -> OwnResult:
        limit_blas()
        return self.fit(table.settled(), settings, progress)

    def analyze(self, first: GivenFile, second: GivenFile | None, values: Mapping[str, Any]) -> OwnResult:
        """Both files are checked before anything is fitted, so that all their questions come at once."""
        settings, answers, own = self.parse(values)
        if second and not self.application:
            raise InputError(f"The {self.key} analysis has nothing to apply to a second file. Leave `apply` out.")
        table = self._check_first(first, answers, settings)
        with _showing_columns(table.columns, table.headers):
            if not (second and self.application):
                return self.run(table, settings)
            listed = self._check_second(self.application, second, own, table, settings)
            result = self.run(table, settings)
            with second_file.naming_the_second_file(table):
                return self.application.apply(result, listed)

    def apply(self, result: OwnResult, source: Source, columns: GivenColumns, values: Mapping[str, Any]) -> OwnResult:
        """Only the second file is read here, so its answers need no prefix."""
        if not self.application:
            raise InputError(f"The {self.key} analysis has nothing to apply to a second file.")
        unprefixed = {name.removeprefix(PREFIX): value for name, value in values.items()}
        own = {name: value for name, value in unprefixed.items() if name in self.second_answers}
        result = result.choose(**{name: value for name, value in unprefixed.items() if name not in own})
        settings = cast(OwnSettings, result.settings)
        listed = self._check_second(self.application, GivenFile(source, columns), own, result.data, settings)
        with second_file.naming_the_second_file(result.data):
            return self.application.apply(result, listed)

    def _check_first(self, given: GivenFile, answers: Answers, settings: OwnSettings) -> CheckedTable:
        """The file's text, which is most of the memory, is let go afterwards."""
        raw = self.file.read(given.source, answers.file_options)
        columns = self.file.columns(raw, given.columns, answers, given.seen)
        with _showing_columns(columns, raw.headers):
            table = self.file.check(raw, columns, given.columns, answers, given.seen)
            del raw
            return self.prepare(table, settings)

    def _check_second(
        self,
        application: Application[OwnSettings, OwnResult],
        given: GivenFile,
        own: Mapping[str, Any],
        first: CheckedTable,
        settings: OwnSettings,
    ) -> CheckedTable:
        kind = application.file
        answers = second_file.inherited_answers(first, own)
        with second_file.naming_the_second_file(first):
            raw = kind.read(given.source, answers.file_options)
            columns = second_file.columns_after(first, kind, raw, given.columns, answers, given.seen)
        with (
            _showing_columns(columns, raw.headers, "Columns of the second file"),
            second_file.naming_the_second_file(first),
        ):
            table = second_file.check_after(first, kind, raw, columns, given.columns, own, given.seen)
            del raw
            return application.prepare(table, first, settings).settled()


@contextmanager
def _showing_columns(columns: Columns, headers: Sequence[str], title: str = "Columns") -> Iterator[None]:
    """A run that fails says what it took each column for, because a wrong guess is the likeliest cause."""
    try:
        yield
    except InputError as error:
        error.add_note(f"{title}: {describe_columns(columns, headers)}")
        raise
