import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import multivariate_normal
from sklearn.metrics import cohen_kappa_score

from forest_core import site
from forest_core.export.report import report_html
from forest_core.figures import site_maps
from forest_core.site.example import simulate_next_year, simulate_stands
from forest_core.site.som.agreement import Crosstab, leave_one_out_lda, variance_explained

STANDS = simulate_stands(200)
FULL_VOTE = {"models": "schumacher", "epochs": 100}
QUICK = FULL_VOTE | {"maps": 2}


@pytest.fixture(scope="module")
def result():
    return site.analyze(STANDS, apply=simulate_next_year(200), **FULL_VOTE)


def true_site_index(classes):
    return classes["stand"].astype(int).map(STANDS.groupby("stand")["true_site_index_m"].first())


def test_the_papers_table_4():
    counts = np.array([[37, 48, 0], [2, 376, 133], [0, 28, 126]])
    down, across = np.repeat(np.indices((3, 3)).reshape(2, -1) + 1, counts.ravel(), axis=1)
    table = Crosstab.of(down, across, 3)

    assert (table.counts == counts).all()
    assert f"{table.agreement:.1%}" == "71.9%"
    assert table.kappa == pytest.approx(cohen_kappa_score(down, across))


def refitted_class(inputs, classes, row):
    """By the book, with the unbiased covariance that R's MASS uses and scikit-learn does not."""
    groups = [np.delete(inputs, row, axis=0)[np.delete(classes, row) == number] for number in (1, 2, 3)]
    pooled = sum((len(group) - 1) * np.cov(group.T) for group in groups) / (len(inputs) - 1 - len(groups))
    return 1 + np.argmax([len(g) * multivariate_normal.pdf(inputs[row], g.mean(axis=0), pooled) for g in groups])


@pytest.mark.parametrize("seed", range(4))
def test_leave_one_out_equals_refitting(seed):
    random = np.random.default_rng(seed)
    classes = np.repeat([1, 2, 3], [4, 25, 11])
    inputs = random.normal(0.6 * classes[:, None], 1, (40, 4))
    expected = [refitted_class(inputs, classes, row) for row in range(40)]

    assert list(leave_one_out_lda(inputs, classes)) == list(expected)
    assert list(leave_one_out_lda(np.column_stack([inputs, inputs.sum(axis=1)]), classes)) == list(expected)


@given(st.lists(st.integers(0, 99), min_size=6, max_size=30, unique=True))
def test_variance_explained_by_two_classes_is_the_squared_correlation(values):
    values = pd.Series(values, dtype=float)
    classes = pd.Series(values.index % 2)
    assert variance_explained(values, classes) == pytest.approx(values.corr(classes) ** 2, abs=1e-9)


def test_recommended_finds_the_true_site_and_published_the_age(result):
    classes, truth = result.classes, true_site_index(result.classes)
    published = site.analyze(STANDS, method="published")

    assert classes["site_index_m"].corr(truth) > 0.95
    assert variance_explained(truth, classes["som_class"]) > 0.6
    assert variance_explained(classes["age_months"], classes["som_class"]) < 0.05
    assert truth.groupby(classes["som_class"]).mean().is_monotonic_decreasing
    assert variance_explained(published.classes["age_months"], published.classes["som_class"]) > 0.4
    assert "partly sort by age" in " ".join(published.notes)
    assert published.classes["som_confidence"].isna().all()


def test_confidence_is_the_share_of_maps_that_agree(result):
    mapped = result.mapped
    ballots = np.array([one.classify(mapped.inputs.to_numpy()) for one in mapped.ensemble.maps])
    shares = (ballots == mapped.votes["som_class"].to_numpy(int)).mean(axis=0)

    assert len(ballots) == 20
    assert list(mapped.votes["som_confidence"]) == pytest.approx(list(shares))
    assert 1 / 3 <= shares.min() < 1


def test_row_order_changes_nothing():
    first, second = (site.analyze(file, **QUICK).classes for file in (STANDS, STANDS.sample(frac=1, random_state=0)))
    pd.testing.assert_frame_equal(first.drop(columns="row"), second.drop(columns="row"), check_exact=True)


def test_one_slipped_volume_does_not_take_a_class(result):
    slipped = STANDS.copy()
    slipped.loc[slipped.index[-1], ["volume_m3_ha", "basal_area_m2_ha"]] /= 100
    after = site.analyze(slipped, **QUICK)

    assert after.classes["som_class"].value_counts().min() > 20
    assert (after.mapped.inputs - result.mapped.inputs).abs().quantile(0.99).max() < 0.25
    assert f"Check row {len(slipped) + 1}." in " ".join(after.notes)


def test_gaps_and_constant_columns_are_reported_and_never_filled():
    gaps = STANDS.assign(density_trees_ha=1100, volume_m3_ha=STANDS["volume_m3_ha"].mask(STANDS["stand"] <= 4))
    result = site.analyze(gaps, **QUICK)

    assert list(result.classes["stand"][result.classes["som_class"].isna()]) == ["1", "2", "3", "4"]
    assert result.classes["guide_curve_class"].notna().all()
    assert "no map class: 4." in " ".join(result.notes)
    assert "Density (trees/ha), which never varies" in " ".join(result.notes)


def test_other_inputs_enter_as_they_are_and_an_unseen_category_is_marked():
    stands = STANDS.assign(rain=1000 + STANDS["stand"], soil=np.where(STANDS["stand"] % 2, "clay", "sand"))
    result = site.analyze(stands, {"input": ["rain", "soil"]}, apply=stands.tail(1).assign(soil="peat"), **QUICK)
    inputs = result.mapped.inputs

    assert inputs["input:rain"].corr(result.units["stand"].astype(int)) == pytest.approx(1)
    assert inputs.filter(like="soil").var().sum() == pytest.approx(1)
    assert result.tables["applied_classes"]["extrapolated"].all()


def test_a_second_file_is_classified_with_everything_frozen(result):
    columns = ["site_index_m", "guide_curve_class", "som_class", "som_confidence"]
    best = result.classes.query("guide_curve_class == 1")
    part = STANDS[STANDS["stand"].isin(best["stand"].astype(int))]
    again = site.analyze(STANDS, apply=part, **FULL_VOTE).tables["applied_classes"]

    pd.testing.assert_frame_equal(again[columns], best[columns].reset_index(drop=True))
    assert not again["extrapolated"].any()


def test_next_years_classes_stand_beside_the_earlier_ones(result):
    applied = result.tables["applied_classes"].set_index("stand")
    earlier = result.classes.set_index("stand")["guide_curve_class"][applied.index]

    assert list(applied["earlier_guide_curve_class"]) == list(earlier)
    assert (applied["guide_curve_class"] == earlier).mean() > 0.75


def test_a_second_file_of_heights_alone_gets_guide_curve_classes():
    result = site.analyze(STANDS, apply=pd.DataFrame({"age_months": [60, 200], "hdom": [32, 22]}), **QUICK)
    applied = result.tables["applied_classes"]

    assert list(applied["guide_curve_class"]) == [1, 3]
    assert applied["extrapolated"][1]
    assert "no map classes" in result.applied.notes[0]


def test_the_map_is_drawn_as_regular_hexagons(result):
    *classes, _, targets = site_maps.cluster_map(result.mapped, "stand").figure.data
    corners = np.vstack([np.column_stack([trace.x, trace.y]) for trace in classes]).reshape(-1, 8, 2)[:, :7]

    assert len(corners) == len(targets.x) == result.mapped.lattice.neurons
    assert np.linalg.norm(np.diff(corners, axis=1), axis=2) == pytest.approx(3**-0.5, abs=1e-4)
    assert sum(int(count or 0) for count in targets.text) == 200


def test_the_report_holds_the_maps_and_the_second_file(result):
    report = report_html("site", result).decode()
    assert all(words in report for words in ("U-matrix", "Site index curves", "The class of each new stand"))


@pytest.mark.parametrize("typed", [{}, {"current_equation": "chapman_richards", "current_coefficients": "36;.002;1.4"}])
def test_a_long_rotation_is_not_sorted_by_age(typed):
    random = np.random.default_rng(0)
    ages, quality = random.uniform(120, 1700, 200), random.normal(1, 0.1, 200)
    heights = 36 * quality * (1 - np.exp(-0.002 * ages)) ** 1.4
    plots = pd.DataFrame({"age_months": ages, "hdom": heights, "dg": 1.1 * heights, "stand_volume": 0.6 * heights**2})
    result = site.analyze(plots, index_age_months=600, **QUICK, **typed)

    assert result.mapped.inputs["stand_volume_m3_ha"].corr(result.units["age_months"]) == pytest.approx(0, abs=0.15)
    assert (
        variance_explained(pd.Series(quality[result.classes["row"] - 2]), result.tables["classes"]["som_class"]) > 0.6
    )
