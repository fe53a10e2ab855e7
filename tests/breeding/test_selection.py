import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from forest_core import InputError, breeding
from forest_core.breeding.genetics.selection import effective_size
from forest_core.findings import RefusalError
from tests.breeding.trials import measured_trial, parameters, quick, trial


@pytest.fixture(scope="module")
def result():
    return breeding.analyze(trial(families=30, variances=(0.25, 0, 0.1), survival=0.9))


@settings(max_examples=20)
@given(st.floats(0.01, 1), st.integers(1, 12), st.integers(1, 80))
def test_choices_need_no_refit_and_keep_the_best(result, share, cap, wanted):
    chosen = result.choose(selected_share=share, max_per_family=cap, trees_to_keep=wanted)
    families, trees = chosen.selection.families, chosen.selection.trees
    allowed = chosen.breeding_values.sort_values("breeding_value", ascending=False).groupby("family").head(cap)

    assert chosen.analysis is result.analysis
    assert abs(families["selected"].sum() - max(30 * share, 1)) <= 0.5
    assert set(families.index[families["selected"]]) == set(families["blup"].nlargest(chosen.selection.count).index)
    assert list(trees["row"]) == list(allowed["row"].head(wanted))


def test_gain_falls_with_the_share_kept_and_with_diversity(result):
    by_share, by_cap = result.tables["gain_by_share"], result.tables["gain_by_cap"]

    assert by_share["gain"].is_monotonic_decreasing
    assert list(by_share.iloc[-1][["gain", "low", "high"]]) == pytest.approx([0, 0, 0], abs=1e-6)
    assert len(by_cap) > 2
    assert by_cap["gain"].is_monotonic_increasing
    assert by_cap["effective_size"].is_monotonic_decreasing


def test_effective_size_is_the_status_number():
    assert effective_size(np.ones(10), 0.25) == pytest.approx(10)
    assert effective_size(np.array([2, 1]), 0.25) == pytest.approx(9 / (3 + 2 * 0.25))
    assert effective_size(np.array([5, 5]), 1) == pytest.approx(2)


def test_lower_is_better_reverses_the_choice(result):
    reverse = result.choose(lower_is_better=True).selection

    assert list(reverse.families.index) == list(result.selection.families.index[::-1])
    assert (reverse.gains["gain"] < 0).all()
    assert reverse.trees["breeding_value"].iloc[0] == result.breeding_values["breeding_value"].min()


def test_controls_are_compared_but_never_estimated_or_selected():
    trees = trial(variances=(0.3, 0, 0.1))
    check = trees.groupby("block", as_index=False)["trait"].mean().assign(family="Check", tree=1)
    with_check = breeding.analyze(pd.concat([trees, check.assign(trait=check["trait"] + 3)]), controls="check")

    pd.testing.assert_series_equal(parameters(with_check), parameters(breeding.analyze(trees)))
    assert "Check" not in {*with_check.tables["families"]["family"], *with_check.tables["selected_trees"]["family"]}
    assert with_check.tables["controls"]["lead_over_trial"].item() == pytest.approx(3)
    with pytest.raises(RefusalError) as raised:
        breeding.analyze(trees, controls="Check")
    assert (raised.value.code, raised.value.finding.values["name"]) == ("no_such_control", "Check")


def test_family_labels_and_row_order_change_nothing():
    trees = measured_trial()
    trees.loc[(trees.index % 3 > 0) & (trees["dbh_cm"] > 0), "height_m"] = np.nan
    names = dict(zip(trees["family"].unique(), np.random.default_rng(0).permutation(20) + 1, strict=True))
    other = trees.assign(family=trees["family"].map(names)).sample(frac=1, random_state=0)
    first, second = (quick(table, models="network,ln_ln", model="network") for table in (trees, other))

    assert [str(names[family]) for family in first.selection.families.index] == list(second.selection.families.index)
    for stem, column in [("families", "blup"), ("selected_trees", "breeding_value"), ("leaderboard", "rmse")]:
        assert list(second.tables[stem][column]) == pytest.approx(list(first.tables[stem][column]), rel=1e-4)
    pd.testing.assert_frame_equal(first.tables["heights_needed"], second.tables["heights_needed"])


def test_another_trait_is_selected_by_its_key():
    trees = trial(variances=(0.5, 0, 0.1)).assign(opposite=lambda trees: 50 - trees["trait"], flat=3)
    result = breeding.analyze(trees, {"trait": ["trait", "opposite", "flat"]})

    assert result.choose(selection_trait="opposite").selection.kept[0] == result.selection.families.index[-1]
    assert result.tables["trait_correlations"]["pearson"].item() == pytest.approx(-1)
    assert any("flat cannot be analysed" in note for note in result.notes)
    with pytest.raises(InputError, match="one of: trait, opposite"):
        result.choose(selection_trait="flat")
