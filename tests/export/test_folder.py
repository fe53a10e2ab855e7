"""`--out` holds one run, whole, and the user's own files are never touched."""

import json
from pathlib import Path

import pytest

from forest_core.cli import main
from forest_core.export import bundle
from forest_core.volume.example import simulate_felled_trees
from forest_core.volume.inventory import example_tree_list


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    simulate_felled_trees(60).to_csv("felled.csv", index=False)
    example_tree_list(6).to_csv("list.csv", index=False)
    return lambda flags="", out="out": main(f"run volume felled.csv --set models=spurr --out {out} {flags}".split())


def contents(folder="out"):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def test_an_earlier_run_goes_and_the_users_files_stay(run):
    run("--apply list.csv --report")
    Path("out/notes.txt").write_text("mine")
    Path("out/trees.csv").write_text("edited since")

    assert run() == run(out="fresh") == 0
    assert contents().keys() == {*contents("fresh"), "notes.txt", "trees.csv"}
    assert contents()["trees.csv"] == b"edited since"


@pytest.mark.parametrize("name", ["leaderboard.csv", "run.json"])
@pytest.mark.parametrize("earlier_run", [False, True])
def test_a_file_that_we_did_not_write_is_not_overwritten(run, capsys, name, earlier_run):
    run() if earlier_run else Path("out").mkdir()
    Path("out", name).write_text("mine")
    before = contents()

    assert run("--set seed=2") == 2
    assert "would overwrite" in capsys.readouterr().err
    assert contents() == before


def test_an_earlier_table_that_is_now_an_input_stays(run):
    run()
    assert main(["run", "volume", "out/felled_trees.csv", "--set", "models=spurr", "--out", "out"]) == 2
    assert main(["run", "volume", "out/felled_trees.csv", "--set", "models=spurr", "--out", "again"]) == 0


def test_a_recipe_cannot_name_a_file_outside_its_folder(run):
    run()
    recipe = json.loads(Path("out/run.json").read_text())
    recipe["files"]["../felled.csv"] = recipe["file_digest"]
    Path("out/run.json").write_text(json.dumps(recipe))
    assert run() == 0
    assert Path("felled.csv").exists()


def test_a_folder_of_version_1_is_written_over(run):
    run("--report")
    Path("out/run.json").write_bytes(Path(__file__).with_name("run_version_1.json").read_bytes())
    Path("out/model.json").unlink()  # that version wrote none
    assert run("--report") == 0


@pytest.mark.parametrize(("error", "status"), [(KeyboardInterrupt, 130), (ValueError("Fazenda Secreta"), 1)])
def test_a_run_that_ends_early_leaves_the_earlier_one_whole(run, monkeypatch, capsys, caplog, error, status):
    run()
    before = contents()

    def cut_off(table, semicolons, file):
        file.write(b"row,")
        raise error

    monkeypatch.setattr(bundle, "write_csv", cut_off)
    assert run("--set seed=2") == status
    said = capsys.readouterr().err + caplog.text
    assert contents() == before
    assert "Secreta" not in said
    assert ("not in your file" in said) == ("in cut_off" in said) == (status == 1)
