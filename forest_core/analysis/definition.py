"""An analysis as a record, and the one path from a file to its result."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any, Generic, NamedTuple, TypeVar, cast

from forest_core.analysis import second_file
from forest_core.analysis.attachments import Attachments, ModelKind, ModelSource, PlotList
from forest_core.analysis.files import FileKind, Seen
from forest_core.analysis.result import Result
from forest_core.analysis.saved import SavedModel
from forest_core.analysis.second_file import PREFIX
from forest_core.analysis.settings import RunSettings, Settings
from forest_core.analysis.wording import Text
from forest_core.errors import InputError
from forest_core.findings import refusal
from forest_core.tables.answers import Answers
from forest_core.tables.checked import CheckedTable
from forest_core.tables.guessing import GivenColumns
from forest_core.tables.reading import Source
from forest_core.tables.schema import Columns, describe_columns
from forest_core.threads import Progress, limit_blas, no_progress

OwnSettings = TypeVar("OwnSettings", bound=RunSettings)
OwnResult = TypeVar("OwnResult", bound=Result)


class GivenFile(NamedTuple):
    source: Source
    columns: GivenColumns
    seen: Seen = Seen()


@dataclass(frozen=True)
class Application:
    """Puts models to work on a file, with everything fitted left as it is."""

    file: FileKind
    prepare: Callable[[CheckedTable, Any, CheckedTable | None], CheckedTable]  # with the settings, and any first file
    run: Callable[[CheckedTable, Sequence[Any], Any, Progress], Result]  # with the models, and the settings
    settings: tuple[str, ...] = ()  # those that it takes; the others belong to a fit
    takes_several_models: bool = False
    takes_a_plot_list: bool = False

    def apply(self, result: OwnResult, table: CheckedTable, progress: Progress = no_progress) -> OwnResult:
        return replace(result, applied=self.run(table.settled(), [result.saved_model], result.settings, progress))


@dataclass(frozen=True, kw_only=True)
class Analysis(Generic[OwnSettings, OwnResult]):
    key: str
    file: FileKind
    settings: type[OwnSettings]
    models: Mapping[str, str]  # key -> label of every model that it can run
    prepare: Callable[[CheckedTable, OwnSettings], CheckedTable]  # its own checks: quick, and shown before a run
    fit: Callable[..., OwnResult]  # takes the table, the settings and the progress
    application: Application | None = None  # of its result, to a second file
    example_settings: Mapping[str, Any] = field(default_factory=dict)
    example_models: Callable[[], tuple[SavedModel, ...]] = tuple
    model_kind: ModelKind | None = None
    without_a_fit: Application | None = None  # what runs in place of the fit, with saved models
    against: "Callable[[Analysis, Any], Analysis] | None" = None  # gives itself with a saved model in its contest
    attachments: Attachments = field(default_factory=Attachments)
    fixed_settings: Mapping[str, Any] = field(default_factory=dict)  # by those

    def given(
        self, using: ModelSource | Sequence[ModelSource] | None, current: ModelSource | None, plots: Source | None
    ) -> "Analysis":
        """Opens these, and attaches them."""
        listed = None if plots is None else PlotList.open(plots)
        if self.model_kind:
            return self.attach(Attachments(self.model_kind.open(using), self.model_kind.open(current), listed))
        if using is not None or current is not None:
            raise refusal(Text.takes_no_model, analysis=self.key)
        return self.attach(Attachments(plots=listed))

    def attach(self, attachments: Attachments) -> "Analysis":
        """The analysis as it runs with these."""
        using, current, plots = attachments.using, attachments.current, attachments.plots
        analysis: Analysis = self._using(using) if using else self
        if current:
            analysis = self._against(current, using)
        if plots and not (self.without_a_fit and self.without_a_fit.takes_a_plot_list):
            raise refusal(Text.takes_no_plot_list)
        file = replace(analysis.file, wanted=attachments.wanted_columns, plot_list=plots.raw if plots else None)
        return replace(analysis, file=file, attachments=attachments)

    def _using(self, models: Sequence[SavedModel]) -> "Analysis":
        if not (application := self.without_a_fit):
            raise refusal(Text.used_in_an_inventory, analysis=self.key)
        if len(models) > 1 and not application.takes_several_models:
            raise refusal(Text.one_model_only, count=len(models))
        fields = self.settings.model_fields
        of_a_fit = {name: fields[name].default for name in fields if name not in application.settings}
        return replace(
            self,
            file=application.file,
            prepare=lambda table, settings: application.prepare(table, settings, None),
            fit=lambda table, settings, progress: cast(Any, application.run(table, models, settings, progress)),
            application=None,
            fixed_settings=of_a_fit | models[0].fixed_settings,
        )

    def _against(self, current: Sequence[SavedModel], using: Sequence[SavedModel]) -> "Analysis":
        if using or not self.against:
            raise refusal(Text.no_contest)
        return self.against(self, current)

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
        settings = self._settings({name: values[name] for name in self.settings.model_fields if name in values})
        answers = Answers.parse({name: values[name] for name in self.answers if values.get(name) is not None})
        own = {name.removeprefix(PREFIX): values[name] for name in of_second if values.get(name) is not None}
        Answers.parse(own)
        return settings, answers, own

    def _settings(self, values: Mapping[str, Any]) -> OwnSettings:
        settings = self.settings.parse({**self.fixed_settings, **values})
        fixed, defaults = self.settings.parse(self.fixed_settings), self.settings()
        for name in self.fixed_settings:
            if getattr(settings, name) not in (getattr(fixed, name), getattr(defaults, name)):
                raise refusal(Text.fixed_by_the_model, name=name)
        settings = self.settings.parse({**values, **self.fixed_settings})
        chosen = (*settings.models, settings.model) if isinstance(settings, Settings) else ()
        if unknown := [key for key in chosen if key and key not in self.models]:
            raise InputError(f"Unknown model “{unknown[0]}”. The models are: {', '.join(self.models)}.")
        return settings

    def run(self, table: CheckedTable, settings: OwnSettings, progress: Progress = no_progress) -> OwnResult:
        limit_blas()
        return replace(self.fit(table.settled(), settings, progress), attached=self.attachments.names)

    def analyze(self, first: GivenFile, second: GivenFile | None, values: Mapping[str, Any]) -> OwnResult:
        """Both files are checked before anything is fitted, so that all their questions come at once."""
        settings, answers, own = self.parse(values)
        if second and not self.application:
            raise InputError("This run has nothing to apply to a second file. Leave `apply` out.")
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
        application: Application,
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
            return application.prepare(table, settings, first).settled()


@contextmanager
def _showing_columns(columns: Columns, headers: Sequence[str], title: str = "Columns") -> Iterator[None]:
    """A run that fails says what it took each column for, because a wrong guess is the likeliest cause."""
    try:
        yield
    except InputError as error:
        error.add_note(f"{title}: {describe_columns(columns, headers)}")
        raise
