"""Headers met in users' files: each is mapped or asked about, and none is dropped in silence."""

import pytest

from forest_core.analysis.catalog import CATALOG
from forest_core.field.sheets.reading import read_sheet
from forest_core.tables.answers import Answers
from forest_core.tables.guessing import map_columns
from forest_core.tables.reading import read_table
from forest_core.tables.schema import as_texts


def read(kind, text):
    schema = CATALOG["volume"].load().application.file.schema if kind == "list" else CATALOG[kind].load().file.schema
    raw = read_table(text.replace(" | ", "\n").encode())
    return read_sheet(schema, raw, map_columns(schema, raw), Answers())


@pytest.mark.parametrize(
    ("kind", "text", "role", "columns"),
    [
        ("breeding", "env,rep,family,dbh | A,1,7,12 | B,1,7,14", "site", ["env"]),
        ("breeding", "rep,gen,dbh | 1,G1,12 | 1,G2,14", "family", ["gen"]),
        ("breeding", "rep,dam,dbh | 1,7,12 | 1,8,14", "family", ["dam"]),
        ("breeding", "rep,family,DBH30,HT30 | 1,7,12,14 | 1,8,14,15", "dbh", ["DBH30:cm"]),
        ("breeding", "rep,family,DBH30,HT30 | 1,7,12,14 | 1,8,14,15", "height", ["HT30:m"]),
        ("increment", "plot,idTree,year,dbh | 1,7,2010,12 | 1,7,2015,14", "tree", ["idTree"]),
        ("increment", "plot,tree,CensusYear,dbh | 1,7,2010,12 | 1,7,2015,14", "date", ["CensusYear"]),
        ("increment", "plot,tree,year,dbh,CodeAlive | 1,7,2010,12,1 | 1,7,2015,14,0", "status", ["CodeAlive"]),
        ("taper", "Árvore,DAP,HT,Seção,di | 1,20,25,0.1,23 | 1,20,25,1.3,20", "section_height", ["Seção:m"]),
        ("volume", "DAP,HT,Vi (m³) | 20,25,0.4", "volume", ["Vi (m³):m3"]),
        ("list", "parcela,fila,cova,dap | 1,1,1,12 | 1,2,1,14", "tree", ["fila", "cova"]),
        ("list", "parcela,arvore,fuste,dap | 1,1,1,12 | 1,1,2,9", "stem", ["fuste"]),
        ("list", "Ponto,DAP | 1,12 | 2,14", "plot", ["Ponto"]),
        ("list", "Point,DBH | 1,12 | 2,14", "plot", ["Point"]),
        ("list", "parce,sup.parce,dap | 1,500,12 | 2,500,14", "plot_area", ["sup.parce:m2"]),
        ("list", "talhao,areaplantio,parcela,dap | 1,48.5,1,12 | 2,30.2,2,14", "area", ["areaplantio:ha"]),
    ],
)
def test_a_known_header_is_mapped(kind, text, role, columns):
    assert as_texts(read(kind, text).columns)[role] == columns


@pytest.mark.parametrize(
    ("header", "cells"), [("Observação", ["", "morta"]), ("Observação", ["", "M"]), ("Qualidade", ["1", "3"])]
)
def test_a_column_that_may_hold_a_status_is_asked_about(header, cells):
    (question,) = read("list", f"parcela,dap,{header} | 1,12,{cells[0]} | 1,14,{cells[1]}").questions

    assert (question.code, question.name, question.values["header"]) == ("unused_column", "status", header)
    assert [(choice.name, choice.value) for choice in question.choices] == [("status", header), ("ignore", header)]


def test_sections_that_are_only_numbered_are_no_heights():
    raw = read_table("Árvore,DAP,HT,Seção,di\n1,20,25,1,23\n1,20,25,2,20\n".encode())
    assert "section_height" not in map_columns(CATALOG["taper"].load().file.schema, raw)


def test_a_dob_that_is_one_value_for_each_tree_is_its_dbh():
    rows = "1,20,25,0.3,21 | 1,20,25,5,16 | 2,24,27,0.3,25 | 2,24,27,5,19"
    columns = as_texts(read("taper", f"tree,Dob,Ht,hi,dib | {rows}").columns)
    assert (columns["dbh"], columns["section_diameter"]) == (["Dob:cm"], ["dib:cm"])


def test_a_dob_that_varies_along_the_stem_is_the_section_diameter():
    rows = "1,23,25,0.3,21 | 1,17,25,5,16 | 2,27,27,0.3,25 | 2,20,27,5,19"
    columns = as_texts(read("taper", f"tree,Dob,Ht,hi,dib | {rows}").columns)
    assert (columns.get("dbh"), columns["section_diameter"]) == (None, ["Dob:cm"])
