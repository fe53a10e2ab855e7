from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

from forest_core import site
from forest_core.findings import OpenQuestionsError


@pytest.fixture(scope="module")
def results(data):
    return {
        "manejo": site.analyze(data / "site/manejo_ifc.csv"),
        "exfm17": site.analyze(data / "site/forestmangr_exfm17.csv", index_age_months=64, model="schumacher"),
    }


@pytest.mark.parametrize(
    ("file", "model"),
    [
        ("exfm17", "schumacher"),
        ("exfm17", "chapman_richards"),
        ("manejo", "schumacher"),
        ("manejo", "bailey_clutter_polymorphic"),
        ("manejo", "chapman_richards_polymorphic"),
    ],
)
def test_fits_match_r(results, reference, file, model):
    expected = reference["site"][f"{file}_{model}"]
    fit = results[file].tables["coefficients"].query("model == @model")

    assert list(fit["estimate"]) == pytest.approx(expected["coefficients"], rel=1e-4)
    assert list(fit["std_error"]) == pytest.approx(expected["std_errors"], rel=1e-3)


def test_pooled_schumacher_gives_forestmangrs_site_index(results, data):
    expected = pd.read_csv(data / "site/forestmangr_exfm17.csv")["S"]
    assert list(results["exfm17"].tables["site_indices"]["site_index_m"]) == pytest.approx(list(expected), rel=1e-9)


def test_map_classes_measure_the_site_and_not_its_age(results):
    explained = results["manejo"].explained.set_index("method")

    assert explained.loc["som", "age_percent"] < 10
    assert explained.loc["som", "site_index_percent"] > 55
    assert explained.loc["som_as_published", "age_percent"] > 50


def test_classes_hardly_depend_on_the_seed(data):
    runs = [site.analyze(data / "site/manejo_ifc.csv", seed=seed, models="schumacher") for seed in range(5)]
    indices = [adjusted_rand_score(a.classes["som_class"], b.classes["som_class"]) for a, b in combinations(runs, 2)]
    assert np.median(indices) >= 0.85


def test_each_stands_area_is_counted_once(results, data):
    stands = pd.read_csv(data / "site/manejo_ifc.csv", sep=";", decimal=",").drop_duplicates("talhao")
    assert results["manejo"].classes["area_ha"].sum() == pytest.approx(stands["area"].sum())


def test_plot_numbers_that_restart_in_each_stratum(data):
    file = data / "site/forestmangr_exfm14.csv"
    result = site.analyze(file, {"age": "age:months"})

    assert len(result.classes) == pd.read_csv(file).groupby(["strata", "plot"]).ngroups
    assert len(result.data.excluded) == 6


def test_feet_and_years_are_asked_about(data):
    with pytest.raises(OpenQuestionsError) as raised:
        site.analyze(data / "site/r_loblolly.csv")
    asked = [(question.code, question.name) for question in raised.value.questions]
    assert asked == [("which_unit", "age"), ("which_unit", "dominant_height")]


def test_a_second_file_takes_the_volume_that_was_chosen_for_the_first(data):
    file = data / "site/manejo_ifc.csv"
    result = site.analyze(file, {"stand_volume": "vtsc"}, apply=file, models="schumacher", maps=3, epochs=100)

    assert result.applied.data.headers_of("stand_volume") == ("vtsc",)
    assert list(result.applied.classes["som_class"]) == list(result.classes["som_class"])
