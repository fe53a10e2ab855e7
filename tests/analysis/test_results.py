"""A result never passes for another: its settings are those used, and its tables say what they are for."""

import io
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest

from forest_core import InputError, breeding, site, taper, volume
from forest_core.allometry.volume_equations import EQUATIONS
from forest_core.analysis.catalog import CATALOG
from forest_core.breeding.example import simulate_progeny_trial
from forest_core.comparison.contest import compare
from forest_core.comparison.folds import random_folds
from forest_core.comparison.outcome import Candidate
from forest_core.errors import FitError
from forest_core.export.csv_files import csv_bytes
from forest_core.export.report import report_html
from forest_core.export.workbook import workbook_bytes
from forest_core.increment.example import simulate_remeasured_plots
from forest_core.site.example import simulate_stands
from forest_core.site.settings import SiteSettings
from forest_core.taper.example import simulate_sections
from forest_core.taper.settings import TaperSettings
from forest_core.volume.example import simulate_felled_trees
from forest_core.volume.inventory import example_tree_list

FELLED = simulate_felled_trees(60)


@pytest.fixture(scope="module")
def shootout():
    return volume.analyze(FELLED, apply=example_tree_list(6), models="spurr,husch", model="husch")


@pytest.mark.parametrize("choice", [{"seed": 7}, {"method": "published"}, {"models": "spurr"}, {"add_tip": True}])
def test_what_needs_a_refit_cannot_be_chosen(shootout, choice):
    with pytest.raises(InputError, match="needs a new fit"):
        shootout.choose(**choice)
    assert shootout.choose(seed=0, model="spurr").model == "spurr"


def test_lower_is_better_passes_to_another_age_but_not_to_another_trait():
    trees = simulate_progeny_trial(20, 3, 3).query("dbh_cm > 0").rename(columns={"height_m": "rust"})
    result = breeding.analyze(trees, {"trait": "rust"}, lower_is_better=True)
    assert result.choose(selection_trait="rust_at_36_months").settings.lower_is_better
    assert not result.choose(selection_trait="dbh_cm").settings.lower_is_better


def test_a_recipes_limits_must_be_given_again_for_another_index_age():
    saved = {"class_limits_m": [25, 30], "index_age_months": 72}
    with pytest.raises(InputError, match="`class_limits_m` was meant for another `index_age_months`"):
        SiteSettings.overlay(saved, {"index_age_months": "48"})
    assert SiteSettings.overlay(saved, {"index_age_months": "72"})["class_limits_m"] == [25, 30]
    assert SiteSettings.overlay(saved, {"index_age_months": "48", "class_limits_m": ""})["class_limits_m"] == ""


def test_a_chosen_curve_is_not_passed_off_as_the_typed_one():
    result = site.analyze(simulate_stands(30), current_coefficients="-29.24", model="schumacher", maps=1, epochs=20)
    assert "not from your curve" in result.notes[0]


@dataclass(frozen=True)
class Failing:
    error: Exception

    def fit(self, table, seed):
        raise self.error


def test_only_a_failure_to_fit_becomes_a_note_on_the_leaderboard():
    def contest(error):
        candidates = [Candidate("spurr", "Spurr", EQUATIONS["spurr"]), Candidate("other", "Other", Failing(error))]
        return compare(FELLED, "volume_m3", candidates, random_folds(np.arange(60), "trees", 0), 0)

    assert contest(FitError("too few rows")).failures == {"other": "too few rows"}
    with pytest.raises(ValueError, match="shapes"):
        contest(ValueError("shapes do not match"))


@pytest.mark.parametrize(
    ("values", "words"),
    [
        ({"kerf_cm": "wide"}, "Give a number"),
        ({"kerf_cm": "21"}, "It must be 20 or less"),
        ({"kerf_cm": "1,500"}, "Write 1500 or 1.5,"),
        ({"seed": "1.5"}, "Give a whole number"),
        ({"cutting": "best"}, "Choose 'priority' or 'highest_value'"),
        ({"products": "Saw:20:3:"}, "entry 1, `price_per_m3` cannot be empty"),
    ],
)
def test_a_bad_setting_is_explained_in_our_own_words(values, words):
    with pytest.raises(InputError, match=words):
        TaperSettings.parse(values)
    assert TaperSettings.parse({"kerf_cm": "0,125"}).kerf_cm == 0.125


def test_tables_say_which_model_bark_and_trait_they_are_for(shootout):
    for stem in ("volume_table", "trees", "plots", "inventory"):
        assert set(shootout.tables[stem]["model"]) == {"husch"}
    assert set(shootout.tables["totals_by_model"]["model"]) == {"spurr", "husch"}

    trees = CATALOG["taper"].load().application.file.simulate()
    cut = taper.analyze(simulate_sections(20), apply=trees, models="kozak_1988", logs_under_bark=True).tables
    assert [set(cut[stem]["bark_basis"]) for stem in ("coefficients", "logs")] == [{"over"}, {"under"}]

    listed = breeding.analyze(simulate_progeny_trial(20, 3, 3), models="ln_ln").tables["selected_trees"]
    assert set(zip(listed["trait"], listed["age_months"], strict=True)) == {("volume_m3", 72)}


def test_simulated_data_mark_all_that_is_made_from_them(shootout):
    mixed = volume.analyze(FELLED.assign(simulated="yes"), apply=example_tree_list(6), models="spurr")
    assert all("simulated" in table for table in mixed.tables.values())
    assert "do not describe your forest" in report_html("volume", mixed).decode()
    assert volume.analyze(csv_bytes(mixed.tables["felled_trees"]), models="spurr").simulation_warning
    assert not any("simulated" in table for table in shootout.tables.values())


def test_formulas_follow_the_decimal_comma_and_the_report_typesets_them(shootout):
    equations = shootout.tables["equations"]
    with_commas = equations["spreadsheet_formula"][0].replace(".", ",")
    workbook = pd.read_excel(io.BytesIO(workbook_bytes({"equations": equations}, True)), engine="openpyxl")
    report = report_html("volume", shootout, decimal_commas=True).decode().partition("</head>")[2]

    assert with_commas in csv_bytes(equations, semicolons=True).decode()
    assert with_commas == workbook["spreadsheet_formula"][0]
    assert with_commas in report
    assert "<math" in report and "\\ln" not in report and "\\exp" not in report


def test_a_tree_that_is_left_out_is_named_by_its_labels():
    trees = FELLED.assign(dbh_cm=FELLED["dbh_cm"].mask(FELLED["tree"] == 17, 5005))
    result = volume.analyze(trees, models="spurr")
    assert list(result.tables["excluded_rows"]["tree"]) == ["17"]
    assert "tree 17" in result.data.exclusions[0].text


@pytest.mark.parametrize(
    ("key", "first", "settings"),
    [
        ("site", simulate_stands(40), {"models": "schumacher", "maps": 2, "epochs": 20}),
        ("volume", FELLED, {"models": "spurr,xgboost", "model": "xgboost"}),
        ("taper", simulate_sections(15), {"models": "kozak_1988"}),
        ("increment", simulate_remeasured_plots(10), {"models": "linear"}),
    ],
)
def test_a_result_is_applied_later_as_it_would_have_been_at_once(key, first, settings):
    second = CATALOG[key].load().application.file.simulate().head(200)
    at_once = CATALOG[key].analyze(first, apply=second, **settings).tables
    later = CATALOG[key].analyze(first, **settings).apply(second).tables

    assert later.keys() == at_once.keys()
    for stem, table in later.items():
        pd.testing.assert_frame_equal(table, at_once[stem])


def test_applying_takes_answers_and_choices_but_nothing_that_needs_a_refit(shootout):
    trees = example_tree_list(6).drop(columns="plot_area_m2")
    plots = shootout.apply(trees, plot_area_m2=900, model="spurr").tables["plots"]
    assert (set(plots["plot_area_m2"]), set(plots["model"])) == ({900}, {"spurr"})
    with pytest.raises(InputError, match="needs a new fit"):
        shootout.apply(trees, seed=3)
