"""The prompts for what a file leaves open, and the form in which the answers can be changed."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import streamlit as st

from forest_core import InputError
from forest_core.findings import Choice, Question
from forest_core.forms import listed
from forest_core.tables.answers import AUTOMATIC, CODE_SETTINGS, NO_CODES, Answers, FileOptions
from forest_core.tables.roles import ROLES
from forest_core.tables.schema import Column
from pages.components import view
from pages.components.file_record import FileRecord
from pages.components.mapping import describe_role
from pages.components.record import PageRecord
from pages.components.state import bind, fingerprint
from pages.components.text import in_words, plain, show_problem
from pages.components.widgets import Keep, as_typed, in_rows, select, setting_titles, setting_widget, titles_of

SOUND = "sound_codes"
MAX_RADIO_CHOICES = 8
MAX_OPEN_CODES = 9  # more than these start as sound, so that only the others need a click
LABELS = {"true": "Yes", "false": "No", NO_CODES: "None of them"}
ANSWER_TITLES = titles_of(Answers)
FILE_TITLES = {name: role.label for name, role in ROLES.items()} | {
    name: f"{'File options' if name in FileOptions.model_fields else 'About this file'} › {title}"
    for name, title in ANSWER_TITLES.items()
}


def titles(page: PageRecord) -> dict[str, str]:
    """What messages call each role, answer and setting."""
    return FILE_TITLES | setting_titles(page.analysis.settings)


def show_trouble(page: PageRecord, file: FileRecord, error: InputError) -> None:
    for number, question in enumerate(error.questions):
        with st.container(border=True, key=f"prompt.{file.slot}.{number}"):
            st.markdown(f":blue[:material/help:] {in_words(question.text, titles(page))}")
            _answer_form(page, file, question)
    if not error.questions:
        show_problem(error, titles(page))


def _answer_form(page: PageRecord, file: FileRecord, question: Question) -> None:
    """The draft of an answer is kept with the page's view until it is confirmed."""
    digest = file.upload.digest if file.upload else ""
    name = f"draft.{fingerprint(file.slot, digest, question.code, question.name, question.choices, question.rows)}"
    slot, draft, keep = f"{page.key}.{name}", page.view.get(name), view.keeper(page, name)
    form_cell, button_cell = st.columns([7, 1], vertical_alignment="bottom")
    confirm = partial(button_cell.button, "Confirm", key=f"{slot}.confirm", type="primary", width="stretch")
    is_about_the_file = question.name in Answers.model_fields or question.name in ROLES

    if question.name in CODE_SETTINGS:
        codes = question.values["codes"]
        meanings = page.view.setdefault(name, dict.fromkeys(codes, SOUND if len(codes) > MAX_OPEN_CODES else None))
        with form_cell:
            _meaning_widgets(file, slot, meanings, meanings.update)
        confirm(disabled=None in meanings.values(), on_click=_set_meanings, args=(file, meanings))
    elif question.choices and is_about_the_file:
        choices = {_label(choice): choice for choice in question.choices}
        chosen = draft or (_label(question.suggested) if question.suggested else None)
        with form_cell:
            _choice_widget(slot, list(choices), chosen, keep)
        confirm(disabled=chosen is None, on_click=lambda: file.choose(choices[str(page.view.get(name, chosen))]))
    else:
        form, answer = (
            (Answers, file.answer) if is_about_the_file else (page.analysis.settings, page.give_for_this_file)
        )
        with form_cell.container(width=320):
            setting_widget(form, question.name, slot, draft, keep, in_use=None)
        confirm(on_click=lambda: answer(question.name, page.view.get(name)))


def _choice_widget(slot: str, labels: list[str], chosen: str | None, keep: Keep) -> None:
    if len(labels) > MAX_RADIO_CHOICES:
        options = {label: label for label in labels}
        select(slot, "Your answer", options, chosen, keep, label_visibility="collapsed", width=420)
    else:
        bound = bind(slot, chosen, keep)
        index = labels.index(chosen) if chosen else None
        st.radio("Your answer", labels, index, plain, horizontal=True, label_visibility="collapsed", **bound)


def _label(choice: Choice) -> str:
    if choice.name == "ignore":
        return "It does not matter: leave it unused"
    if choice.name in Answers.model_fields:
        return (Answers.choices_of(choice.name) or LABELS).get(choice.value, ", ".join(choice.values))
    return describe_role(choice.name, [Column.parse(text, ROLES[choice.name]) for text in choice.values])


def _code_settings(file: FileRecord) -> list[str]:
    return [SOUND, *(name for name in CODE_SETTINGS if name in file.kind.schema.answers and name != SOUND)]


def _meaning_widgets(file: FileRecord, slot: str, meanings: Mapping[str, str | None], keep: Keep) -> None:
    """`meanings` gives the setting that each code belongs to, and `keep` takes a change in the same form."""
    options = {name: ANSWER_TITLES[name] for name in _code_settings(file)}

    def keep_for(code: str, meaning: str) -> None:
        keep({code: meaning})

    for code in in_rows(list(meanings)):
        label = f"Code “{plain(code)}” means"
        select(
            f"{slot}.{fingerprint(code)}", label, options, meanings[code], partial(keep_for, code), placeholder="Choose"
        )


def _set_meanings(file: FileRecord, meanings: Mapping[str, str | None]) -> None:
    """Sound codes are named too, so that a code which a later file adds is asked about."""
    answers, changed = file.answers_as_given, {NO_CODES, *(code.lower() for code in meanings)}
    for name in _code_settings(file):
        kept = [code for code in listed(answers[name] or ()) if code.lower() not in changed]
        file.answer(name, [*kept, *(code for code, meaning in meanings.items() if meaning == name)])


def answer_widgets(
    file: FileRecord, names: Sequence[str], choices: Mapping[str, Any], in_use: Mapping[str, str]
) -> None:
    answers = file.answers_as_given
    for name in in_rows(names):
        slot, keep = f"{file.slot}.answer", partial(file.answer, name)
        setting_widget(Answers, name, slot, answers[name], keep, choices.get(name), in_use.get(name, ""))


def about_form(file: FileRecord, unused: Sequence[str], codes: Sequence[str]) -> None:
    """Every answer but the file options, whether it was asked for or not."""
    answers = file.answers_as_given
    named = {code.lower(): name for name in _code_settings(file) for code in listed(answers[name] or ())}
    meanings = {code: named[code.lower()] for code in codes if code.lower() in named}
    if answers["dead_codes"] is not None and answers[SOUND] is None:
        meanings = dict.fromkeys(codes, SOUND) | meanings
    _meaning_widgets(file, f"{file.slot}.code", meanings, lambda change: _set_meanings(file, meanings | change))
    names = [name for name in file.kind.schema.answers if name not in (*FileOptions.model_fields, *CODE_SETTINGS)]
    answer_widgets(file, names, {"ignore": {header: header for header in unused}}, {})


def answers_in_words(file: FileRecord) -> list[str]:
    """Those that are in force and that this kind of file takes."""
    words = []
    for name, value in file.answers_as_given.items():
        if name in file.kind.schema.answers and value not in (None, "", (), [], AUTOMATIC):
            labels = Answers.choices_of(name) | LABELS
            items = map(as_typed, value if isinstance(value, tuple | list) else [value])
            words.append(f"{ANSWER_TITLES[name]}: {', '.join(labels.get(one.lower(), one) for one in items)}")
    return words
