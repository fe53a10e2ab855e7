"""One record per page holds all that the user gave. Widgets show it and write to it, and hold nothing themselves."""

from collections.abc import Callable, Collection, Hashable
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from forest_core import InputError
from forest_core.analysis.catalog import CATALOG
from forest_core.analysis.definition import Analysis
from forest_core.analysis.settings import Settings
from forest_core.export.recipe import Recipe, read_recipe
from pages.components.file_record import FileRecord
from pages.components.jobs import Job
from pages.components.upload import Upload, example_upload

DATA, SETTINGS = PANELS = ("Data", "Settings")
OF_ONE_FOREST = (
    "model",
    "class_limits_m",
    "selection_trait",
    "lower_is_better",
    "controls",
    "species_groups",
    "joined_species",
)


@dataclass(eq=False)
class PageRecord:
    key: str
    example: FileRecord
    own: FileRecord
    second: FileRecord | None
    recipe: Recipe
    recipe_file: Upload | None = None
    recipe_trouble: InputError | None = None  # of the last file that was offered as a recipe
    given: dict[str, Any] = field(default_factory=dict)  # settings, as typed
    asked: list[str] = field(default_factory=list)  # those of them that answer a question about the file
    drawn: set[str] = field(default_factory=set)  # those among the results, in this run
    subjects: dict[str, Hashable] = field(default_factory=dict)  # see `tie`
    set_aside: dict[tuple[str, Hashable], Any] = field(default_factory=dict)
    view: dict[str, Any] = field(default_factory=dict)  # choices that change only what is shown
    panels: list[str] = field(default_factory=list)  # those that are open
    jobs: dict[str, Job] = field(default_factory=dict)

    @classmethod
    def of(cls, analysis: Analysis) -> "PageRecord":
        """This visitor's record."""
        key, application = analysis.key, analysis.application
        if f"{key}.record" not in st.session_state:
            example, own = FileRecord(f"{key}.example", analysis.file), FileRecord(f"{key}.own", analysis.file)
            second = FileRecord(f"{key}.second", application.file) if application else None
            st.session_state[f"{key}.record"] = cls(key, example, own, second, Recipe.empty(key))
        record = st.session_state[f"{key}.record"]
        record.drawn.clear()
        record.example.kind = record.own.kind = analysis.file  # a visit can outlive an update of the code
        record.example.upload = None if record.own.upload else example_upload(analysis.file)
        if record.second and application:
            record.second.kind = application.file
        return record

    @property
    def analysis(self) -> Analysis:
        return CATALOG[self.key].load()

    @property
    def is_example(self) -> bool:
        return self.own.upload is None

    @property
    def first(self) -> FileRecord:
        return self.example if self.is_example else self.own

    def take_file(self, upload: Upload | None) -> None:
        """A simulated second file, and choices that speak of the simulated forest, were only for the example."""
        if self.second and self.second.upload and self.second.upload == example_upload(self.second.kind):
            self.take_second_file(None)
        if self.is_example:
            self._forget_settings(OF_ONE_FOREST)
            self.subjects, self.set_aside = {}, {}
        elif not (upload and self.own.upload and upload.name == self.own.upload.name):
            self._forget_settings(self.asked)
        self.own.take(upload)
        self.recipe_trouble = None
        if upload:
            self.panels = list(PANELS)
        else:
            self.panels = [SETTINGS] if self.given else []
            self.drop_jobs(*self.jobs)

    def _forget_settings(self, names: Collection[str]) -> None:
        self.given = {name: value for name, value in self.given.items() if name not in names}
        self.asked = [name for name in self.asked if name in self.given]

    def take_second_file(self, upload: Upload | None) -> None:
        assert self.second
        self.second.take(upload)
        self.drop_jobs("apply")

    def take_recipe(self, upload: Upload | None) -> None:
        """A recipe replaces all that was said before it. One that cannot be used changes nothing."""
        try:
            recipe = read_recipe(upload.content, self.key) if upload else Recipe.empty(self.key)
            _, answers, second_answers = self.analysis.parse(recipe.settings)
        except InputError as error:
            self.recipe_trouble = error
            return
        self.recipe, self.recipe_file, self.recipe_trouble = recipe, upload, None
        self.own.follow_recipe(recipe.first, answers.model_dump(exclude_unset=True))
        if self.second:
            self.second.follow_recipe(recipe.second, second_answers)
        if upload:
            self.given, self.subjects, self.set_aside = {}, {}, {}
            for file in filter(None, (self.own, self.second)):
                file.start_afresh()

    def setting(self, name: str) -> Any:
        """As it was given; else as the recipe has it, or the example needs it; else its default."""
        start = self.analysis.example_settings if self.is_example else self.recipe.settings
        return {**start, **self.given}.get(name, self.analysis.settings.model_fields[name].default)

    def give(self, name: str, value: Any) -> None:
        self.given[name] = value

    def give_for_this_file(self, name: str, value: Any) -> None:
        """As the answer to a question that this file raised."""
        self.give(name, value)
        self.asked.append(name)

    def tie(self, name: str, subject: Hashable) -> None:
        """This setting was said of one subject, such as a trait. Each subject keeps a value of its own."""
        if self.is_example and self.recipe_file:
            return
        earlier = self.subjects.setdefault(name, subject)
        if subject != earlier:
            self.set_aside[name, earlier], self.subjects[name] = self.setting(name), subject
            self.give(name, self.set_aside.get((name, subject), self.analysis.settings.model_fields[name].default))

    def tie_to_settings(self, name: str, settings: Settings, subject_of: Callable[[Any], Hashable]) -> None:
        """A recipe's value was said under the recipe's settings, even if those were changed before the first run."""
        if self.recipe_file and name not in self.subjects:
            self.subjects[name] = subject_of(self.analysis.parse(self.recipe.settings)[0])
        self.tie(name, subject_of(settings))

    def drop_jobs(self, *slots: str) -> None:
        for slot in slots:
            if job := self.jobs.pop(slot, None):
                job.cancel()
