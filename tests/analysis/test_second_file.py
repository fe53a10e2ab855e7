"""A second file starts from the first's columns, units and answers, and passes the same checks."""

from types import SimpleNamespace

import pytest

from forest_core import site
from forest_core.analysis.second_file import inherited_answers
from forest_core.findings import OpenQuestionsError
from forest_core.site.example import simulate_next_year, simulate_stands
from forest_core.tables.answers import Answers

STANDS = simulate_stands(60)
NEXT_YEAR = simulate_next_year(60)
QUICK = {"models": "schumacher", "maps": 2, "epochs": 20}


def test_a_column_chosen_by_hand_holds_for_the_same_headers():
    stands = STANDS.rename(columns={"volume_m3_ha": "vtcc"}).eval("vtsc = 0.8 * vtcc")
    result = site.analyze(stands, {"stand_volume": "vtsc"}, apply=stands, **QUICK)

    assert result.applied.data.headers_of("stand_volume") == ("vtsc",)
    assert list(result.applied.classes["som_class"]) == list(result.classes["som_class"])


def test_a_unit_holds_for_the_same_header():
    def in_years(stands):
        return stands.assign(age=stands["age_months"] / 12).drop(columns="age_months")

    result = site.analyze(in_years(STANDS), {"age": "age:years"}, apply=in_years(NEXT_YEAR), **QUICK)
    assert sorted(result.applied.classes["age_months"]) == pytest.approx(sorted(NEXT_YEAR["age_months"]))


@pytest.mark.parametrize("stands", [1, 30])
def test_a_slipped_height_is_left_out_as_in_the_first_file(stands):
    slipped = NEXT_YEAR.head(1 + stands).copy()
    slipped.loc[0, "dominant_height_m"] = 2.79
    slipped = slipped[["project", "stand", "age_months", "dominant_height_m"]]
    tables = site.analyze(STANDS, apply=slipped, **QUICK).tables

    assert tables["applied_excluded_rows"][["row", "code"]].to_numpy().tolist() == [[2, "slip"]]
    assert len(tables["applied_classes"]) == stands


def test_an_ambiguous_date_is_asked_about_under_the_setting_that_answers_it():
    dated = NEXT_YEAR.drop(columns="age_months").assign(planting_date="01/02/2015", date="01/08/2020")
    with pytest.raises(OpenQuestionsError) as raised:
        site.analyze(STANDS, apply=dated, **QUICK)
    (question,) = raised.value.questions
    assert (question.code, question.name, question.in_second_file) == ("which_date_order", "apply_date_order", True)

    for order, months in [("day_first", 66), ("month_first", 60.2)]:
        result = site.analyze(STANDS, apply=dated, apply_date_order=order, **QUICK)
        assert result.applied.classes["age_months"].to_numpy() == pytest.approx(months, abs=0.1)


def test_the_questions_of_both_files_come_at_once():
    with pytest.raises(OpenQuestionsError) as raised:
        site.analyze(STANDS.assign(area_ha=10), apply=NEXT_YEAR.assign(date="01/08/2020"), **QUICK)
    assert [question.name for question in raised.value.questions] == ["area_of", "apply_date_order"]


def test_codes_of_the_second_file_leave_the_other_meanings_of_the_first():
    first = SimpleNamespace(answers=Answers(dead_codes="D", removed_codes="H,X", sound_codes="A"))
    answers = inherited_answers(first, {"dead_codes": "D,x"})
    assert (answers.dead_codes, answers.removed_codes, answers.sound_codes) == (("D", "x"), ("H",), ("A",))
