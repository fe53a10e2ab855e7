import json
import shlex
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from forest_core.cli import main
from forest_core.site.example import simulate_next_year, simulate_stands
from forest_core.volume.example import simulate_felled_trees
from forest_core.volume.inventory import example_tree_list


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    simulate_felled_trees(120).to_csv("felled.csv", index=False)
    example_tree_list().to_csv("trees.csv", index=False)
    return lambda flags, analysis="volume": main(["run", analysis, *shlex.split(flags)])


def offered_flags(capsys):
    lines = capsys.readouterr().err.splitlines()
    return [line.removesuffix("(likeliest)").strip() for line in lines if line.startswith("    --")]


def save_coded_list(name, *codes):
    """Each code marks another tenth of the trees, and the rest are N."""
    trees = example_tree_list(6).query("dbh_cm > 0")
    tenths = [trees["tree"] % 10 == 2 * number for number in range(len(codes))]
    trees.assign(status=np.select(tenths, codes, "N")).to_csv(name, index=False)


def volumes(folder):
    return pd.read_csv(f"{folder}/plots.csv")["volume_m3_ha"]


def files(folder):
    return {path.name: path.read_bytes() for path in folder.glob("*.csv")}


def test_a_recipe_replays_a_run_and_flags_beat_it(run, tmp_path, capsys):
    choices = "--column stratum= --column height=height_m:m --set models=spurr,xgboost --set seed=3"
    assert run(f"felled.csv {choices} --set target_error_percent=2 --apply trees.csv --apply-column area= --out a") == 0
    assert "dbh=dbh_cm:cm" in capsys.readouterr().out
    assert run("felled.csv --recipe a/run.json --apply trees.csv --out b") == 0
    assert run("felled.csv --recipe a/run.json --set seed=4 --column stratum=clone --out c") == 0

    assert files(tmp_path / "a") == files(tmp_path / "b")
    assert {"leaderboard.csv", "excluded_rows.csv", "plots.csv", "inventory.csv"} < files(tmp_path / "a").keys()
    recipe = json.loads((tmp_path / "c/run.json").read_text())
    assert (recipe["settings"]["seed"], recipe["settings"]["models"]) == (4, ["spurr", "xgboost"])
    assert recipe["columns"]["stratum"] == ["clone"]


def test_a_recipe_on_another_file_says_that_it_refits(run, capsys):
    run("felled.csv --set models=spurr --out a")
    simulate_felled_trees(90, seed=8).to_csv("next.csv", index=False)
    run("next.csv --recipe a/run.json --out b")
    assert "fitted again" in capsys.readouterr().out


def test_optional_outputs(run, tmp_path):
    assert run("felled.csv --set models=spurr --semicolons --report --workbook --out a") == 0
    in_csv = pd.read_csv("a/leaderboard.csv", sep=";", decimal=",")
    assert pd.read_excel("a/tables.xlsx", engine="openpyxl")["rmse"][0] == pytest.approx(in_csv["rmse"][0])
    assert "Use Spurr" in (tmp_path / "a/report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("absent.csv --out a", "Cannot read absent.csv"),
        ("trees.csv --out a", "--column volume="),
        ("felled.csv --column girth=dbh_cm --out a", "Unknown role"),
        ("felled.csv --set colour=red --out a", "Unknown setting"),
        ("felled.csv --set model=oak --out a", "Unknown model"),
        ("felled.csv --recipe trees.csv --out a", "not a usable recipe"),
        ("felled.csv --set models=spurr --out felled.csv", "Cannot write"),
        ("felled.csv --set models=spurr --apply trees.csv --out .", "would overwrite trees.csv"),
    ],
)
def test_bad_input_is_a_message_and_status_2(run, tmp_path, capsys, flags, words):
    assert run(flags) == 2
    assert words in capsys.readouterr().err
    assert not (tmp_path / "a").exists()


@pytest.mark.parametrize("dbh_factor", [10, np.pi], ids=["question", "refusal"])
def test_a_failed_run_prints_the_columns_that_it_guessed(run, capsys, dbh_factor):
    felled = simulate_felled_trees(120).rename(columns={"dbh_cm": "dap"})
    felled.assign(dap=dbh_factor * felled["dap"], crew="North").to_csv("odd.csv", index=False)

    assert run("odd.csv --out a") == 2
    columns = capsys.readouterr().err.splitlines()[0]
    assert all(part in columns for part in ("dbh=dap", "height=height_m:m", "volume=volume_m3:m3", "crew"))


def test_all_questions_come_at_once_with_flags_that_answer_them(run, capsys):
    felled = simulate_felled_trees(120)
    felled.assign(**{"tree dbh": 10 * felled.pop("dbh_cm")}).to_csv("in_mm.csv", index=False)
    save_coded_list("coded.csv", "F")
    command = "in_mm.csv --set models=spurr --apply coded.csv"

    assert run(f"{command} --out a") == 2
    flags = offered_flags(capsys)
    answers = ["--column 'dbh=tree dbh:mm'", "--set dead_codes=F"]
    assert set(answers) <= set(flags)

    assert run(f"{command} {' '.join(answers)} --out a") == 0
    assert run("felled.csv --set models=spurr --apply coded.csv --set dead_codes=F --out b") == 0
    assert list(volumes("a")) == pytest.approx(list(volumes("b")))


def test_a_code_that_is_new_since_the_recipe_is_asked_about(run, capsys):
    save_coded_list("first.csv", "F")
    save_coded_list("next.csv", "F", "M")
    assert run("felled.csv --set models=spurr --apply first.csv --set dead_codes=F --out a") == 0
    command = "felled.csv --recipe a/run.json --apply next.csv"

    assert run(f"{command} --out b") == 2
    as_dead, as_sound = offered_flags(capsys)
    assert run(f"{command} {as_dead} --out dead") == run(f"{command} {as_sound} --out sound") == 0
    assert list(volumes("sound")) == list(volumes("a"))
    assert (volumes("dead") < volumes("a")).all()
    assert run("felled.csv --recipe dead/run.json --apply next.csv --out again") == 0
    assert list(volumes("again")) == list(volumes("dead"))


def test_a_status_column_that_is_new_since_the_recipe_is_asked_about(run, capsys):
    save_coded_list("next.csv", "F")
    assert run("felled.csv --set models=spurr --apply trees.csv --out a") == 0
    command = "felled.csv --recipe a/run.json --apply next.csv"

    assert run(f"{command} --out b") == 2
    assert offered_flags(capsys) == ["--apply-column status=status", "--set ignore=status"]
    assert run(f"{command} --set ignore=status --out ignored") == 0
    assert run(f"{command} --apply-column status=status --out b") == 2
    assert "--set dead_codes=F" in offered_flags(capsys)
    assert run(f"{command} --apply-column status=status --set dead_codes=F --out b") == 0
    assert (volumes("b") < volumes("ignored")).all()


def test_a_second_file_under_a_recipe_gets_the_firsts_columns_and_checks(run, tmp_path, capsys):
    def with_two_volumes(stands):
        return stands.rename(columns={"volume_m3_ha": "vtcc"}).eval("vtsc = 0.8 * vtcc")

    with_two_volumes(simulate_stands(60)).to_csv("stands.csv", index=False)
    next_year = with_two_volumes(simulate_next_year(60)).assign(date="01/02/2024")
    next_year.loc[0, "dominant_height_m"] = 2.79
    next_year.to_csv("next.csv", index=False)
    quick = "--set models=schumacher --set maps=2 --set epochs=20"
    assert run(f"stands.csv --column stand_volume=vtsc {quick} --out a", "site") == 0
    command = "stands.csv --recipe a/run.json --apply next.csv --out b"

    assert run(command, "site") == 2
    flags = offered_flags(capsys)
    assert flags == ["--set apply_date_order=day_first", "--set apply_date_order=month_first"]
    assert run(f"{command} {flags[0]}", "site") == 0
    assert json.loads((tmp_path / "b/run.json").read_text())["apply_columns"]["stand_volume"] == ["vtsc:per_ha"]
    assert pd.read_csv("b/applied_excluded_rows.csv")[["row", "code"]].to_numpy().tolist() == [[2, "slip"]]


def test_the_module_is_the_same_command(tmp_path):
    command = [sys.executable, "-m", "forest_core", "run", "pruning", "x.csv", "--out", tmp_path]
    finished = subprocess.run(command, capture_output=True, text=True)
    assert finished.returncode == 2
    assert "invalid choice" in finished.stderr
