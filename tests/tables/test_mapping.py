import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from forest_core import InputError
from forest_core.analysis.catalog import CATALOG
from forest_core.tables.conversion import check_table
from forest_core.tables.guessing import map_columns
from forest_core.tables.identity import drop_repeats, unit_numbers
from forest_core.tables.names import readable
from forest_core.tables.reading import read_table
from forest_core.volume.schema import SCHEMA


def guess(text, given=None):
    columns = map_columns(SCHEMA, read_table(text.encode()), given)
    return {role: " + ".join(map(str, mapped)) for role, mapped in columns.items()}


def check(source, given=None):
    table = read_table(source.encode() if isinstance(source, str) else source)
    return check_table(SCHEMA, table, map_columns(SCHEMA, table, given))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("TALHÃO;Árvore;DAP(cm);Altura total;VCC\n1;1;20;25;0,4", "TALHÃO|Árvore|DAP(cm):cm|Altura total:m|VCC:m3"),
        ("rodal,árbol,diámetro,altura,volumen\n1,1,20,25,0.4", "rodal|árbol|diámetro:cm|altura:m|volumen:m3"),
        ("CAP,Ht,Volume (dm³)\n63,25,400", "CAP:girth_cm|Ht:m|Volume (dm³):dm3"),
        ("cap_mm,h,v\n630,25,400", "cap_mm:girth_mm|h:m|v:dm3"),
        ("dbh,height,vol\nin,ft,ft³\n8,80,14", "dbh:in|height:ft|vol:ft3"),
        ("dbh in mm,height.ft,height.m,v\n200,82,25,0.4", "dbh in mm:mm|height.m:m|v:m3"),
        ("tree,d_cm,h_m,D_cm,H_m\n1,18,4,20,25", "tree|D_cm:cm|H_m:m|h_m:m|d_cm:cm"),
        ("projeto,clone,dap,vol,edad\nA,B,20,0.4,6", "clone + projeto|dap:cm|edad:years|vol:m3"),
        ("Nº Árvore,DAP,Total Ht (m),Vol. c/c (m3)\n1,20,25,0.4", "Nº Árvore|DAP:cm|Total Ht (m):m|Vol. c/c (m3):m3"),
        ("estrato,clone,dap,vol\nA,B,20,0.4", "estrato|dap:cm|vol:m3"),
    ],
)
def test_columns_and_units_are_guessed(text, expected):
    assert "|".join(guess(text).values()) == expected


def test_given_columns_beat_guesses_and_can_unmap_them():
    text = "plot,dbh,time:h,volume\n1,20,25,0.4"
    given = {"plot": "", "height": "time:h", "dbh": "DBH:in"}
    assert guess(text, given) == {"dbh": "dbh:in", "height": "time:h:m", "volume": "volume:m3"}


@pytest.mark.parametrize(
    ("text", "given", "words"),
    [
        ("dbh,height,volume\n200,25,0.4", None, "typical value of 200.* unit of `dbh`"),
        ("dbh (m),height,volume\n0.2,25,0.4", None, "marked as m"),
        ("dbh,height,volume,age\n20,25,0.4,6", None, "unit of `age`: months, years"),
        ("dbh,height,volume\n63,25,0.4", None, "girth given as diameter"),
        ("dbh,height\n20,25", None, r"No column was found for Volume \(`volume`\)"),
        ("dbh,dbh,volume\n20,22,0.4", None, "both called “dbh”"),
        ("dbh,volume\n20,0.4", {"height": "ht"}, "no column “ht”"),
        ("dbh,volume\n20,0.4", {"colour": "dbh"}, "Unknown role “colour”"),
        ("dbh,volume\n20,0.4", {"input": "volume", "volume": "volume"}, "two roles"),
        ("dbh,volume\noak,0.4\nash,0.3", None, "holds text such as “oak”"),
    ],
)
def test_what_cannot_be_told_is_asked(text, given, words):
    with pytest.raises(InputError, match=words):
        check(text, given)


def test_every_row_is_used_or_listed_with_its_reason():
    table = check("plot,dbh,volume\n1,20,0.4\n1,5005,0.4\n\n2,2O,0.4\n2,0,0.4\n,20,0.4\n3,21,0.45\nTotal,,2.45\n")
    reasons = table.excluded.set_index("row")["reason"]

    assert sorted([*table.rows["row"], *reasons.index]) == [2, 3, 5, 6, 7, 8, 9]
    assert reasons.to_dict() == {
        3: "DBH (“dbh”) is outside 0.1 to 400 cm",
        5: "DBH (“dbh”) is not a number",
        6: "DBH (“dbh”) is outside 0.1 to 400 cm",
        7: "Plot (“plot”) is missing",
        9: "this is a row of totals or means",
    }
    assert any("(row 5)" in finding.text and "“2O”" in finding.text for finding in table.findings)


def test_units_are_converted_at_the_door():
    rows = check("cap,height_ft,volume_dm3,age_years\n62.83185307,100,400,5").rows
    assert list(rows.iloc[0][["dbh_cm", "height_m", "volume_m3", "age_months"]]) == pytest.approx([20, 30.48, 0.4, 60])


def test_labels_stay_as_typed_but_for_case():
    table = check("plot,species,dbh,volume\n001,NA,20,0.4\n1.10,Oak,20,0.4\n1.1,Oak,20,0.4\n1,OAK,20,0.4")
    assert set(table.rows["plot"]) == {"001", "1.10", "1.1", "1"}
    assert set(table.rows["stratum"]) == {"NA", "Oak"}
    assert "“OAK” as “Oak”" in table.findings[1].text
    assert "zeros in front" in table.findings[0].text


def test_whole_numbers_written_as_fractions_are_the_same_labels():
    assert list(check("plot,dbh,volume\n1.0,20,0.4\n10.0,20,0.4").rows["plot"]) == ["1", "10"]


def trees(**labels):
    return check(pd.DataFrame(labels).assign(dbh=20, volume=0.4))


def test_numbers_that_restart_are_told_apart():
    table = trees(stratum=[*"AAAABBBB"], plot=[1, 1, 2, 2] * 2, tree=[1, 2] * 4)
    assert (len(set(unit_numbers(table, "plot"))), len(set(unit_numbers(table, "tree")))) == (4, 8)
    numbered_through = trees(stratum=[*"AAAABBBB"], plot=[1, 1, 2, 2] * 2, tree=np.arange(8))
    assert len(set(unit_numbers(numbered_through, "plot"))) == 4


@pytest.mark.parametrize("header", ["species", "stratum"])
def test_a_stratum_that_varies_inside_plots_does_not_split_them(header):
    table = trees(**{header: [*"ABABABAB"]}, plot=[1] * 4 + [2] * 4, tree=[1, 2, 3, 4] * 2)
    assert len(set(unit_numbers(table, "plot"))) == 2


def test_an_identical_repeat_is_kept_once_and_conflicting_ones_not_at_all():
    table = check("tree,dbh,volume\n1,20,0.4\n1,20,0.4\n2,20,0.4\n2,21,0.4")
    assert list(drop_repeats(table, ["tree"], ["dbh_cm"], "one tree").rows["row"]) == [2]


def test_names_are_made_readable():
    names = ["dbh_cm", "volume_m3_ha", "std_error", "r2", "input:temp_sum", "Ready text"]
    assert [readable(name) for name in names] == [
        "DBH (cm)",
        "Volume (m³/ha)",
        "Standard error",
        "R²",
        "temp_sum",
        "Ready text",
    ]


def test_importing_a_schema_loads_no_learner_library():
    imports = "; ".join(f"import forest_core.{key}.schema" for key in CATALOG)
    script = f"{imports}; import sys; print({{'sklearn', 'xgboost', 'statsmodels', 'streamlit'}} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
