import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from forest_core.analysis.catalog import CATALOG
from forest_core.field.keys import with_keys
from forest_core.field.repeats import drop_repeats
from forest_core.field.sheets.reading import read_sheet
from forest_core.findings import OpenQuestionsError, RefusalError
from forest_core.inventory.prepare import TREE_LIST
from forest_core.tables.answers import Answers
from forest_core.tables.guessing import map_columns
from forest_core.tables.names import readable
from forest_core.tables.reading import read_table
from forest_core.volume.schema import SCHEMA


def guess(text, given=None):
    columns = map_columns(SCHEMA, read_table(text.encode()), given)
    return {role: " + ".join(map(str, mapped)) for role, mapped in columns.items()}


def check(source, given=None):
    table = read_table(source.encode() if isinstance(source, str) else source)
    return read_sheet(SCHEMA, table, map_columns(SCHEMA, table, given), Answers()).settled()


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
    given = {"plot": "", "height": "time:h", "dbh": "DBH:girth_cm"}
    assert guess(text, given) == {"dbh": "dbh:girth_cm", "height": "time:h:m", "volume": "volume:m3"}


def test_one_imperial_unit_makes_a_question_of_each_unit_that_is_not_given():
    text = "dbh,height,volume\n8,50,8"
    with pytest.raises(OpenQuestionsError) as raised:
        check(text, {"dbh": "dbh:in"})
    assert [(one.code, one.name) for one in raised.value.questions] == [
        ("which_unit", "height"),
        ("which_unit", "volume"),
    ]

    rows = check(text, {"dbh": "dbh:in", "height": "height:ft", "volume": "volume:ft3"}).rows
    assert list(rows.iloc[0][["dbh_cm", "height_m", "volume_m3"]]) == pytest.approx([20.32, 15.24, 0.22653], rel=1e-4)


@pytest.mark.parametrize(
    ("text", "code", "name", "answer"),
    [
        ("dbh,height,volume\n200,25,0.4", "which_unit", "dbh", "dbh:mm"),
        ("dbh (m),height,volume\n0.2,25,0.4", "foreign_unit", "dbh", "dbh (m):cm"),
        ("dbh,height,volume,age\n20,25,0.4,6", "which_unit", "age", "age:years"),
        ("dbh,height,wood\n20,25,0.4", "which_form", "volume", "wood"),
    ],
)
def test_what_cannot_be_told_is_asked(text, code, name, answer):
    with pytest.raises(OpenQuestionsError) as raised:
        check(text)
    (question,) = raised.value.questions
    assert (question.code, question.name) == (code, name)
    assert answer in [choice.value for choice in question.choices]


@pytest.mark.parametrize(
    ("text", "given", "code", "values"),
    [
        ("dbh,height,volume\n63,25,0.4", None, "form_factor", {}),
        ("dbh,dbh,volume\n20,22,0.4", None, "twin_headers", {"header": "dbh"}),
        ("dbh,volume\n20,0.4", {"height": "ht"}, "no_such_column", {"header": "ht"}),
        ("dbh,volume\n20,0.4", {"colour": "dbh"}, "unknown_role", {"name": "colour"}),
        ("dbh,volume\n20,0.4", {"input": "volume", "volume": "volume"}, "one_column_two_roles", {"header": "volume"}),
        ("dbh,volume\noak,0.4\nash,0.3", None, "text_for_numbers", {"cell": "oak"}),
        ("dbh,height,volume\n20,25,\n22,26,", None, "empty_column", {"header": "volume"}),
        ("plot,dbh,volume\n,20,0.4\n,22,0.5", {"plot": "plot"}, "empty_column", {"header": "plot"}),
    ],
)
def test_what_cannot_be_used_is_refused(text, given, code, values):
    with pytest.raises(RefusalError) as raised:
        check(text, given)
    assert raised.value.code == code
    assert raised.value.finding.values.items() >= values.items()


def test_an_empty_column_that_is_not_needed_costs_no_row():
    table = check("plot,age,dbh,volume\n,,20,0.4\n,,22,0.5")
    assert (len(table.rows), table.unused) == (2, ("plot", "age"))


@pytest.mark.parametrize("mark", ['"', "〃", "idem"])
def test_a_ditto_mark_repeats_the_cell_above(mark):
    table = check(f"species,dbh,volume\nOak,20,0.4\n{mark},21,0.4\nAsh,22,0.5\n{mark},23,0.5\n")
    assert table.rows.set_index("row")["stratum"].to_dict() == {2: "Oak", 3: "Oak", 4: "Ash", 5: "Ash"}
    assert [(finding.code, finding.rows) for finding in table.findings] == [("ditto_marks", (3, 5))]


def test_every_row_is_used_or_listed_with_its_reason():
    table = check("plot,dbh,volume\n1,20,0.4\n1,5005,0.4\n\n2,2O,0.4\n2,0,0.4\n,20,0.4\n3,21,0.45\nTotal,,2.45\n")
    codes = table.excluded_rows.set_index("row")["code"]
    findings = {finding.code: finding for finding in table.findings}

    assert sorted([*table.rows["row"], *codes.index]) == [2, 3, 5, 6, 7, 8, 9]
    assert codes.to_dict() == {
        3: "implausible",
        5: "not_a_number",
        6: "implausible",
        7: "missing_value",
        9: "summary_row",
    }
    assert (findings["not_a_number"].rows, findings["not_a_number"].values["cell"]) == ((5,), "2O")
    assert (findings["implausible"].values["low"], findings["implausible"].values["high"]) == (0.1, 400)
    assert findings["implausible"].values["column"].headers == ("dbh",)
    assert findings["missing_value"].values["column"].headers == ("plot",)


def test_units_are_converted_at_the_door():
    rows = check("cap,height_ft,volume_dm3,age_years\n62.83185307,100,400,5").rows
    assert list(rows.iloc[0][["dbh_cm", "height_m", "volume_m3", "age_months"]]) == pytest.approx([20, 30.48, 0.4, 60])


def test_labels_stay_as_typed_but_for_case():
    table = check("plot,species,dbh,volume\n001,NA,20,0.4\n1.10,Oak,20,0.4\n1.1,Oak,20,0.4\n1,OAK,20,0.4")
    assert set(table.rows["plot"]) == {"001", "1.10", "1.1", "1"}
    assert set(table.rows["stratum"]) == {"NA", "Oak"}
    assert {finding.code: finding.values for finding in table.findings} == {
        "leading_zeros": {"header": "plot", "label": "001"},
        "labels_merged": {"header": "species", "variants": ("OAK",), "usual": ("Oak",)},
    }


def test_whole_numbers_written_as_fractions_are_the_same_labels():
    assert list(check("plot,dbh,volume\n1.0,20,0.4\n10.0,20,0.4").rows["plot"]) == ["1", "10"]


def trees(**labels):
    return with_keys(check(pd.DataFrame(labels).assign(dbh=20, volume=0.4))).settled().rows


def test_numbers_that_restart_are_told_apart():
    rows = trees(stratum=[*"AAAABBBB"], plot=[1, 1, 2, 2] * 2, tree=[1, 2] * 4)
    assert (rows["plot_number"].nunique(), rows["tree_number"].nunique()) == (4, 8)


@pytest.mark.parametrize(("answer", "plots"), [("restart_in_each_stratum", 4), ("run_through", 2)])
def test_a_plot_number_in_two_strata_is_a_question_where_the_trees_do_not_tell(answer, plots):
    file = pd.DataFrame({"stratum": [*"AAAABBBB"], "plot": [1, 1, 2, 2] * 2, "tree": np.arange(8), "dbh": 20})
    raw = read_table(file)

    def keyed(**answers):
        return with_keys(read_sheet(TREE_LIST, raw, map_columns(TREE_LIST, raw), Answers(**answers)))

    assert [(question.code, question.name) for question in keyed().questions] == [
        ("plot_in_two_strata", "plot_numbers")
    ]
    assert keyed(plot_numbers=answer).settled().rows["plot_number"].nunique() == plots


@pytest.mark.parametrize("header", ["species", "stratum"])
def test_a_stratum_that_varies_inside_plots_does_not_split_them(header):
    rows = trees(**{header: [*"ABABABAB"]}, plot=[1] * 4 + [2] * 4, tree=[1, 2, 3, 4] * 2)
    assert rows["plot_number"].nunique() == 2


def test_an_identical_repeat_is_kept_once_and_conflicting_ones_not_at_all():
    table = check("tree,dbh,volume\n1,20,0.4\n1,20,0.4\n2,20,0.4\n2,21,0.4")
    table = drop_repeats(table, ["tree"], ["dbh_cm"])
    assert list(table.rows["row"]) == [2]
    assert list(table.excluded_rows["code"]) == ["identical_repeat", "conflicting_repeat", "conflicting_repeat"]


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
    imports = "; ".join(f"import forest_core.{key}.schema" for key in CATALOG if key != "inventory")
    script = f"{imports}; import sys; print({{'sklearn', 'xgboost', 'statsmodels', 'streamlit'}} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
