"""Every analysis that takes a file finds the same faults in it, and none asks anything of a clean one."""

import importlib
import pkgutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import forest_core
from forest_core import increment, site, taper, volume
from forest_core.analysis.catalog import CATALOG
from forest_core.analysis.files import Seen
from forest_core.findings import OpenQuestionsError, Wording
from forest_core.increment.example import simulate_remeasured_plots, simulate_tree_list
from forest_core.site.example import simulate_stands
from forest_core.tables.answers import Answers, FileOptions
from forest_core.taper.example import simulate_sections
from forest_core.volume.example import simulate_felled_trees

SECTIONS = simulate_sections(30).drop(columns=["bark_cm", "region"])
FAULTS = {"text": lambda _: "12..5", "negative": lambda value: -value, "slip": lambda value: 100 * value}
faulty_cells = given(st.dictionaries(st.integers(0, 119), st.sampled_from(list(FAULTS)), min_size=1, max_size=3))
few_examples = settings(max_examples=6)


def with_faults(table, column, faults):
    table = table.astype({column: object})
    for position, fault in faults.items():
        table.loc[position, column] = FAULTS[fault](table.loc[position, column])
    return table


def faults_found(result):
    return {(one.code, one.rows) for one in result.data.findings if one.level in ("excluded", "blanked")}


def assert_alike(results, faults):
    first, *others = map(faults_found, results)
    assert {row for _, rows in first for row in rows} >= {position + 2 for position in faults}
    assert others == [first] * len(others)


@few_examples
@faulty_cells
def test_sections(faults):
    sections = with_faults(SECTIONS, "section_diameter_cm", faults)
    by_volume = volume.analyze(sections, models="spurr", breast_height_m=1.2)
    assert_alike([by_volume, taper.analyze(sections, models="kozak_1988", breast_height_m=1.2)], faults)


@few_examples
@faulty_cells
def test_a_tree_list(faults):
    trees = with_faults(simulate_tree_list(6).drop(columns="species"), "dbh_cm", faults)
    results = [
        volume.analyze(simulate_felled_trees(60)[["dbh_cm", "volume_m3"]], apply=trees, models="husch"),
        increment.analyze(simulate_remeasured_plots(12).drop(columns="species"), apply=trees, models="linear"),
    ]
    assert_alike([result.applied for result in results], faults)


@few_examples
@faulty_cells
def test_plots_as_a_first_and_as_a_second_file(faults):
    plots = with_faults(simulate_stands(40)[["stand", "age_months", "dominant_height_m"]], "dominant_height_m", faults)
    result = site.analyze(plots, apply=plots, models="schumacher", maps=1, epochs=20)
    assert_alike([result, result.applied], faults)


def questions_about(key, table):
    analysis = CATALOG[key].load()
    kind, answers = analysis.file, Answers()
    raw = kind.read(table, FileOptions())
    checked = kind.check(raw, kind.columns(raw, {}, answers, Seen()), {}, answers, Seen())
    try:
        analysis.prepare(checked, analysis.parse(analysis.example_settings)[0]).settled()
    except OpenQuestionsError as error:
        return [question.code for question in error.questions]
    return []


@pytest.mark.parametrize("key", CATALOG)
def test_a_clean_file_is_asked_nothing_but_its_codes(key):
    analysis = CATALOG[key].load()
    table = analysis.file.example().assign(crew="North")
    assert questions_about(key, table) == []
    if "status" in analysis.file.schema:
        coded = table.assign(status=["X" if row % 50 == 0 else "Y" for row in range(len(table))])
        assert questions_about(key, coded) == ["which_codes"]


def test_each_code_has_one_meaning():
    for module in pkgutil.walk_packages(forest_core.__path__, "forest_core."):
        if module.name.endswith(".wording"):
            importlib.import_module(module.name)
    codes = [member.name for wording in Wording.__subclasses__() for member in wording]
    assert len(codes) > 100
    assert {code for code in codes if codes.count(code) > 1} == set()


def test_rounded_areas_that_repeat_by_chance_are_still_those_of_the_stands():
    assert questions_about("site", simulate_stands(1000).round({"area_ha": 0}).eval("area_ha = area_ha + 1")) == []
