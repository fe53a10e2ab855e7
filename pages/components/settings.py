"""The settings of a fit, and those that stand among the results and need no refit."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeVar

import streamlit as st

from forest_core import InputError
from forest_core.analysis.result import Result
from forest_core.forms import Place
from pages.components.record import PageRecord
from pages.components.state import fingerprint, remember
from pages.components.text import in_words, show_problem
from pages.components.widgets import WIDGETS_PER_ROW, in_rows, setting_titles, setting_widget

OwnResult = TypeVar("OwnResult", bound=Result)
Choices = Mapping[str, Mapping[str, str]]
"""Setting -> value -> label, for settings whose values come from the file."""

IN_THE_FORM: tuple[Place, ...] = ("main", "more")
MAY_LAPSE = ("model", "selection_trait")  # chosen in an earlier run, they need not be part of this one


@dataclass(frozen=True)
class Offer:
    """Which settings suit this file."""

    choices: Choices = field(default_factory=dict)
    unused: Sequence[str] = ()  # they mean nothing for it, so they are neither shown nor used
    drawn_elsewhere: Sequence[str] = ()  # they are used, but not shown among the settings
    own_form: Callable[[], None] | None = None  # for a setting that needs one


def names_at(record: PageRecord, place: Place, offer: Offer) -> list[str]:
    analysis = record.analysis
    names = analysis.settings.names_at(place)
    if place == "main" and analysis.fixed_settings and analysis.attachments.using:  # each change needs a new run
        names += analysis.settings.names_at("results")
    return [name for name in names if name not in (*offer.unused, *analysis.fixed_settings)]


def fit_settings(record: PageRecord, offer: Offer) -> Any:
    names = [*names_at(record, "main", offer), *names_at(record, "more", offer), *names_at(record, "models", offer)]
    return record.analysis.parse({name: record.setting(name) for name in names})[0]


def settings_form(record: PageRecord, offer: Offer, in_use: Mapping[str, str], is_unfolded: bool) -> None:
    choices = {"models": record.analysis.models, **offer.choices}
    main, more = (
        [name for name in names_at(record, place, offer) if name not in offer.drawn_elsewhere] for place in IN_THE_FORM
    )
    setting_widgets(record, main, choices, in_use)
    if offer.own_form:
        offer.own_form()
    if more:
        with st.expander("More settings", is_unfolded):
            setting_widgets(record, more, choices, in_use)
    elif not main:
        st.caption("The saved model settles everything, so there is nothing to set.")


def setting_widgets(
    record: PageRecord,
    names: Sequence[str],
    choices: Choices | None = None,
    in_use: Mapping[str, str] | None = None,
    per_row: int = WIDGETS_PER_ROW,
) -> None:
    for name in in_rows(names, per_row):
        _widget(record, name, record.setting(name), choices or {}, in_use or {})


def _widget(record: PageRecord, name: str, value: Any, choices: Choices, in_use: Mapping[str, str]) -> None:
    form, keep = record.analysis.settings, partial(record.give, name)
    setting_widget(form, name, f"{record.key}.setting", value, keep, choices.get(name), in_use.get(name, ""))


def with_choices(record: PageRecord, fitted: OwnResult) -> OwnResult:
    """The result under the settings that need no refit. `choice_widgets` reports any that cannot be used."""
    problems = problems_of(record, fitted)
    values = {name: record.setting(name) for name in _chosen_among_results(fitted) if name not in problems}
    key = fingerprint(record.jobs["fit"].key, values)
    return remember(f"{record.first.slot}.chosen", key, lambda: fitted.choose(**values))


def _chosen_among_results(result: Result) -> list[str]:
    return [name for name in result.settings.names_at("results") if name in result.choosable]


def problems_of(record: PageRecord, result: Result) -> dict[str, InputError]:
    problems = {}
    for name in _chosen_among_results(result):
        try:
            result.choose(**{name: record.setting(name)})
        except InputError as error:
            problems[name] = error
    return problems


def choice_widgets(
    record: PageRecord,
    result: Result,
    names: Sequence[str],
    choices: Choices | None = None,
    per_row: int = WIDGETS_PER_ROW,
) -> bool:
    """Draws settings that need no refit, and says whether they can all be used."""
    choices, titles = choices or {}, setting_titles(record.analysis.settings)
    problems = {name: error for name, error in problems_of(record, result).items() if name in names}
    lapsed = [name for name in problems if name in MAY_LAPSE]
    record.drawn.update(names)
    for name in in_rows(names, per_row):
        _widget(record, name, None if name in lapsed else record.setting(name), choices, result.in_use)
    for name, error in problems.items():
        if name in lapsed:
            st.caption(in_words(f"Your choice for `{name}` is not part of this run, so it is automatic.", titles))
        else:
            show_problem(error, titles)
    return len(problems) == len(lapsed)


def are_choices_usable(record: PageRecord, result: Result) -> bool:
    """Draws any setting that cannot be used and is not on screen yet, such as one in a closed tab."""
    problems = [name for name in problems_of(record, result) if name not in MAY_LAPSE]
    choice_widgets(record, result, [name for name in problems if name not in record.drawn])
    return not problems
