"""Simulated field sheets, each with a twin in `sheets/twins` that has the same measurements in a plain layout."""

import json
from pathlib import Path

import pytest

from forest_core import volume
from forest_core.analysis.catalog import CATALOG
from forest_core.findings import OpenQuestionsError

SHEETS = Path(__file__).parent / "sheets"
CASES = json.loads((SHEETS / "cases.json").read_text(encoding="utf-8"))
each_case = pytest.mark.parametrize("case", CASES, ids=[case["file"] for case in CASES])


def estimated_heights_m(tables):
    return tables["trees"].query("height_estimated")["height_m"]


def heritability(tables):
    return tables["genetic_parameters"].query("parameter == 'h2_family_mean'")["estimate"].iloc[0]


FIGURES = {
    "mean m³/ha": lambda result: result.tables["inventory"]["mean_m3_ha"].iloc[-1],
    "total m³": lambda result: result.tables["inventory"]["total_m3"].iloc[-1],
    "mean estimated height, m": lambda result: estimated_heights_m(result.tables).mean(),
    "power of height": lambda result: result.tables["coefficients"]["estimate"].iloc[2],
    "letters in the strata's labels": lambda result: len("".join(result.tables["felled_trees"]["stratum"].unique())),
    "largest predicted volume, m³": lambda result: result.tables["predictions"]["predicted"].max(),
    "mean tree volume, m³": lambda result: result.tables["felled_trees"]["volume_m3"].mean(),
    "increments": lambda result: len(result.tables["increments"]),
    "basal area now, m²/ha": lambda result: result.tables["own_projection_by_year"]["basal_area_m2_ha"].iloc[0],
    "deaths": lambda result: result.reconciliation.query("fate == 'Deaths'")["trees"].sum(),
    "mean growth, cm/yr": lambda result: result.tables["increments"]["increment_cm_year"].mean(),
    "species": lambda result: result.tables["increments"]["species"].nunique(),
    "mean site index, m": lambda result: result.tables["classes"]["site_index_m"].mean(),
    "family-mean h²": lambda result: heritability(result.tables),
    "mean value of the listed trees": lambda result: result.tables["selected_trees"]["own_value"].mean(),
}


def figure(case, path, columns=None, settings=None):
    settings = case.get("always", {}) | (settings or {})
    if case["kind"] == "list":
        result = volume.analyze(SHEETS / "felled.csv", apply=path, apply_columns=columns, **settings)
    else:
        trait = {"trait": case["trait"]} if "trait" in case else {}
        result = CATALOG[case["kind"]].analyze(path, trait | (columns or {}), **settings)
    return FIGURES[case["figure"]](result)


def right(case):
    return pytest.approx(case["right"], rel=case["tolerance"])


@each_case
def test_the_plain_twin_gives_the_figure(case):
    twin = (SHEETS / "twins" / case["file"]).with_suffix(".csv")
    assert figure(case, twin, settings=case.get("twin_settings")) == right(case)


@each_case
def test_with_its_answers_the_sheet_gives_the_figure(case):
    assert figure(case, SHEETS / case["file"], case.get("answer_columns"), case.get("answer_settings")) == right(case)


@each_case
def test_with_no_answers_the_sheet_gives_the_figure_or_asks_for_them(case):
    answers = {*case.get("answer_columns", ()), *case.get("answer_settings", ())}
    try:
        assert figure(case, SHEETS / case["file"]) == right(case)
    except OpenQuestionsError as error:
        assert {question.name for question in error.questions} <= answers
