import numpy as np
import pandas as pd
import pytest

from forest_core import InputError, taper
from forest_core.export.report import report_charts
from forest_core.figures.taper import observed_against_predicted
from forest_core.figures.taper_stems import suspect_profile
from forest_core.findings import OpenQuestionsError, RefusalError
from forest_core.taper.prepare import suspect_profiles
from forest_core.taper.published import PUBLISHED_EQUATIONS, split_trees
from forest_core.taper.wording import Text

DIAMETER, SECTION_HEIGHT = "section_diameter_cm", "section_height_m"


def quick(sections, **settings):
    return taper.analyze(sections, **{"models": "kozak_1988", "breast_height_m": 1.2} | settings)


def changed(sections, rows, column, factor):
    return sections.assign(**{column: sections[column].mask(rows, sections[column] * factor)})


def findings(run, code):
    return [finding for finding in run.data.findings if finding.code == code]


def test_every_contender_runs_and_strata_help(result):
    rmse = result.tables["leaderboard"].set_index("model")["rmse"]
    assert len(rmse) == 11 and rmse.notna().all()
    assert rmse["kozak_1988_by_stratum"] < rmse["kozak_1988"] < rmse["demaerschalk"]
    assert all(chart.figure.data for chart in report_charts("taper", result))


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
    scored_cm = run.comparison.held_out["current"].to_numpy()
    assert scored_cm == pytest.approx(cut_cm, abs=0.02)
    assert scored_cm == pytest.approx(run.equations["current"].given(typed).predict(rows))


def test_no_model_flares_or_pinches_below_the_lowest_sections(result, sections):
    from_breast_height = quick(sections[sections[SECTION_HEIGHT] > 1])
    for run, lowest_m in [(result, 0.2), (from_breast_height, 1.0)]:
        for key in run.comparison.ranked:
            stems = run.stems(run.trees, key)
            ground_cm, halfway_cm, lowest_cm = (stems.diameter_at(share * lowest_m) for share in (0, 0.5, 1))
            assert halfway_cm == pytest.approx((ground_cm + lowest_cm) / 2), key
            assert (ground_cm >= lowest_cm).all() and (ground_cm < 1.2 * lowest_cm).all(), key


def test_the_band_around_the_predictions_holds_and_stays_narrow_at_the_tip(result):
    outline = observed_against_predicted(result).figure.data[0]
    at_cm, (low_cm, high_cm) = np.split(np.array(outline.x), 2)[0], np.split(np.array(outline.y), 2)
    predicted_cm, measured_cm = result.accuracy.predicted_cm(result.model), result.comparison.observed
    low_cm, high_cm = (np.interp(predicted_cm, at_cm, limit) for limit in (low_cm, high_cm[::-1]))
    assert np.mean((low_cm <= measured_cm) & (measured_cm <= high_cm)) == pytest.approx(0.95, abs=0.015)
    assert (high_cm - low_cm)[predicted_cm < 5].max() < 6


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
    assert [len(finding.rows) for finding in findings(run, "dbh_interpolated")] == [len(sections)]


@pytest.mark.parametrize(
    ("column", "factor", "whole_tree", "code", "left_out"),
    [
        (SECTION_HEIGHT, 10, False, "above_the_tip", "row"),
        ("height_m", 1.1, False, "two_values_of_a_tree", "tree"),
        (DIAMETER, 1.3, False, "jumps_upward", "nothing"),
        (DIAMETER, 0.1, False, "slip", "row"),
        ("dbh_cm", 1.6, True, "slip", "tree"),
        ("height_m", 3.3, True, "slip", "tree"),
        ("height_m", 0.6, True, "thick_at_the_tip", "tree"),
    ],
)
def test_a_fault_is_found_and_its_profile_shown(sections, column, factor, whole_tree, code, left_out):
    tree = sections["tree"] == 5
    run = quick(changed(sections, tree & (whole_tree or sections[SECTION_HEIGHT] == 5.2), column, factor))
    assert len(run.data.excluded) == {"nothing": 0, "row": 1, "tree": tree.sum()}[left_out]
    assert len(run.data.excluded) + len(run.data.rows) == len(sections)
    suspects = suspect_profiles(run.data)
    assert list(suspects["tree"]) == ["5"] * tree.sum()
    (finding,) = findings(run, code)
    assert set(finding.rows) <= set(sections.index[tree] + 2)
    assert code != "slip" or finding.values["column"].headers == (column,)
    assert (Text.kept_with_a_jump.value if left_out == "nothing" else finding.sentences) in suspect_profile(
        suspects
    ).reading


def test_values_written_once_per_tree_or_not_at_all_are_completed_and_said(sections):
    later = sections["tree"].duplicated()
    sheet = sections.assign(
        dbh_cm=sections["dbh_cm"].mask(later | (sections["tree"] == 5)), height_m=sections["height_m"].mask(later)
    )
    run = quick(sheet)
    pd.testing.assert_frame_equal(run.tables["leaderboard"], quick(sections).tables["leaderboard"])
    assert [finding.code for finding in run.data.findings] == [*["taken_from_the_tree"] * 2, "dbh_interpolated"]
    no_height = quick(sheet.assign(height_m=sheet["height_m"].mask(sheet["tree"] == 5))).data.excluded
    assert set(no_height["tree"]) == {"5"} and set(no_height["code"]) == {"missing_value"}


@pytest.mark.parametrize(("end", "factor"), [(0, 0.1), (-1, 10)])
def test_a_slip_at_either_end_of_a_stem_is_left_out(sections, end, factor):
    slipped = sections.index[sections["tree"] == 1][end]
    excluded = quick(changed(sections, sections.index == slipped, DIAMETER, factor)).data.excluded
    assert list(excluded["row"]) == [slipped + 2]


def test_a_tree_that_is_a_twig_far_below_its_tip_is_left_out(sections):
    tops = sections.groupby("tree").last()
    tree = sections["tree"] == (tops[DIAMETER] / tops["dbh_cm"]).idxmin()
    assert len(quick(changed(sections, tree, "height_m", 1.6)).data.excluded) == tree.sum()


@pytest.mark.parametrize("unmapped", [[], ["dbh_cm"]])
def test_another_breast_height_in_the_file_is_pointed_out(sections, unmapped):
    for breast_height_m, expected in [(1.2, []), (1.3, [1.2])]:
        run = quick(sections.drop(columns=unmapped), breast_height_m=breast_height_m)
        assert [finding.values["usual_m"] for finding in findings(run, "other_breast_height")] == expected


def test_bark_that_leaves_no_wood_is_named_and_not_used(sections):
    run = quick(changed(sections, sections.index == sections.index[-1], "bark_cm", 20))
    assert [finding.rows for finding in findings(run, "bark_leaves_no_wood")] == [(len(sections) + 1,)]
    assert run.data.excluded.empty
    assert run.bark.rmse_cm < 0.2


def to_merchantable_height(rows):
    rows = rows[rows[DIAMETER] > 7]
    return rows.assign(height_m=rows.groupby("tree")[SECTION_HEIGHT].transform("max"))


@pytest.mark.parametrize(
    ("spoil", "code"),
    [
        (to_merchantable_height, "merchantable_height"),
        (lambda rows: rows[rows["tree"] < 5], "too_few"),
        (lambda rows: rows.assign(section_height_m=rows[SECTION_HEIGHT] / rows["height_m"]), "heights_are_shares"),
        (lambda rows: rows.assign(section_diameter_cm=rows[DIAMETER] * 1.6), "sections_and_dbh_disagree"),
    ],
)
def test_a_wrong_file_is_refused(sections, spoil, code):
    with pytest.raises(RefusalError) as raised:
        quick(spoil(sections))
    assert raised.value.code == code


def test_a_file_without_diameters_is_asked_for_them(sections):
    with pytest.raises(OpenQuestionsError) as raised:
        quick(sections.drop(columns=DIAMETER))
    assert [question.name for question in raised.value.questions] == ["section_diameter"]


def test_a_diameter_that_never_changes_is_not_guessed_and_is_refused_if_chosen(sections):
    cylinders = sections.assign(section_diameter_cm=sections["dbh_cm"])
    with pytest.raises(OpenQuestionsError) as asked:
        quick(cylinders)
    with pytest.raises(RefusalError) as refused:
        quick(cylinders, columns={"section_diameter": DIAMETER})

    assert [question.name for question in asked.value.questions] == ["section_diameter"]
    assert refused.value.code == "no_taper"


def test_other_inputs_must_belong_to_the_tree(sections):
    with pytest.raises(RefusalError) as raised:
        quick(sections.assign(knots=sections.index), columns={"input": "knots"})
    assert (raised.value.code, raised.value.finding.values["header"]) == ("input_of_sections", "knots")


def test_bark_from_the_butt_alone_gives_no_profile_under_bark(sections):
    run = quick(sections.assign(bark_cm=sections["bark_cm"].where(sections[SECTION_HEIGHT] < 2)))
    assert "covers too little" in run.notes[0]
    with pytest.raises(InputError, match="needs felled trees with a column for `bark`"):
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
