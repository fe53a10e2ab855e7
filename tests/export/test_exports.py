import io
import json
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

from forest_core import InputError, volume
from forest_core.cli import main
from forest_core.export.bundle import zip_bytes
from forest_core.export.csv_files import csv_bytes
from forest_core.export.display import for_reading
from forest_core.export.recipe import read_recipe
from forest_core.export.report import report_html
from forest_core.export.workbook import workbook_bytes
from forest_core.tables.reading import read_table
from forest_core.volume.example import simulate_felled_trees

AWKWARD = ["=1+1", "<b>x</b>", "D*H*age", "![a](a.png)", "{=1+1}", "@sum", "-x", "'=2", "Ipê", "</script>"]
TABLE = pd.DataFrame({"=label": AWKWARD, "value": -np.arange(10) / 3})
SAMPLE_RECIPE = Path(__file__).with_name("run_version_1.json")


@pytest.fixture(scope="module")
def result():
    trees = simulate_felled_trees(200).drop(columns="project").assign(clone=AWKWARD * 20)
    trees.loc[0, "dbh_cm"] = 5005
    trees = trees.rename(columns={"clone": "<i>clone</i>"})
    return volume.analyze(trees, {"stratum": "<i>clone</i>"}, models="spurr,schumacher_hall_by_stratum")


@pytest.mark.parametrize("semicolons", [False, True])
def test_a_csv_runs_no_cell_and_reads_back_equal(semicolons):
    content = csv_bytes(TABLE, semicolons)
    in_excel = pd.read_csv(io.BytesIO(content), sep=",;"[semicolons], decimal=".,"[semicolons])
    ours = read_table(content)

    assert content.startswith(b"\xef\xbb\xbf")
    assert not in_excel["'=label"].str.match(r"[=+\-@]").any()
    assert list(in_excel["value"]) == pytest.approx(list(TABLE["value"]))
    assert list(ours.cells["=label"]) == AWKWARD
    assert list(ours.numbers("value").values) == list(TABLE["value"])


def test_a_workbook_has_a_sheet_per_table_and_no_formula(result):
    book = openpyxl.load_workbook(io.BytesIO(workbook_bytes({"awkward": TABLE, **result.tables})))

    assert book.sheetnames == ["awkward", *result.tables]
    assert [cell.value for cell in book["awkward"]["A"]] == ["=label", *AWKWARD]
    assert book["leaderboard"]["B2"].value == pytest.approx(result.tables["leaderboard"]["rmse"][0])
    assert not [cell for sheet in book for row in sheet.iter_rows() for cell in row if cell.data_type == "f"]


def test_the_report_is_whole_and_keeps_text_as_text(result):
    head, body = report_html("volume", result).decode().split("</head>\n<body>")
    (left_out,) = result.data.exclusions

    assert (left_out.code, left_out.rows) == ("implausible", (2,))
    for part in (result.answer, "Which model errs least?", left_out.sentences, "Smalian", "Random seed"):
        assert part in body
    assert "Plotly" in head
    assert "<b>x</b>" not in body and "<i>clone</i>" not in body and "&lt;b&gt;x&lt;/b&gt;" in body
    assert body.count("</script>") == body.count("<script")


def test_the_zip_holds_every_table_and_the_recipe(result):
    archive = zipfile.ZipFile(io.BytesIO(zip_bytes("volume", result)))
    recipe = json.loads(archive.read("run.json"))

    assert archive.namelist() == [*(f"{stem}.csv" for stem in result.tables), "model.json", "run.json"]
    assert (recipe["columns"]["dbh"], recipe["columns"]["plot"]) == (["dbh_cm:cm"], [])
    assert set(recipe["seconds"]) == {"spurr", "schumacher_hall_by_stratum"}


def test_tables_are_dressed_for_reading():
    table = pd.DataFrame({"model": ["svr"], "volume_m3": [0.123456], "total_m3": [16670.24], "age_months": [60.0]})
    shown, formats = for_reading(table, {"svr": "Support vector machine"})
    assert shown["Model"][0] == "Support vector machine"
    assert [format(shown[header][0], form) for header, form in formats.items()] == ["0.123", "16,670", "60"]


def test_a_recipe_of_format_version_1_still_sets_up_a_run(tmp_path):
    trees = simulate_felled_trees(100).rename(columns={"dbh_cm": "CAP", "clone": "Material"})
    trees.assign(CAP=trees["CAP"] * np.pi).to_csv(tmp_path / "trees.csv", index=False)
    arguments = ["run", "volume", str(tmp_path / "trees.csv"), "--recipe", str(SAMPLE_RECIPE), "--out", str(tmp_path)]

    assert main(arguments) == 0
    stored, written = json.loads(SAMPLE_RECIPE.read_text()), json.loads((tmp_path / "run.json").read_text())
    assert written["format_version"] == 2
    assert written["columns"].items() >= stored["columns"].items()
    assert written["settings"].items() >= stored["settings"].items()


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"\xff\x00", "not a usable recipe"),
        (b"[" * 100_000, "not a usable recipe"),
        (b'{"name": "another program"}', "not a usable recipe"),
        (b'{"format_version": 3}', "format version 3"),
        (b'{"format_version": 1, "analysis": "volume", "columns": {"dbh": 3}, "settings": {}}', "columns"),
        (b'{"format_version": 1, "analysis": "site", "columns": {}, "settings": {}}', "for the analysis “site”"),
    ],
    ids=range(6),
)
def test_a_broken_or_foreign_recipe_gets_a_message(content, words):
    with pytest.raises(InputError, match=words):
        read_recipe(content, "volume")
