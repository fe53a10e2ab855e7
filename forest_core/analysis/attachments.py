"""What a run is given beside its file: saved models to use or to set against the contest, and a list of plots."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypeAlias

import pandas as pd

from forest_core.analysis.result import Result
from forest_core.analysis.saved import SavedModel
from forest_core.analysis.wording import Text
from forest_core.errors import InputError
from forest_core.findings import refusal
from forest_core.tables.raw import RawTable
from forest_core.tables.reading import Source, read_file, read_table

ModelSource: TypeAlias = Source | Result | SavedModel
"""A `model.json`, a table of equations, the key of a shipped equation, a fitted result, or its `saved_model`."""


@dataclass(frozen=True)
class ModelKind:
    """The saved models that an analysis takes."""

    type: type[SavedModel]
    read: Callable[[bytes | pd.DataFrame, str], Sequence[SavedModel]]  # takes the content and its name
    shipped: Callable[[], Mapping[str, str]] = dict  # key -> label
    open_shipped: Callable[[str], Sequence[SavedModel]] = lambda key: ()

    def open(self, sources: "ModelSource | Sequence[ModelSource] | None") -> tuple[SavedModel, ...]:
        listed = sources if isinstance(sources, list | tuple) else [] if sources is None else [sources]
        return tuple(model for source in listed for model in self._open(source))

    def open_file(self, content: bytes | pd.DataFrame, name: str) -> tuple[SavedModel, ...]:
        with _naming(name):
            return tuple(replace(model, name=name) for model in self.read(content, name))

    def _open(self, source: ModelSource) -> Sequence[SavedModel]:
        if isinstance(source, Result | SavedModel):
            model = source.saved_model if isinstance(source, Result) else source
            if not isinstance(model, self.type):
                raise refusal(Text.result_of_another_kind)
            return [replace(model, name=model.origin.label)]
        if isinstance(source, bytes | pd.DataFrame):
            return self.open_file(source, "your model")
        if str(source) in self.shipped():
            return [replace(model, name=str(source)) for model in self.open_shipped(str(source))]
        if self.shipped() and not Path(source).suffix and not Path(source).exists():
            raise refusal(Text.no_such_model, name=str(source), keys=", ".join(self.shipped()))
        return self.open_file(read_file(Path(source)), Path(source).name)


@dataclass(frozen=True, eq=False)
class PlotList:
    name: str
    raw: RawTable = field(repr=False)

    @classmethod
    def open(cls, source: Source, name: str = "") -> "PlotList":
        name = name or (Path(source).name if isinstance(source, str | Path) else "the list of plots")
        with _naming(name):
            return cls(name, read_table(source))


@dataclass(frozen=True, eq=False)
class Attachments:
    using: tuple[SavedModel, ...] = ()
    current: tuple[SavedModel, ...] = ()
    plots: PlotList | None = None

    @property
    def names(self) -> dict[str, list[str]]:
        """Under the command's flag for each."""
        given: dict[str, Sequence[SavedModel | PlotList]] = {
            "using": self.using,
            "current": self.current,
            "plots": [self.plots] if self.plots else [],
        }
        return {flag: list(dict.fromkeys(one.name for one in things)) for flag, things in given.items() if things}

    @property
    def digests(self) -> tuple[tuple[str, ...], ...]:
        plots = (self.plots.raw.digest,) if self.plots else ()
        return tuple(model.digest for model in self.using), tuple(model.digest for model in self.current), plots

    @property
    def wanted_columns(self) -> dict[str, list[str]]:
        wanted: dict[str, list[str]] = {}
        for model in (*self.using, *self.current):
            for role, headers in model.wanted_columns.items():
                wanted[role] = list(dict.fromkeys([*wanted.get(role, ()), *headers]))
        return wanted


@contextmanager
def _naming(name: str) -> Iterator[None]:
    """Such a file has no form for answers, so what it leaves open is an error."""
    try:
        yield
    except InputError as error:
        problem = Text.open_question.value.format(question=error.questions[0].text) if error.questions else error
        named = InputError(f"In “{name}”: {problem}")
        named.code = error.code
        raise named from None
