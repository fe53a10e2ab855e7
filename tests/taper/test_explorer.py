import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from forest_core import InputError
from forest_core.taper.example import simulate_sections

PINE = pd.DataFrame({"dbh_cm": [25.0], "height_m": [17.0], "stratum": ["Gangwon"]})


@settings(max_examples=8)
@given(seed=st.integers(0, 10_000))
def test_every_models_stem_tapers_inverts_and_adds_up(result, published, seed):
    random = np.random.default_rng(seed)
    dbh_cm = random.uniform(3, 70, 30)  # well beyond the felled trees
    trees = pd.DataFrame({"dbh_cm": dbh_cm, "height_m": 2 + dbh_cm * random.uniform(0.3, 1.1, 30)})
    trees["stratum"] = random.choice(["Gangwon", "Central", "unseen"], 30)
    heights_m = np.linspace(1.2, trees["height_m"], 300).T
    for run, under_bark in [(result, False), (result, True), (published, False)]:
        for key in run.comparison.ranked:
            stems = run.stems(trees, key, under_bark)
            diameters_cm = stems.diameter_at(heights_m)
            assert (np.diff(diameters_cm) <= 1e-9).all() and (diameters_cm[:, -1] == 0).all(), key

            at = random.integers(1, 290)
            found_m = stems.height_at(diameters_cm[:, at])
            assert stems.diameter_at(found_m) == pytest.approx(diameters_cm[:, at], abs=1e-8), key
            narrowing = diameters_cm[:, at] > stems.diameter_at(heights_m[:, at] + 1e-7) + 1e-11
            assert found_m[narrowing] == pytest.approx(heights_m[narrowing, at], abs=1e-4), key

            pieces_m3 = np.diff(stems.volume_below(heights_m))
            assert (pieces_m3 >= -1e-12).all(), key
            integral_m3 = np.trapezoid(np.pi / 40_000 * diameters_cm**2, heights_m)
            assert pieces_m3.sum(axis=1) == pytest.approx(integral_m3, rel=2e-3), key
            assert stems.volume_below(1.2) + pieces_m3.sum(axis=1) == pytest.approx(stems.volume_m3), key


def test_a_tree_gets_the_same_stem_alone_and_in_a_long_list(result):
    trees = result.trees.sample(2100, replace=True, random_state=0)
    for key in ("kozak_1988_by_stratum", "network"):
        alone = result.stems(trees.tail(1), key).diameters_cm[0]
        assert result.stems(trees, key).diameters_cm[-1] == pytest.approx(alone)


def test_no_stratum_gets_the_pooled_equation(result):
    bare = PINE.drop(columns="stratum")
    pooled_m3 = result.stems(PINE, "kozak_1988").volume_m3
    assert result.stems(bare, "kozak_1988_by_stratum").volume_m3 == pooled_m3
    assert result.stems(PINE, "kozak_1988_by_stratum").volume_m3 != pooled_m3


@pytest.mark.parametrize(
    ("ask", "words"),
    [
        (lambda result: result.explore(PINE).height_m(80), "nowhere 80 cm"),
        (lambda result: result.explore(PINE).diameter_cm(17.5), "no 17.5 m mark"),
        (lambda result: result.explore(PINE).volume_m3(9, 3), "must start below"),
        (lambda result: result.explore(PINE.assign(height_m=1.0)), "above breast height"),
        (lambda result: result.explore(PINE, upper=(20, 10)), "not at 20 m"),
        (lambda result: result.explore(PINE, upper=(8, 170)), "does not suit"),
    ],
)
def test_an_impossible_question_gets_a_message(result, ask, words):
    with pytest.raises(InputError, match=words):
        ask(result)


def test_a_tree_unlike_the_felled_ones_is_marked(result):
    assert not result.explore(PINE).cautions
    assert "extrapolation" in result.explore(PINE.assign(dbh_cm=12.0, height_m=21.0)).cautions[0]


def test_on_new_trees_bands_hold_and_an_upper_diameter_helps(result):
    errors_cm, inside = {"before": [], "after": []}, {"before": [], "after": []}
    for _, sections in simulate_sections(80, seed=9).rename(columns={"region": "stratum"}).groupby("tree"):
        heights_m, diameters_cm = sections[["section_height_m", "section_diameter_cm"]].to_numpy().T
        known = np.abs(heights_m / sections["height_m"].iloc[0] - 0.45).argmin()
        for when, upper in [("before", None), ("after", (heights_m[known], diameters_cm[known]))]:
            view = result.explore(sections.head(1), upper=upper, rivals=[])
            for at_m, measured_cm in np.delete(np.c_[heights_m, diameters_cm], known, axis=0):
                low_cm, high_cm = view.diameter_limits_cm(at_m)
                errors_cm[when].append(view.diameter_cm(at_m) - measured_cm)
                inside[when].append(low_cm <= measured_cm <= high_cm)
    assert np.std(errors_cm["after"]) < 0.8 * np.std(errors_cm["before"])
    assert [np.mean(hits) for hits in inside.values()] == pytest.approx([0.95, 0.95], abs=0.03)


def test_under_bark_matches_the_measured_bark(result):
    sections, position = result.data.rows, result.data.rows["tree_number"].to_numpy()
    over_cm, under_cm = (
        result.stems(result.trees, under_bark=peeled).diameter_of(position, sections["section_height_m"].to_numpy())
        for peeled in (False, True)
    )
    assert np.mean(over_cm - under_cm) == pytest.approx(2 * sections["bark_cm"].mean(), rel=0.02)
    assert np.corrcoef(over_cm - under_cm, sections["bark_cm"])[0, 1] > 0.9
