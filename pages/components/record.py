"""One record per page holds all that the user gave. Widgets show it and write to it, and hold nothing themselves."""

from collections.abc import Callable, Collection, Hashable
from dataclasses import dataclass, field, replace
from typing import Any

import streamlit as st

from forest_core import InputError
from forest_core.analysis.catalog import CATALOG
from forest_core.analysis.definition import Analysis
from forest_core.analysis.settings import RunSettings
from forest_core.export.recipe import Recipe, read_recipe
from pages.components.attached_record import AttachedRecord
from pages.components.file_record import FileRecord
from pages.components.jobs import Job
from pages.components.upload import EXAMPLE_NAME, Upload, example_upload

DATA, MODELS, SETTINGS = "Data", "Models", "Settings"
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
    attached: AttachedRecord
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
            second = FileRecord(f"{key}.second", application.file) if application and analysis.without_a_fit else None
            attached = AttachedRecord("using" if analysis.without_a_fit else "current")
            st.session_state[f"{key}.record"] = cls(key, example, own, second, Recipe.empty(key), attached)
        record = st.session_state[f"{key}.record"]
        record.drawn.clear()
        record.example.kind = record.own.kind = kind = record.analysis.file  # a visit can outlive an update of the code
        record.example.upload = None if record.own.upload else example_upload(kind)
        if record.second and application:
            record.second.kind = application.file
        return record

    @property
    def plain_analysis(self) -> Analysis:
        return CATALOG[self.key].load()

    @property
    def analysis(self) -> Analysis:
        """As it runs with the saved models that were given, or else with those of its example."""
        analysis, attachments = self.plain_analysis, self.attached.attachments
        has_own_model = self.attached.models or any(map(self.given.get, ("equations", "volume_formula")))
        if self.is_example and not has_own_model:
            attachments = replace(attachments, using=analysis.example_models())
        return analysis.attach(attachments)

    @property
    def all_panels(self) -> tuple[str, ...]:
        """A page that only puts models to work has a panel for them."""
        return (DATA, SETTINGS) if self.plain_analysis.models else (DATA, MODELS, SETTINGS)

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
        if self.own.upload and self.own.upload.name == EXAMPLE_NAME:
            models = self.attached.models.items()
            self.attached.models = {name: own for name, own in models if not own[0].origin.is_simulated}
        if self.is_example:
            self._forget_settings(OF_ONE_FOREST)
            self.subjects, self.set_aside = {}, {}
        elif not (upload and self.own.upload and upload.name == self.own.upload.name):
            self._forget_settings(self.asked)
        self.own.take(upload)
        self.recipe_trouble = None
        if upload:
            self.panels = list(self.all_panels)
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

    def take_model(self, upload: Upload, alone: bool = False) -> None:
        """One that cannot be used changes nothing."""
        kind, attached = self.plain_analysis.model_kind, self.attached
        assert kind
        try:
            models = kind.open_file(upload.content, upload.name)
        except InputError as error:
            attached.trouble["model"] = error
            return
        is_fitted = models[0].origin.judged_on  # then its file is likely called model.json, as others are
        name = (
            f"{upload.name}: {models[0].origin.label} ({models[0].digest[:4]})"
            if is_fitted and not alone
            else upload.name
        )
        attached.models = {name: models} if alone else attached.models | {name: models}
        attached.trouble.pop("model", None)

    def take_recipe(self, upload: Upload | None) -> None:
        """A recipe replaces all that was said before it. One that cannot be used changes nothing."""
        try:
            recipe = read_recipe(upload.content, self.key) if upload else Recipe.empty(self.key)
            _, answers, second_answers = self.plain_analysis.parse(recipe.settings)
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
        start = self.plain_analysis.example_settings if self.is_example else self.recipe.settings
        return {**start, **self.given}.get(name, self.plain_analysis.settings.model_fields[name].default)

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

    def tie_to_settings(self, name: str, settings: RunSettings, subject_of: Callable[[Any], Hashable]) -> None:
        """A recipe's value was said under the recipe's settings, even if those were changed before the first run."""
        if self.recipe_file and name not in self.subjects:
            self.subjects[name] = subject_of(self.plain_analysis.parse(self.recipe.settings)[0])
        self.tie(name, subject_of(settings))

    def drop_jobs(self, *slots: str) -> None:
        for slot in slots:
            if job := self.jobs.pop(slot, None):
                job.cancel()
