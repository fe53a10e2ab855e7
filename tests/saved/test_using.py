"""A saved model at work: by the command, in place of a fit, and as a rival of one."""

import json
from pathlib import Path

import pandas as pd
import pytest

from forest_core import InputError, increment, inventory, site, taper, volume
from forest_core.analysis.model_file import model_bytes
from forest_core.cli import main
from forest_core.export.csv_files import csv_bytes
from forest_core.export.report import report_html
from forest_core.increment.example import simulate_remeasured_plots
from forest_core.site.example import simulate_stands
from forest_core.taper.example import simulate_sections
from forest_core.volume.example import simulate_felled_trees
from forest_core.volume.inventory import example_tree_list
from tests.saved.fits import SAMPLES, fit, next_file

EQUATIONS = "schumacher_hall,spurr"


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    simulate_felled_trees(200).to_csv("felled.csv", index=False)
    example_tree_list(6).to_csv("standing.csv", index=False)
    return lambda command: main(["run", *command.split()])


def test_using_gives_the_tables_of_apply(run):
    assert run("volume felled.csv --set models=network --apply standing.csv --out both") == 0
    Path("felled.csv").unlink()
    assert run("inventory standing.csv --using both/model.json --out later --report --workbook") == 0
    for stem in ("trees", "plots", "inventory", "stands", "sampling_designs", "diameter_distribution"):
        pd.testing.assert_frame_equal(pd.read_csv(f"later/{stem}.csv"), pd.read_csv(f"both/{stem}.csv"), rtol=1e-9)


def test_a_model_in_the_output_folder_is_not_lost(run):
    run(f"volume felled.csv --set models={EQUATIONS} --out out")
    model = Path("out/model.json").read_bytes()
    assert run("inventory standing.csv --using out/model.json --out out") == 0
    assert Path("out/model.json").read_bytes() == model


def test_a_recipe_asks_for_the_model_that_it_was_made_with(run, capsys):
    run("inventory standing.csv --using jenkins_2003_pine --out first")
    assert run("inventory standing.csv --recipe first/run.json --out second") == 2
    assert "“jenkins_2003_pine”. Give --using again" in capsys.readouterr().err
    assert run("inventory standing.csv --recipe first/run.json --using jenkins_2003_pine --out second") == 0
    assert Path("first/stands.csv").read_bytes() == Path("second/stands.csv").read_bytes()


def test_the_recipe_of_a_fit_and_its_tree_list_sets_up_an_inventory(run):
    Path("standing.csv").write_text(Path("standing.csv").read_text().replace("dbh_cm", "thickness"))
    second_file = "--apply standing.csv --apply-column dbh=thickness:cm"
    run(f"volume felled.csv --set models={EQUATIONS} {second_file} --set confidence_percent=80 --out a")
    assert run("inventory standing.csv --recipe a/run.json --using a/model.json --out b") == 0
    pd.testing.assert_frame_equal(pd.read_csv("a/inventory.csv"), pd.read_csv("b/inventory.csv"))


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("volume felled.csv --using jenkins_2003", "put to work by the inventory"),
        ("inventory standing.csv --using jenkins", "jenkins_2003_pine"),
        ("inventory standing.csv --using absent.json", "absent.json"),
        ("inventory standing.csv --using felled.csv", "neither a model.json nor a table of equations"),
        ("inventory standing.csv --current chave_2014", "no contest"),
        ("volume felled.csv --current chave_2014", "cannot be set against this contest"),
        ("volume felled.csv --plots standing.csv", "Only the inventory"),
        ("breeding felled.csv --using felled.csv", "takes no saved model"),
    ],
)
def test_a_model_in_the_wrong_place_is_refused_with_the_right_one(run, capsys, command, words):
    assert run(f"{command} --out out") == 2
    assert words in capsys.readouterr().err


@pytest.mark.parametrize(("key", "stem"), [("site", "applied_classes"), ("increment", "projection_by_plot")])
def test_site_and_increment_apply_with_no_fit(run, key, stem):
    path = next(SAMPLES.glob(f"1_{key}_*.json"))
    assert run(f"{key} {SAMPLES / key}.csv --using {path} --out out --report") == 0
    assert len(pd.read_csv(f"out/{stem}.csv"))
    assert not Path("out/leaderboard.csv").exists()
    assert run(f"{key} {SAMPLES / key}.csv --using {path} --recipe out/run.json --out again") == 0


def test_what_a_model_settles_cannot_be_set():
    with pytest.raises(InputError, match="`index_age_months` is settled"):
        site.analyze(next_file("site"), using=fit("site"), index_age_months=60)
    grown = increment.analyze(next_file("increment"), using=fit("increment"), projection_years=3)
    assert list(grown.by_year["year"]) == [0, 1, 2, 3]
    with pytest.raises(InputError, match="needs a new fit"):
        grown.choose(projection_years=4)


def test_a_simulated_model_marks_what_it_is_used_on():
    fitted = volume.analyze(simulate_felled_trees(100).assign(simulated="yes"), models="spurr")
    for model in (model_bytes("volume", fitted.saved_model), csv_bytes(fitted.tables["equation_table"])):
        result = inventory.analyze(example_tree_list(3), using=model)
        assert "do not describe your forest" in result.simulation_warning
        assert set(result.tables["stands"]["simulated"]) == {"yes"}


def test_a_sound_model_is_kept_and_one_that_has_drifted_is_refitted():
    approved = volume.analyze(simulate_felled_trees(), models="network").saved_model
    content, later = model_bytes("volume", approved), simulate_felled_trees().iloc[::9]
    kept = volume.analyze(later, current=content)
    drifted = volume.analyze(later.eval("volume_m3 = volume_m3 / 1.1"), current=content, models=f"current,{EQUATIONS}")

    assert kept.answer.startswith("Keep it") and kept.model == "current"
    assert json.loads(model_bytes("volume", kept.saved_model)) == json.loads(content)
    assert drifted.answer.startswith("Refit") and drifted.model != "current"
    assert drifted.comparison.scores.loc["current", "bias_percent"] == pytest.approx(10, abs=1)
    assert b"Your model (Neural network)" in report_html("volume", kept)


def test_a_saved_model_is_scored_as_it_predicts_under_other_headers():
    sections = simulate_sections(22)
    first = fit("taper").choose(model="kozak_1988_by_stratum")
    again = taper.analyze(
        sections.rename(columns={"region": "estrato"}), current=first, models="current,schopfer", breast_height_m=1.2
    )
    own = first.comparison.fitted[first.model].predict(first.comparison.rows)

    assert again.comparison.held_out["current"].to_numpy() == pytest.approx(own, abs=0.1)
    assert again.model == "current"
    assert report_html("taper", again)


def test_a_table_of_equations_joins_the_contest_by_its_keys():
    felled = simulate_felled_trees(200).assign(stand=lambda trees: trees["tree"] % 6)
    table = pd.DataFrame({"stand": ["", "3"], "unit": "m3", "formula": ["0.000037*D^2*H", "0.00005*D^2*H"]})
    result = volume.analyze(felled, current=table, models="current,spurr", model="current")
    trees = result.trees
    factor = result.comparison.held_out["current"] / trees.eval("dbh_cm**2 * height_m")

    assert list(factor) == pytest.approx([0.00005 if stand == "3" else 0.000037 for stand in trees["stand"]])
    assert len(result.tables["volume_table"])
    with pytest.raises(InputError, match="has no equation for rows"):
        volume.analyze(felled, current=table.tail(1))
    with pytest.raises(InputError, match="cannot be compared"):
        volume.analyze(felled, current=table.assign(bark="under"), volumes_are="over")


def test_site_and_increment_take_a_rival_too():
    curve = fit("site").curve
    classed = site.analyze(simulate_stands(40, seed=2), current=fit("site"), maps=1, epochs=20)
    assert classed.model == "current"
    assert classed.answer.startswith(("Keep it", "Refit"))
    assert list(classed.curve.fit.estimates) == list(curve.fit.estimates)

    plots = simulate_remeasured_plots(8)
    grown = increment.analyze(
        plots.assign(species=plots["species"].str.upper()), current=fit("increment"), models="current,mean"
    )
    own = fit("increment").saved_model.growth.predict(fit("increment").survivors)
    assert sorted(grown.comparison.held_out["current"]) == pytest.approx(sorted(own))
    assert grown.answer.startswith("Keep it")
    assert grown.projection.by_year.to_numpy() == pytest.approx(fit("increment").projection.by_year.to_numpy())
