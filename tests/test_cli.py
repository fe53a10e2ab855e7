import json
import subprocess
import sys

import pandas as pd
import pytest

from forest_core.cli import main
from forest_core.volume.example import simulate_felled_trees
from forest_core.volume.inventory import example_tree_list


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    simulate_felled_trees(120).to_csv("felled.csv", index=False)
    example_tree_list().to_csv("trees.csv", index=False)
    return lambda flags: main(f"run volume {flags}".split())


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
        ("trees.csv --out a", "No column was found for Volume"),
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


def test_the_module_is_the_same_command(tmp_path):
    command = [sys.executable, "-m", "forest_core", "run", "pruning", "x.csv", "--out", tmp_path]
    finished = subprocess.run(command, capture_output=True, text=True)
    assert finished.returncode == 2
    assert "invalid choice" in finished.stderr
