import numpy as np
import pandas as pd
import pytest

from forest_core import InputError, taper
from forest_core.figures.taper import report_charts
from forest_core.figures.taper_stems import suspect_profile
from forest_core.taper.checks import suspect_profiles
from forest_core.taper.published import PUBLISHED_EQUATIONS, split_trees

DIAMETER, SECTION_HEIGHT = "section_diameter_cm", "section_height_m"


def quick(sections, **settings):
    return taper.analyze(sections, **{"models": "kozak_1988", "breast_height_m": 1.2} | settings)


def changed(sections, rows, column, factor):
    return sections.assign(**{column: sections[column].mask(rows, sections[column] * factor)})


def test_every_contender_runs_and_strata_help(result):
    rmse = result.tables["leaderboard"].set_index("model")["rmse"]
    assert len(rmse) == 11 and rmse.notna().all()
    assert rmse["kozak_1988_by_stratum"] < rmse["kozak_1988"] < rmse["demaerschalk"]
    assert all(chart.figure.data for chart in report_charts(result))


def test_row_order_changes_nothing(sections):
    first, second = (quick(rows, models="bi_2000,network,xgboost") for rows in (sections, sections.sample(frac=1)))
    pd.testing.assert_frame_equal(first.tables["leaderboard"], second.tables["leaderboard"])


def test_a_trees_diameters_never_reach_its_own_predictions(sections):
    own = sections["tree"] == 7
    first, second = (
        quick(rows, models="kozak_1988_by_stratum,network,xgboost").tables["predictions"]
        for rows in (sections, changed(sections, own, DIAMETER, 1.08))
    )
    is_own = first["row"].isin(sections.index[own] + 2)
    assert first["predicted"][is_own].equals(second["predicted"][is_own])
    assert not first["predicted"][~is_own].equals(second["predicted"][~is_own])


def test_the_scored_profile_is_the_one_that_is_cut(sections):
    typed = next(iter(PUBLISHED_EQUATIONS.values())).current_coefficients
    run = quick(sections, models="current", current_coefficients=typed)
    rows = run.data.rows
    cut_cm = run.stems(run.trees).diameter_of(rows["tree_number"].to_numpy(), rows[SECTION_HEIGHT].to_numpy())
    assert run.comparison.held_out["current"].to_numpy() == pytest.approx(cut_cm)


def test_cones_give_their_known_volume(sections):
    cone_cm = 1.1 * sections["dbh_cm"] * (1 - sections[SECTION_HEIGHT] / sections["height_m"])
    run = quick(sections.assign(**{DIAMETER: cone_cm}), models="schopfer")
    cone_m3 = np.pi / 120_000 * (1.1 * run.trees["dbh_cm"]) ** 2 * run.trees["height_m"]
    assert run.stems(run.trees).volume_m3 == pytest.approx(cone_m3.to_numpy())
    assert run.tables["stem_errors"]["volume_rmse_percent"].item() < 1e-6


def test_volume_and_top_fifth_scores_follow_from_the_predictions(sections):
    run = quick(sections)
    rows = sections.assign(predicted=run.tables["predictions"]["predicted"])
    top = rows[rows[SECTION_HEIGHT] > 0.8 * rows["height_m"]]
    assert run.tables["stem_errors"]["top_fifth_bias_cm"].item() == pytest.approx(
        (top["predicted"] - top[DIAMETER]).mean()
    )
    tree = rows[rows["tree"] == 1]
    area_m2, at_m = np.pi / 40_000 * tree["predicted"].to_numpy() ** 2, tree[SECTION_HEIGHT].to_numpy()
    ends_m3 = area_m2[0] * at_m[0] + area_m2[-1] * (tree["height_m"].iloc[0] - at_m[-1]) / 3
    volume_m3 = run.tables["stem_volumes"].query("tree == '1'")["predicted_m3"].item()
    assert volume_m3 == pytest.approx(np.trapezoid(area_m2, at_m) + ends_m3)


def test_the_inflection_point_reaches_the_fit(sections):
    a0, a1, a2 = (run := quick(sections, inflection_point=0.15)).tables["coefficients"]["estimate"][:3]
    stem = run.stems(pd.DataFrame({"dbh_cm": [25.0], "height_m": [17.0]}))
    assert stem.diameter_at(0.15 * 17) == pytest.approx(a0 * 25**a1 * a2**25, rel=1e-3)  # X is 1 there


def test_a_missing_dbh_is_interpolated_and_said(sections):
    run = quick(sections.drop(columns="dbh_cm"))
    assert sorted(run.trees["dbh_cm"]) == pytest.approx(sorted(sections.groupby("tree")["dbh_cm"].first()))
    assert "interpolated" in run.data.findings[0].text


@pytest.mark.parametrize(
    ("column", "factor", "whole_tree", "problem", "left_out"),
    [
        (SECTION_HEIGHT, 10, False, "is above Total height", "row"),
        ("height_m", 1.1, False, "two values of Total height", "tree"),
        (DIAMETER, 1.3, False, "jumps upward", "nothing"),
        (DIAMETER, 0.1, False, "far from the sections on both sides", "row"),
        ("dbh_cm", 1.6, True, "far from its tree's sections", "tree"),
        ("height_m", 3.3, True, "sections taper out", "tree"),
    ],
)
def test_a_fault_is_found_and_its_profile_shown(sections, column, factor, whole_tree, problem, left_out):
    tree = sections["tree"] == 5
    run = quick(changed(sections, tree & (whole_tree or sections[SECTION_HEIGHT] == 5.2), column, factor))
    assert len(run.data.excluded) == {"nothing": 0, "row": 1, "tree": tree.sum()}[left_out]
    assert len(run.data.excluded) + len(run.data.rows) == len(sections)
    suspects = suspect_profiles(run.data)
    assert list(suspects["tree"]) == ["5"] * tree.sum()
    assert problem in suspect_profile(suspects).reading


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda rows: rows[rows["tree"] < 5], "at least 5 trees"),
        (lambda rows: rows.drop(columns=DIAMETER), "section_diameter"),
        (lambda rows: rows.assign(section_height_m=rows[SECTION_HEIGHT] / rows["height_m"]), "not a share"),
        (lambda rows: rows.assign(section_diameter_cm=rows["dbh_cm"]), "does not fall"),
        (lambda rows: rows.assign(section_diameter_cm=rows[DIAMETER] * 1.6), "girth given as diameter"),
    ],
)
def test_a_wrong_file_is_refused(sections, spoil, words):
    with pytest.raises(InputError, match=words):
        quick(spoil(sections))


def test_other_inputs_must_belong_to_the_tree(sections):
    with pytest.raises(InputError, match="changes along a stem"):
        quick(sections.assign(knots=sections.index), columns={"input": "knots"})


def test_bark_from_the_butt_alone_gives_no_profile_under_bark(sections):
    run = quick(sections.assign(bark_cm=sections["bark_cm"].where(sections[SECTION_HEIGHT] < 2)))
    assert "covers too little" in run.notes[0]
    with pytest.raises(InputError, match="needs the bark"):
        run.stems(run.trees, under_bark=True)


def test_the_papers_split_keeps_trees_whole_in_every_stratum(result):
    rows = result.data.rows.assign(part=split_trees(result.data.rows, seed=0))
    assert rows.groupby("tree_number")["part"].nunique().max() == 1
    for _, trees in rows.drop_duplicates("tree_number").groupby("stratum"):
        shares = trees["part"].value_counts(normalize=True).to_dict()
        assert shares == pytest.approx({"training": 0.7, "validation": 0.15, "test": 0.15}, abs=0.03)


def test_as_published_adds_its_scores_with_kozak_among_them(published):
    rmse = published.tables["published_scores"].pivot(index="model", columns="part", values="rmse")
    assert set(rmse.index) == {"kozak_1988", "network", "random_forest", "xgboost"} and rmse.notna().all(axis=None)
    assert rmse.loc["xgboost", "training"] < 0.2 * rmse.loc["xgboost", "test"]
    assert len(published.tables["published_wilcoxon"]) == 6
