import pandas as pd
import pytest

from forest_core import breeding
from forest_core.cli import main
from forest_core.findings import OpenQuestionsError

NAMES_IN_R = {
    "family": "family_variance",
    "mum": "family_variance",
    "family:block": "plot_variance",
    "mum:site": "family_site_variance",
    "Residual": "within_plot_variance",
}


def assert_components(parameters, expected):
    found = parameters.query("method == 'reml'").set_index("parameter")["estimate"].filter(set(NAMES_IN_R.values()))
    assert dict(found) == pytest.approx({NAMES_IN_R[name]: value for name, value in expected.items()}, rel=1e-4)


def test_ramalho_needs_no_mapping_and_matches_r(data, reference):
    result, expected = breeding.analyze(data / "breeding/labestData_RamalhoTb7.1.csv"), reference["breeding"]

    assert list(result.tables["anova"]["mean_square"]) == pytest.approx(list(expected["ramalho_mean_squares"].values()))
    assert dict(result.selection.families["blup"]) == pytest.approx(expected["ramalho_family_blup"], rel=1e-4)
    assert_components(result.tables["genetic_parameters"], expected["ramalho_reml"])
    assert not result.selection.is_established


@pytest.mark.parametrize(("provenance", "case"), [({"provenance": ""}, "open_pollinated"), ({}, "within_provenance")])
def test_globulus_matches_r(data, reference, provenance, case):
    result = breeding.analyze(data / "breeding/breedR_globulus.csv", {"trait": "phe_X", **provenance})

    assert len(result.data.rows) == 834
    assert_components(result.tables["genetic_parameters"], reference["breeding"][f"globulus_{case}"]["reml"])


def test_douglas_matches_r_by_command_line(data, reference, tmp_path):
    flags = ["--column", "trait=C13", "--column", "provenance=", "--out", str(tmp_path)]
    assert main(["run", "breeding", str(data / "breeding/breedR_douglas.csv"), *flags]) == 0

    expected = reference["breeding"]["douglas_three_sites"]
    assert len(pd.read_csv(tmp_path / "excluded_rows.csv")) == 9630 - expected["n"]
    assert_components(pd.read_csv(tmp_path / "genetic_parameters.csv"), expected["reml"])


def test_a_trait_of_one_site_is_analysed_there(data):
    result = breeding.analyze(data / "breeding/breedR_douglas.csv", {"trait": ["C13", "H05"]})

    assert set(result.analyses["H05"].genetics.trees["site"]) == {"s1"}
    assert result.analyses["H05"].survival_percent.min() == 100
    assert result.trait_correlations["pearson"].item() > 0.5


@pytest.mark.parametrize("name", ["globulus", "douglas"])
def test_a_trait_that_headers_cannot_tell_is_asked_for(data, name):
    with pytest.raises(OpenQuestionsError) as raised:
        breeding.analyze(data / f"breeding/breedR_{name}.csv")
    assert [question.name for question in raised.value.questions] == ["trait"]
