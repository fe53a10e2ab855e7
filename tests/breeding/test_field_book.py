import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from forest_core import InputError, breeding
from forest_core.breeding.example import simulate_progeny_trial
from forest_core.export.report import report_charts
from forest_core.findings import RefusalError
from tests.breeding.trials import measured_trial, parameters, question_of, quick, rows_of, trial


@pytest.mark.parametrize(
    ("trees", "code", "values", "causes"),
    [
        (trial(blocks=1), "one_block", {"name": "0"}, []),
        (trial(families=1), "one_family", {"name": "F0"}, []),
        (trial().assign(father="P1"), "too_few", {"found": 0}, ["known_father"]),
        (trial().head(2), "too_few", {"needed": 4, "found": 2}, []),
    ],
)
def test_refusals_name_the_cause(trees, code, values, causes):
    with pytest.raises(RefusalError) as raised:
        breeding.analyze(trees)
    assert raised.value.code == code
    assert {name: raised.value.finding.values[name] for name in values} == values
    assert [cause.code for cause in raised.value.causes] == causes


@pytest.mark.parametrize(
    ("trees", "message"),
    [
        (trial().assign(trait=5.0), "same value for every tree"),
        (trial().assign(trait=0), "same value for every tree"),
        (trial().assign(block=lambda trees: trees["family"]), "cannot be told from"),
        (trial().assign(provenance=lambda trees: trees["family"]), "cannot be told from blocks or provenances"),
        (trial(blocks=1).assign(block=lambda trees: trees["family"].str.len()), "must share two blocks"),
    ],
)
def test_a_trait_that_cannot_be_fitted_says_why(trees, message):
    with pytest.raises(InputError, match=message):
        breeding.analyze(trees, trait_zeros="measured", repeated_rows="keep")


@pytest.mark.parametrize(
    ("trees", "code", "name"),
    [
        (trial().assign(status=["A", "D"] * 120), "which_codes", "dead_codes"),
        (trial().drop(columns="trait"), "which_form", "trait"),
    ],
)
def test_what_the_book_leaves_open_is_asked(trees, code, name):
    question = question_of(trees)
    assert (question.code, question.name) == (code, name)


@pytest.mark.parametrize(
    ("mark", "answers"), [({"trait": 0}, {"trait_zeros": "dead"}), ({"trait": np.nan}, {}), ({"status": "M"}, {})]
)
def test_dead_trees_are_listed_and_count_against_survival(mark, answers):
    trees = trial().assign(status="ok")
    dead = (trees["family"] == "F3") & (trees["tree"] == 0)
    marked = trees.assign(**{name: trees[name].mask(dead, value) for name, value in mark.items()})
    result = breeding.analyze(marked, dead_codes="M", **answers)
    survival = result.tables["families"].set_index("family")["survival_percent"]

    assert set(result.tables["excluded_rows"]["row"]) == rows_of(trees, dead)
    assert (survival["F3"], survival["F4"]) == pytest.approx((200 / 3, 100))
    pd.testing.assert_series_equal(parameters(result), parameters(breeding.analyze(trees[~dead], dead_codes="none")))


def test_zeros_of_a_trait_are_asked_about():
    trees = trial().assign(trait=lambda trees: (trees["trait"] - 20).clip(0, 3).round())
    question, zeros = question_of(trees), rows_of(trees, trees["trait"] == 0)

    assert (question.code, question.name, set(question.rows)) == ("zero_traits", "trait_zeros", zeros)
    assert breeding.analyze(trees, trait_zeros="measured").tables["excluded_rows"].empty
    assert set(breeding.analyze(trees, trait_zeros="dead").tables["excluded_rows"]["row"]) == zeros


def test_a_dead_trees_zero_is_no_score():
    trees = trial().assign(forks=[0, 1, 2, 1] * 60)
    trees.loc[:4, ["trait", "forks"]] = 0
    result = breeding.analyze(trees, {"trait": ["trait", "forks"]}, trait_zeros="dead", true_zeros="forks")

    assert list(result.tables["excluded_rows"]["row"]) == [2, 3, 4, 5, 6]
    assert len(result.analyses["forks"].genetics.trees) == 235


def test_a_block_that_was_not_measured_is_not_dead():
    trees = trial()
    result = breeding.analyze(trees.assign(trait=trees["trait"].mask(trees["block"] == 3)))
    assert set(result.tables["excluded_rows"]["code"]) == {"unmeasured_block"}
    assert set(result.tables["families"]["survival_percent"]) == {100}


def test_unknown_mothers_and_known_fathers_are_left_out():
    trees = trial().replace({"family": {"F0": "0"}}).assign(father=["0", "", "0", "P7"] * 60)
    left_out = breeding.analyze(trees).tables["excluded_rows"]

    assert set(left_out["row"]) == rows_of(trees, (trees["family"] == "0") | (trees["father"] == "P7"))
    assert breeding.analyze(trees, {"father": ""}, keep_family_zero=True).tables["excluded_rows"].empty


def test_a_slipped_decimal_mark_cannot_top_the_list():
    trees = measured_trial().query("dbh_cm > 0").reset_index(drop=True)
    trees.loc[7, "dbh_cm"] *= 10
    assert list(quick(trees).tables["excluded_rows"]["row"]) == [9]


def test_ages_as_rows_equal_ages_as_columns():
    trees = simulate_progeny_trial(20, 4, 3).drop(columns="height_m")
    wide = trees.pivot(index=["block", "family", "tree"], columns="age_years", values="dbh_cm").add_prefix("at")
    trees["age_years"] += 0.05 * (trees["block"] == 2)  # the crew came a little later
    long, across = (
        breeding.analyze(trees),
        breeding.analyze(wide.reset_index(), {"trait": ["at6", "at3"]}, trait_zeros="dead"),
    )

    assert list(long.analyses) == ["dbh_cm_at_72_months", "dbh_cm_at_36_months"]
    for column in ("blup", "survival_percent"):
        assert list(long.tables["families"][column]) == pytest.approx(list(across.tables["families"][column]), rel=1e-4)


def test_a_tree_that_died_later_is_not_selected_when_young():
    trees = simulate_progeny_trial(20, 4, 3)
    best = quick(trees, selection_trait="volume_m3_at_36_months").selection.trees["row"]
    trees.loc[best[0] - 2 + len(trees) // 2, ["dbh_cm", "height_m"]] = 0
    assert quick(trees, selection_trait="volume_m3_at_36_months").selection.trees["row"][0] == best[1]


def test_dates_tell_remeasurements_apart():
    first, second = trial(), trial(seed=1)
    result = breeding.analyze(pd.concat([first.assign(date="2019-12-20"), second.assign(date="2022-03-15")]))

    assert list(result.analyses) == ["trait_in_2022", "trait_in_2019"]
    assert set(result.tables["families"]["year"]) == {2019, 2022}
    pd.testing.assert_series_equal(parameters(result), parameters(breeding.analyze(second)))
    assert list(breeding.analyze(first.assign(year=2019 + first["block"])).analyses) == ["trait"]


def test_a_trait_keeps_its_header_at_every_age_and_comes_before_volume():
    trees = simulate_progeny_trial(20, 4, 3).eval("Pilodyn = dbh_cm * 1.1")
    result = quick(trees, {"trait": "Pilodyn"})

    assert result.trait.label == "Pilodyn at 6 years"
    assert result.choose(selection_trait="volume_m3").trait.key == "volume_m3_at_72_months"
    for stem in ("families", "genetic_parameters"):
        found = result.tables[stem].groupby("trait")["age_months"].agg(set)
        assert dict(found) == {"Pilodyn": {36, 72}, "volume_m3": {36, 72}}


def test_sites_measured_once_at_different_ages_are_one_trial():
    trees = trial(sites=2)
    aged = trees.assign(age_years=5 + trees["site"])
    pd.testing.assert_series_equal(parameters(breeding.analyze(aged)), parameters(breeding.analyze(trees)))

    again = breeding.analyze(pd.concat([aged, trees.query("site == 1").assign(age_years=9)]))
    assert "no values on site 0" in again.notes[0]


def test_sites_of_unlike_spread_are_pointed_out():
    notes = breeding.analyze(trial(sites=2).eval("trait = trait * (1 + 2 * site)")).notes
    assert any("as much on site 1 as on site 0" in note for note in notes)


@pytest.mark.parametrize("code", [-9, -1, 99, 999])
def test_a_code_for_no_value_is_no_measurement(code):
    trees = trial()
    coded = trees.index % 12 == 0
    book = trees.assign(trait=trees["trait"].mask(coded, code))
    question = question_of(book)
    result = breeding.analyze(book, missing_values=question.suggested.value)

    assert (question.code, question.name, question.values["numbers"]) == ("odd_numbers", "missing_values", (str(code),))
    assert set(question.rows) == rows_of(trees, coded)
    assert set(result.tables["excluded_rows"]["row"]) == rows_of(trees, coded)


@pytest.mark.parametrize("levels", [[-1, 0, 1], [1, 5, 9], [-1, 1], range(-1, 20), range(70, 100)])
def test_real_values_that_look_like_codes_are_kept(levels):
    trees = trial().assign(trait=np.random.default_rng(0).choice(levels, 240))
    assert breeding.analyze(trees, trait_zeros="measured").tables["excluded_rows"].empty


def test_zeros_beside_a_dbh_are_asked_about():
    alive = measured_trial(10).query("dbh_cm > 0")
    trees = pd.concat([alive.assign(site="a"), alive.assign(site="b")], ignore_index=True)
    few, most = trees.index < 3, (trees["site"] == "b") & (trees["tree"] > 1)
    trees = trees.assign(height_m=trees["height_m"].mask(few | most, 0)).eval("volume = dbh_cm**2 * height_m / 3e4")

    question = question_of(trees)
    assert (question.code, question.name) == ("zero_heights", "height_zeros")
    assert set(question.rows) == rows_of(trees, few | most)
    for reading, dead in (("dead", few | most), ("unmeasured", few & most)):
        assert set(quick(trees, height_zeros=reading).tables["excluded_rows"]["row"]) == rows_of(trees, dead)


def test_blank_provenances_and_a_control_by_name_cost_no_trees():
    trees = trial().assign(provenance=lambda trees: trees["family"].str[1:].astype(int) % 2)
    check = trees.query("family == 'F1'").assign(family="Testemunha 1", provenance=None, trait=30)
    result = breeding.analyze(
        pd.concat([trees.assign(provenance=trees["provenance"].where(trees["tree"] == 0)), check])
    )

    pd.testing.assert_series_equal(parameters(result), parameters(breeding.analyze(trees)), rtol=1e-4)
    assert list(result.tables["controls"]["family"]) == ["Testemunha 1"]


def test_blocks_that_restart_in_each_replicate():
    trees = trial().assign(rep=lambda trees: trees["block"] // 2)
    result = breeding.analyze(trees.assign(block=trees["block"] % 2))
    pd.testing.assert_series_equal(parameters(result), parameters(breeding.analyze(trees.drop(columns="rep"))))


def test_repeats_are_kept_at_one_age_and_dropped_among_remeasurements():
    once, twice = trial(), simulate_progeny_trial(20, 4, 3).query("dbh_cm > 0")
    kept, dropped = (quick(pd.concat([trees, trees.head(1)])) for trees in (once, twice))

    assert [(finding.code, finding.rows) for finding in kept.data.findings] == [("repeated_tree", (2, 242))]
    assert list(dropped.tables["excluded_rows"]["code"]) == ["identical_repeat"]


def test_sites_that_share_no_family_lose_only_the_interaction():
    trees = trial(variances=(0.5, 0, 0.1))
    result = breeding.analyze(trees.assign(site=trees["family"].str.len()))
    assert "family_site_variance" not in parameters(result)
    assert "left out" in result.notes[0]


@settings(max_examples=12)
@given(
    seed=st.integers(0, 1000),
    shape=st.tuples(st.integers(2, 9), st.integers(1, 3), st.integers(1, 3), st.integers(1, 3)),
    survival=st.sampled_from([0.4, 0.8, 1]),
    extras=st.sets(st.sampled_from(["provenance", "age", "dbh", "height", "score", "published", "control"])),
)
def test_any_small_trial_gives_a_whole_result_or_a_refusal(seed, shape, survival, extras):
    trees, random = trial(seed, *shape, variances=(1, 0.2, 0.2), survival=survival), np.random.default_rng(seed)
    gaps = random.choice([1, 0, np.nan], (2, len(trees)), p=[0.75, 0.05, 0.2])
    optional = {
        "provenance": trees["family"].str[1:].astype(int) % 2,
        "age": random.choice([36, 72], len(trees)),
        "dbh": (trees["trait"] * gaps[0]).round(1),
        "height": (trees["trait"] + random.normal(size=len(trees))) * gaps[1],
    }
    trees = trees.assign(**{name: values for name, values in optional.items() if name in extras})
    trees["trait"] = (trees["trait"] > 21).astype(int) if "score" in extras else trees["trait"]
    method = "published" if "published" in extras else "recommended"
    answers = {"trait_zeros": "measured", "height_zeros": "unmeasured", "repeated_rows": "keep"}
    try:
        result = quick(trees, method=method, controls="F0" * ("control" in extras), **answers)
    except InputError:
        return
    assert len(result.data.rows) + len(result.data.excluded) == len(trees)
    assert "nan" not in " ".join([result.answer, *result.notes, *(one.value for one in result.headlines)]).split()
    assert 0 <= result.selection.heritability.estimate <= 1
    assert "families" in result.tables
    assert all(chart.figure.data for chart in report_charts("breeding", result))
