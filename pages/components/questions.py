"""The prompts for what a file leaves open, and the form in which the answers can be changed."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial

import streamlit as st

from forest_core import InputError
from forest_core.findings import Choice, Question
from forest_core.tables.answers import CODE_SETTINGS, NO_CODES, Answers, FileOptions
from forest_core.tables.roles import ROLES
from forest_core.tables.schema import Column
from pages.components.mapping import describe_role
from pages.components.record import FileRecord
from pages.components.state import fingerprint
from pages.components.text import in_words, plain, show_problem
from pages.components.widgets import in_rows, setting_widget, titles_of

SOUND = "sound_codes"
MAX_RADIO_CHOICES = 8
MAX_OPEN_CODES = 9  # more than these start as sound, so that only the others need a click
LABELS = {"true": "Yes", "false": "No", NO_CODES: "None of them"}
TITLES = {name: role.label for name, role in ROLES.items()} | {
    name: f"{'File options' if name in FileOptions.model_fields else 'About this file'} › {title}"
    for name, title in titles_of(Answers, with_places=False).items()
}


def show_trouble(error: InputError, record: FileRecord, titles: dict[str, str]) -> None:
    for number, question in enumerate(error.questions):
        with st.container(border=True, key=f"prompt.{record.slot}.{number}"):
            _show_question(question, record, TITLES | titles)
    if not error.questions:
        show_problem(error, TITLES | titles)


@contextmanager
def stop_on_trouble(record: FileRecord, titles: dict[str, str]) -> Iterator[None]:
    """Bad input or an open question ends the page, so that no stale result stands below it."""
    try:
        yield
    except InputError as error:
        show_trouble(error, record, titles)
        st.stop()


def _show_question(question: Question, record: FileRecord, titles: dict[str, str]) -> None:
    is_about_the_file = question.name in Answers.model_fields or question.name in ROLES
    st.markdown(f":blue[:material/help:] {in_words(question.text if is_about_the_file else question.prompt, titles)}")
    key = f"{record.slot}.question.{fingerprint(question.code, question.name, question.choices, question.rows)}"
    confirm = partial(st.button, "Confirm", key=f"{key}.confirm", type="primary")
    if question.name in CODE_SETTINGS:
        codes = question.values["codes"]
        meanings = _meaning_widgets(record, key, dict.fromkeys(codes, SOUND if len(codes) > MAX_OPEN_CODES else None))
        confirm(disabled=None in meanings.values(), on_click=_set_meanings, args=(record, meanings))
    elif question.choices and is_about_the_file:
        choice = _choice_widget(question, key)
        confirm(disabled=choice is None, on_click=record.choose, args=(choice,))
    elif question.name in Answers.model_fields:
        with st.container(width=280):
            setting_widget(Answers, question.name, key, {})
        confirm(on_click=lambda: record.answer(question.name, st.session_state[f"{key}.{question.name}"]))


def _choice_widget(question: Question, key: str) -> Choice | None:
    labels = {_label(choice): choice for choice in question.choices}
    index = list(labels).index(_label(question.suggested)) if question.suggested else None
    if len(labels) > MAX_RADIO_CHOICES:
        chosen = st.selectbox("Your answer", labels, index, key=key, label_visibility="collapsed", width=420)
    else:
        chosen = st.radio("Your answer", labels, index, plain, key=key, label_visibility="collapsed")
    return labels.get(chosen or "")


def _label(choice: Choice) -> str:
    if choice.name == "ignore":
        return "It does not matter: leave it unused"
    if choice.name in Answers.model_fields:
        return (Answers.choices_of(choice.name) or LABELS).get(choice.value, ", ".join(choice.values))
    return describe_role(choice.name, [Column.parse(text, ROLES[choice.name]) for text in choice.values])


def _code_settings(record: FileRecord) -> list[str]:
    return [SOUND, *(name for name in CODE_SETTINGS if name in record.kind.schema.answers and name != SOUND)]


def _meaning_widgets(
    record: FileRecord, key: str, meanings: Mapping[str, str | None], at_once: bool = False
) -> dict[str, str | None]:
    """The setting that each code belongs to. With `at_once`, a change needs no confirming."""
    options, titles = _code_settings(record), titles_of(Answers, with_places=False)
    chosen = {}
    for code in in_rows(list(meanings)):
        meaning, own_key = meanings[code], f"{key}.{fingerprint(code, meanings[code])}"
        chosen[code] = st.selectbox(
            f"Code “{plain(code)}” means",
            options,
            options.index(meaning) if meaning else None,
            titles.__getitem__,
            own_key,
            placeholder="Choose",
            on_change=partial(_change_meaning, record, code, own_key) if at_once else None,
        )
    return chosen


def _change_meaning(record: FileRecord, code: str, key: str) -> None:
    _set_meanings(record, {code: st.session_state[key]})


def _set_meanings(record: FileRecord, meanings: Mapping[str, str | None]) -> None:
    """Sound codes are named too, so that a code which a later file adds is asked about."""
    answers, changed = record.answers, {NO_CODES, *(code.lower() for code in meanings)}
    for name in _code_settings(record):
        kept = [code for code in getattr(answers, name) or () if code.lower() not in changed]
        record.answer(name, [*kept, *(code for code, meaning in meanings.items() if meaning == name)])


def answer_widgets(record: FileRecord, names: Sequence[str], choices: Mapping[str, Mapping[str, str]]) -> None:
    for name in in_rows(names):
        answer_widget(record, name, choices.get(name))


def answer_widget(record: FileRecord, name: str, choices: Mapping[str, str] | None = None) -> None:
    value = getattr(record.answers, name)
    scope = f"{record.slot}.answer.{fingerprint(value)}"
    setting_widget(Answers, name, scope, {name: value}, choices, partial(record.answer, name))


def about_form(record: FileRecord, unused: Sequence[str], codes: Sequence[str]) -> None:
    """Every answer but the file options, whether it was asked for or not."""
    answers = record.answers
    meanings = {code.lower(): name for name in _code_settings(record) for code in getattr(answers, name) or ()}
    known = {code: meanings[code.lower()] for code in codes if code.lower() in meanings}
    is_answered = answers.dead_codes is not None and answers.sound_codes is None
    _meaning_widgets(record, f"{record.slot}.code", dict.fromkeys(codes, SOUND) | known if is_answered else known, True)
    names = [name for name in record.kind.schema.answers if name not in (*FileOptions.model_fields, *CODE_SETTINGS)]
    answer_widgets(record, names, {"ignore": {header: header for header in unused}})
