from math import pi
from unittest.mock import Mock

import numpy as np
import pandas as pd
import pytest

from forest_core import cli, increment
from forest_core.analysis import second_file
from forest_core.analysis.files import Seen
from forest_core.comparison.uncertainty import FittedRange
from forest_core.findings import OpenQuestionsError, RefusalError
from forest_core.increment.analysis import ANALYSIS
from forest_core.increment.example import simulate_remeasured_plots, simulate_tree_list
from forest_core.increment.models.survival import Survival
from forest_core.increment.projection import projector
from forest_core.increment.projection.simulation import GrowthModel, Stand

PAIR = pd.DataFrame({"visit": 0, "species": "oak", "group": "oak", "dbh_cm": [20.0, 10.0], "expansion_trees_ha": 100.0})
ANYTHING = FittedRange({"dbh_cm": (0, 1000), "bal_m2_ha": (0, 1000)}, {})


class Shaded:
    def predict(self, trees):
        return 1 - 0.1 * trees["bal_m2_ha"].to_numpy()


def apply(result, trees, answers=None, **choices):
    """Grows a list without a new fit. The `answers` are about the list alone."""
    application, first, own = ANALYSIS.application, result.data, answers or {}
    chosen, inherited = result.choose(**choices), second_file.inherited_answers(first, own)
    with second_file.naming_the_second_file(first):
        raw = application.file.read(trees, inherited.file_options)
        columns = second_file.columns_after(first, application.file, raw, {}, inherited, Seen())
        table = second_file.check_after(first, application.file, raw, columns, {}, own, Seen())
        return application.apply(chosen, application.prepare(table, chosen.settings, first)).applied


def test_competition_is_recomputed_each_year():
    *_, end = Stand(GrowthModel(Shaded(), None, ANYTHING), PAIR).states([1, 1])
    shade_m2_ha = [100 * pi / 40_000 * dbh_cm**2 for dbh_cm in (20, 21)]
    assert list(end.dbh_cm) == pytest.approx([22, 12 - 0.1 * sum(shade_m2_ha)])


def test_years_to_a_target():
    stand = Stand(GrowthModel(Shaded(), None, ANYTHING), PAIR)
    assert list(stand.years_to_reach(57.5)) == [pytest.approx(37.5), np.inf]
    assert stand.years_to_reach(20)[0] == 0


def test_another_target_or_a_shorter_run_grows_nothing_again():
    model = Mock(wraps=Shaded())
    stand = Stand(GrowthModel(model, None, ANYTHING), PAIR)
    stand.years_to_reach(500)
    model.predict.reset_mock()

    assert stand.years_to_reach(57.5)[0] == pytest.approx(37.5)
    assert stand.grow(7, 30)[1].dbh_cm[0] == pytest.approx(27)
    model.predict.assert_not_called()


def test_long_list_grown_in_parts_gives_the_same(result, monkeypatch):
    trees = simulate_tree_list(6)
    whole = apply(result, trees).own_tables()
    monkeypatch.setattr(projector, "TREES_AT_ONCE", 50)
    for stem, table in apply(result, trees).own_tables().items():
        pd.testing.assert_frame_equal(table, whole[stem])


def test_plot_area_and_dead_codes_serve_the_list_unless_it_has_its_own(plots):
    plots = plots.drop(columns="plot_area_m2").assign(status=np.where(plots["dbh_end_cm"].isna(), "D", "A"))
    fitted = increment.analyze(plots, models="mean", plot_area_m2=1000, dead_codes="D")
    trees = simulate_tree_list(1).drop(columns="plot_area_m2").head(12).assign(status=["D", "F", *"A" * 10])

    with pytest.raises(OpenQuestionsError) as raised:
        apply(fitted, trees)
    (question,) = raised.value.questions
    assert (question.code, question.name, question.rows) == ("new_codes", "apply_dead_codes", (3,))

    shared = apply(fitted, trees.replace({"status": {"F": "A"}}))
    own = apply(fitted, trees, {"plot_area_m2": 500, "dead_codes": "D,F"})
    assert list(shared.trees["expansion_trees_ha"]) == [10] * 11
    assert "first_plot_area" in [finding.code for finding in shared.data.findings]
    assert list(own.trees["expansion_trees_ha"]) == [20] * 10


def test_inputs_beyond_the_data_are_held_and_marked():
    narrow = FittedRange({"dbh_cm": (10, 25), "bal_m2_ha": (0, 1)}, {})
    *_, end = Stand(GrowthModel(Shaded(), None, narrow), PAIR).states([1])
    assert list(end.dbh_cm) == pytest.approx([21, 10.9])
    assert list(end.extrapolated) == [False, True]


def test_survival_recovers_annual_rates_from_unequal_periods():
    random = np.random.default_rng(0)
    trees = pd.DataFrame(
        {
            "dbh_cm": random.uniform(10, 60, 20_000),
            "bal_m2_ha": random.uniform(0, 40, 20_000),
            "interval_years": random.choice([2, 12], 20_000),
        }
    ).assign(group="oak", at_risk=True, presumed_dead=False)
    annual = np.exp(-0.02 * (trees["dbh_cm"] / 20) ** -0.5 * np.exp(0.03 * trees["bal_m2_ha"]))
    trees["end"] = np.where(random.random(len(trees)) < annual ** trees["interval_years"], "alive", "dead")

    fitted, true = Survival.of(trees), [np.log(0.02 * 20**0.5), -0.5, 0.03, 0]
    assert (abs(fitted.estimates - true) < 3 * fitted.std_errors).all()
    assert (1 - fitted.over(trees, 1)).mean() == pytest.approx((1 - annual).mean(), rel=0.04)
    assert Survival.of(trees.assign(end="alive")) is None
    few = trees.head(100).assign(interval_years=5, end=["dead"] * 4 + ["alive"] * 96)
    assert Survival.of(few).over(few, 5) == pytest.approx(0.96)


def test_projection_of_the_first_census_meets_the_second():
    plots = simulate_remeasured_plots(60)
    first = plots.dropna(subset="dbh_cm")
    projection = apply(
        increment.analyze(plots, models="linear"), first.drop(columns=["dbh_end_cm", "status"]), projection_years=9
    )
    end, alive = projection.by_year.iloc[-1], first["dbh_end_cm"].dropna()

    assert end["density_trees_ha"] == pytest.approx(10 * len(alive) / 60, rel=0.005)
    assert end["basal_area_m2_ha"] == pytest.approx(10 * pi / 40_000 * (alive**2).sum() / 60, rel=0.015)
    assert projection.distribution["projected_trees_ha"].sum() == pytest.approx(end["density_trees_ha"])
    assert projection.plots["projected_basal_area_m2_ha"].mean() == pytest.approx(end["basal_area_m2_ha"])


def test_own_plots_start_from_the_last_census_and_follow_the_choices(result):
    last = simulate_remeasured_plots(30)["dbh_end_cm"].dropna()
    assert list(result.projection.trees["dbh_cm"]) == list(last)
    immortal = result.choose(with_deaths=False, projection_years=3, model="anfis").projection
    assert list(immortal.by_year["density_trees_ha"]) == pytest.approx([10 * len(last) / 30] * 4)
    assert (immortal.trees["projected_dbh_cm"] >= immortal.trees["dbh_cm"]).all()
    assert "ingrowth" in result.projection.notes[0]


def test_tree_list_leaves_out_the_dead_and_earlier_visits_and_marks_new_species(result):
    trees = simulate_tree_list(2).assign(status="ok", year=2020)
    trees.loc[0, "status"], trees.loc[1, "species"] = "x", "Baobab"
    tables = apply(result, pd.concat([trees, trees.assign(year=2010)]), {"dead_codes": "x"}).tables

    assert list(tables["projection"]["row"]) == list(range(3, len(trees) + 2))
    assert len(tables["excluded_rows"]) == len(trees) + 1
    assert tables["projection"].loc[0, ["group", "extrapolated"]].tolist() == ["other", True]


@pytest.mark.parametrize(
    ("spoil", "code", "name"),
    [
        (lambda t: t.drop(columns="plot_area_m2"), "no_plot_area", "apply_plot_area_m2"),
        (lambda t: t.assign(status="D"), "new_codes", "apply_dead_codes"),
        (lambda t: t.assign(status=1 + t["tree"] % 2), "new_codes", "apply_dead_codes"),
    ],
)
def test_tree_list_asks_for_what_it_lacks(result, spoil, code, name):
    with pytest.raises(OpenQuestionsError) as raised:
        apply(result, spoil(simulate_tree_list(2)))
    assert [(question.code, question.name) for question in raised.value.questions] == [(code, name)]


@pytest.mark.parametrize(
    ("spoil", "code"),
    [
        (lambda t: t.drop(columns="species"), "species_needed"),
        (lambda t: t.assign(species="Baobab"), "other_species_names"),
    ],
)
def test_tree_list_without_the_fitted_species_is_refused(result, spoil, code):
    with pytest.raises(RefusalError) as raised:
        apply(result, spoil(simulate_tree_list(2)))
    assert raised.value.code == code


def test_command_writes_the_projection_and_its_recipe_replays(plots, tmp_path):
    plots.to_csv(tmp_path / "plots.csv", index=False)
    simulate_tree_list(2).to_csv(tmp_path / "list.csv", index=False)
    run = ["run", "increment", str(tmp_path / "plots.csv"), "--apply", str(tmp_path / "list.csv"), "--out"]

    assert cli.main([*run, str(tmp_path / "a"), "--set", "models=linear", "--set", "projection_years=25"]) == 0
    assert cli.main([*run, str(tmp_path / "b"), "--recipe", str(tmp_path / "a/run.json")]) == 0
    assert (tmp_path / "a/projection.csv").read_bytes() == (tmp_path / "b/projection.csv").read_bytes()
    assert pd.read_csv(tmp_path / "b/projection_by_year.csv")["year"].max() == 25
