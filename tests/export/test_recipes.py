"""An answer in a recipe holds for the headers and codes that it was given for."""

import hashlib
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from forest_core import volume
from forest_core.analysis.catalog import CATALOG
from forest_core.analysis.definition import GivenFile
from forest_core.export.recipe import read_recipe, recipe_bytes
from forest_core.findings import OpenQuestionsError
from forest_core.site.example import simulate_stands
from forest_core.volume.example import simulate_felled_trees
from forest_core.volume.inventory import example_tree_list

VERSION_1 = json.loads(Path(__file__).with_name("run_version_1.json").read_text())
FELLED = simulate_felled_trees(100).rename(columns={"dbh_cm": "CAP", "clone": "Material"})
FELLED["CAP"] *= np.pi
TREES = example_tree_list(6).query("dbh_cm > 0")[["plot", "plot_area_m2", "tree", "dbh_cm", "height_m"]]
WITH_F = TREES.assign(status=np.where(TREES["tree"] % 10 == 0, "F", "N"))
WITH_M = WITH_F.assign(status=WITH_F["status"].mask(TREES["tree"] % 10 == 3, "M"))
WITH_CREW = WITH_F.assign(crew="North")


def saved(table):
    return table.to_csv(index=False).encode()


def replay(recipe, first, second=None, apply_columns=None, **settings):
    key = recipe["analysis"]
    recipe = read_recipe(json.dumps(recipe).encode(), key)
    listed = None if second is None else GivenFile(saved(second), apply_columns or {}, recipe.second)
    return CATALOG[key].load().analyze(GivenFile(saved(first), {}, recipe.first), listed, recipe.settings | settings)


def questions_of(*arguments, **settings):
    with pytest.raises(OpenQuestionsError) as raised:
        replay(*arguments, **settings)
    return raised.value.questions


def run(trees, **answers):
    return volume.analyze(saved(FELLED), apply=saved(trees), models="spurr", seed=7, **answers)


def recipe_of(trees, **answers):
    return json.loads(recipe_bytes("volume", run(trees, **answers)))


def volumes(result):
    return list(result.tables["plots"]["volume_m3_ha"])


def version_1(trees, **settings):
    columns = {name: [name] for name in ("plot", "tree", "status")}
    columns |= {"plot_area": ["plot_area_m2:m2"], "dbh": ["dbh_cm:cm"], "height": ["height_m:m"]}
    return VERSION_1 | {
        "settings": VERSION_1["settings"]
        | {"models": ["spurr"], "current_coefficients": [], "dead_codes": ["F"]}
        | settings,
        "apply_file_digest": hashlib.sha256(saved(trees)).hexdigest(),
        "apply_columns": columns,
    }


def test_a_recipe_records_the_headers_and_codes_that_were_seen():
    recipe = recipe_of(WITH_CREW, dead_codes="F")

    assert recipe["format_version"] == 2
    assert (recipe["headers"], recipe["codes"]) == (list(FELLED), [])
    assert (recipe["apply_headers"], recipe["apply_codes"]) == (list(WITH_CREW), ["F", "N"])


@pytest.fixture(params=[1, 2], ids=["version 1", "version 2"])
def recipe_with_f(request):
    return version_1(WITH_F) if request.param == 1 else recipe_of(WITH_F, dead_codes="F")


def test_a_recipe_asks_nothing_of_its_own_file(recipe_with_f):
    assert volumes(replay(recipe_with_f, FELLED, WITH_F)) == pytest.approx(volumes(run(WITH_F, dead_codes="F")))


def test_a_code_that_is_new_since_the_recipe_is_asked_about(recipe_with_f):
    (question,) = questions_of(recipe_with_f, FELLED, WITH_M)
    assert question.code == "new_codes"
    assert "M" in question.values["codes"] and "F" not in question.values["codes"]

    answered = replay(recipe_with_f, FELLED, WITH_M, dead_codes="F,M", sound_codes="N")
    assert volumes(answered) == pytest.approx(volumes(run(WITH_M.query("status == 'N'").drop(columns="status"))))


def test_known_codes_are_not_asked_about_in_another_file():
    recipe = recipe_of(WITH_F, dead_codes="F")
    assert len(volumes(replay(recipe, FELLED, WITH_F.query("plot > 1")))) == 5


def test_a_status_column_that_is_new_since_the_recipe_is_asked_about():
    recipe = recipe_of(TREES)
    (question,) = questions_of(recipe, FELLED, WITH_F)
    assert (question.code, question.name, question.in_second_file) == ("unused_column", "status", True)

    answered = replay(recipe, FELLED, WITH_F, {"status": "status"}, dead_codes="F")
    assert volumes(answered) == volumes(run(WITH_F, dead_codes="F"))
    assert volumes(replay(recipe, FELLED, WITH_F, ignore="status")) == volumes(run(TREES))


@pytest.mark.parametrize("header", ["status", "remarks"])
def test_a_column_that_was_empty_for_the_recipe_is_asked_about_once_it_holds_deaths(header):
    recipe = recipe_of(TREES.assign(**{header: ""}))
    with_deaths = TREES.assign(**{header: np.where(TREES["tree"] % 10 == 0, "dead", "")})
    assert [question.name for question in questions_of(recipe, FELLED, with_deaths)] == ["status"]


def test_version_1_confirms_the_unused_columns_of_its_own_file_only():
    recipe = version_1(WITH_F)
    recipe["apply_columns"]["status"] = []
    recipe["settings"]["dead_codes"] = None
    assert replay(recipe, FELLED, WITH_F).applied.data.unused == ("status",)

    (question,) = questions_of(recipe, FELLED, WITH_M)
    assert (question.code, question.values["header"]) == ("unused_column", "status")


def test_version_1_guesses_no_role_that_it_did_not_know():
    counted = WITH_F.assign(count=2)
    assert replay(version_1(counted), FELLED, counted).applied.data.unused == ("count",)
    assert "count" in [question.name for question in questions_of(version_1(WITH_F), FELLED, counted)]


def test_automatic_stays_valid_and_asks_only_where_readings_differ():
    stands = simulate_stands(30)[["stand", "area_ha", "age_months", "dominant_height_m"]]
    settings = {"models": ["schumacher"], "area_of": "automatic"}
    columns = {"area": ["area_ha:ha"], "age": ["age_months:months"]}
    recipe = {"format_version": 1, "analysis": "site", "columns": columns, "settings": settings}

    total_ha = stands.drop_duplicates("stand")["area_ha"].sum()
    assert replay(recipe, stands).classes["area_ha"].sum() == pytest.approx(total_ha)
    assert [question.code for question in questions_of(recipe, stands.assign(area_ha=10))] == ["whose_area"]


@pytest.mark.parametrize(("header", "role", "relationship"), [("Clone", "clone", None), ("Progeny", "family", 0.25)])
def test_version_1_keeps_what_the_header_of_its_families_meant(header, role, relationship):
    stored = {"format_version": 1, "analysis": "breeding", "columns": {"family": [header]}, "settings": {}}
    recipe = read_recipe(json.dumps(stored).encode(), "breeding")

    assert {name: texts for name, texts in recipe.columns.items() if texts} == {role: [header]}
    assert recipe.settings.get("relationship") == relationship


def test_a_second_files_own_answers_are_replayed():
    dated = TREES.assign(date="01/02/2024")
    recipe = recipe_of(dated, apply_date_order="month_first")

    assert (recipe["settings"]["date_order"], recipe["settings"]["apply_date_order"]) == (None, "month_first")
    pd.testing.assert_frame_equal(
        replay(recipe, FELLED, dated).tables["plots"], run(dated, apply_date_order="month_first").tables["plots"]
    )
