import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from forest_core import InputError, breeding, inventory, taper, volume
from forest_core.allometry import volume_equations
from forest_core.allometry.formulas import Formula
from forest_core.allometry.sources import example_table, open_shipped, open_tree_models, shipped_equations
from forest_core.breeding.example import simulate_progeny_trial
from forest_core.breeding.volume.regressions import REGRESSIONS
from forest_core.export.csv_files import csv_bytes
from forest_core.inventory.example import simulate_inventory
from forest_core.taper import inventory as pines
from forest_core.taper.example import simulate_sections
from forest_core.volume.example import simulate_felled_trees
from forest_core.volume.inventory import example_tree_list

TREES = pd.DataFrame(
    [
        ("North", "Pinus taeda", "A", 3, 20),
        ("North", "Pinus taeda", "B", 4, 20),
        ("North", "Pinus elliottii", "B", 8, 20),
        ("South", "Eucalyptus", "B", 8, 20),
        ("South", "Eucalyptus", "A", 8, 45),
    ],
    columns=["project", "species", "clone", "age_years", "dbh"],
).assign(height=25, plot=range(5), plot_area_m2=30)


def table(*rows, **columns):
    """Each row is its name and keys. The first has a form factor of 0.40, the next of 0.41, and so on."""
    formulas = [f"{0.40 + number / 100}*pi/40000*D^2*H" for number in range(len(rows))]
    return pd.DataFrame(rows).assign(**{"unit": "m3", "formula": formulas, **columns})


def names_of(equations, trees=TREES):
    return list(inventory.analyze(trees, using=equations).tables["trees"]["equation"].astype(object).fillna("none"))


def code_of(equations, trees=TREES):
    with pytest.raises(InputError) as raised:
        inventory.analyze(trees, using=equations)
    return raised.value.code


KEYED = table(
    {"name": "any"},
    {"name": "pines", "species": "pinus *"},
    {"name": "loblolly", "species": "Loblolly | Pinus taeda"},
    {"name": "A", "clone": "a"},
    {"name": "A south", "clone": "A", "project": "South"},
)


@given(st.permutations(range(len(KEYED))))
def test_the_most_specific_key_wins_in_any_order_of_rows(order):
    assert names_of(KEYED.iloc[order]) == ["A", "loblolly", "pines", "any", "A south"]


def test_each_tree_gets_the_volume_of_its_own_equation():
    trees = inventory.analyze(TREES, using=KEYED).tables["trees"]
    assert list(trees["volume_m3"] / (np.pi / 40_000 * TREES["dbh"] ** 2 * 25)) == pytest.approx(
        [0.43, 0.42, 0.41, 0.40, 0.44]
    )


def test_ages_and_size_classes_choose_among_equal_keys():
    ages = [{"name": "young", "age from (years)": 0, "age to (years)": 4}, {"name": "old", "age from (years)": 4}]
    assert names_of(table(*ages)) == ["young", "old", "old", "old", "old"]
    sizes = table({"name": "thin", "dbh min": 5, "dbh max": 20}, {"name": "thick", "dbh min": 20, "dbh max": 40})
    trees = inventory.analyze(TREES.assign(dbh=[4, 12, 20, 30, 45]), using=sizes).tables["trees"]
    assert list(trees["equation"]) == ["thin", "thin", "thick", "thick", "thick"]
    assert list(trees["extrapolated"]) == [True, False, False, False, True]


def test_unmatched_trees_are_listed_and_the_answer_says_so():
    result = inventory.analyze(TREES, using=KEYED.iloc[1:3])
    assert list(result.tables["unmatched_trees"]["row"]) == [5, 6]
    assert "leaves out 2 trees with no equation: 66.9% of the basal area" in result.answer
    assert [finding.rows for finding in result.data.findings if finding.code == "unmatched_trees"] == [(5, 6)]


def test_a_column_that_no_tree_has_is_a_remark_unless_it_names_a_key():
    assert names_of(table({"name": "one"}, r2=0.98, author="Someone")) == ["one"] * 5
    assert names_of(table({"name": "any"}, {"name": "of a region", "region": "West"})) == ["any"] * 5
    by_soil = table({"name": "sand", "soil": "sand"}, {"name": "clay", "soil": "clay"})
    assert names_of(by_soil, TREES.assign(Soil=["clay"] * 4 + ["sand"])) == ["clay"] * 4 + ["sand"]
    assert code_of(by_soil) == "equations_tie"


def test_a_brazilian_sheet_with_a_title_and_decimal_commas():
    sheet = (
        "Equações aprovadas;;;;;;;;\n\nNome;Espécie;Modelo;b0;b1;b2;Unidade;Casca;DAP máximo\n"
        "Geral;;Schumacher-Hall;-9,9;1,85;1,05;m³;com casca;40\n"
        "Eucalipto;EUCALYPTUS;spurr;0,01;0,000031;;m³;com casca;\n"
    )
    result = inventory.analyze(TREES, using=sheet.encode("cp1252"))
    trees = result.tables["trees"]
    assert list(trees["volume_m3"][[0, 3]]) == pytest.approx([np.exp(-9.9) * 20**1.85 * 25**1.05, 0.32])
    assert "over bark" in result.answer


def test_a_workbook_in_inches_and_cubic_feet():
    equations = pd.DataFrame(
        [{"formula": "0.002*D^2*H", "unit": "ft3", "dbh_unit": "in", "height_unit": "ft", "dbh_to": 12}]
    )
    equations.to_excel(workbook := io.BytesIO(), index=False)
    trees = inventory.analyze(TREES, using=workbook.getvalue()).tables["trees"]
    assert trees["volume_m3"][0] == pytest.approx(0.002 * (20 / 2.54) ** 2 * 25 * 0.3048**2)
    assert list(trees["extrapolated"]) == [False] * 4 + [True]


@pytest.mark.parametrize(
    ("equations", "code"),
    [
        (table({"name": "a"}, unit="dm3"), "no_real_tree"),
        (table({"name": "a"}, unit="ft3"), "unit_needed"),
        (table({"name": "a"}, unit=""), "response_needed"),
        (table({"name": "a"}, bark="yes"), "unclear_bark"),
        (table({"name": "a"}, age=5), "unclear_ages"),
        (table({"name": "a"}, dbh_from=30, dbh_to=5), "range_runs_backwards"),
        (table({"name": "a"}, dbh_from="five"), "cell_is_no_number"),
        (table({"name": "a"}, formula="", form="smith"), "unknown_form"),
        (table({"name": "a"}, formula="", form="husch", b0=-9, b1=2.5, b2=1), "coefficients_needed"),
        (table({"name": "a"}, formula="D*(1.2-0.5*h/H)", response="taper", unit="cm"), "open_at_the_tip"),
        (table({"name": "a", "species": "oak"}), "no_tree_matches"),
        (table({"name": "a", "species": "Eucalyptus"}, {"name": "b", "project": "South"}), "equations_tie"),
        (table({"name": "a"}, formula="0.00008*D^2*H*rho"), "input_not_found"),
    ],
)
def test_a_faulty_table_is_refused_with_its_cause(equations, code):
    assert code_of(equations) == code


def test_a_fault_is_named_by_its_row():
    with pytest.raises(InputError, match=r"In “your model”: In row 3: In “log\(D\)”"):
        inventory.analyze(TREES, using=table({"name": "a"}, {"name": "b"}, formula=["0.00004*D^2*H", "log(D)"]))


@pytest.mark.parametrize("semicolons", [False, True])
def test_the_table_of_a_fit_gives_the_volumes_of_its_model(semicolons):
    fits = {
        volume.analyze(simulate_felled_trees(900), models="schumacher_hall_by_stratum"): example_tree_list(6),
        taper.analyze(
            simulate_sections(30), models="kozak_2004_by_stratum", breast_height_m=1.2
        ): pines.example_tree_list(4),
    }
    for fitted, trees in fits.items():
        by_table = inventory.analyze(trees, using=csv_bytes(fitted.tables["equation_table"], semicolons)).tables[
            "trees"
        ]
        assert list(by_table["volume_m3"]) == pytest.approx(
            list(fitted.apply(trees).tables["trees"]["volume_m3"]), abs=1e-9
        )
        assert by_table["equation"].nunique() > 1


@pytest.mark.parametrize(
    "equation", [*volume_equations.EQUATIONS.values(), *REGRESSIONS.values()], ids=lambda one: one.key
)
def test_every_expression_is_its_equation(equation):
    trees = simulate_felled_trees(100)
    fitted = equation.fit(trees)
    assert Formula(fitted.expression(), {}).predict(trees) == pytest.approx(fitted.predict(trees), rel=1e-9, abs=1e-12)


def test_breeding_writes_a_table_too():
    result = breeding.analyze(simulate_progeny_trial(12, 3, 3).query("age_years == 3"), models="ln_ln")
    (model,) = open_tree_models(csv_bytes(result.tables["equation_table"]), "breeding")
    trees = result.comparison.rows
    assert model.predict(trees) == pytest.approx(result.comparison.fitted["ln_ln"].predict(trees))


def test_the_example_table_works_on_the_example_list():
    trees = inventory.analyze(simulate_inventory(), using=example_table()).tables["trees"]
    assert set(trees["equation"].dropna()) == {"Any tree", "North", "North, young"}


def test_shipped_equations_by_hand():
    """A tree of 30 cm and 25 m, with a wood density of 0.6."""
    tree = pd.DataFrame({"dbh_cm": [30.0], "height_m": 25.0, "wood_density_g_cm3": 0.6})
    found = {key: open_shipped(key)[0].for_every_species().predict(tree).item() for key in shipped_equations()["key"]}
    assert found["chave_2014"] == pytest.approx(0.0673 * 13_500**0.976)
    assert found["jenkins_2003_pine"] == pytest.approx(np.exp(-2.5356) * 30**2.4349)
    assert all(0.7 < value < 0.85 for key, value in found.items() if key.startswith(("laasasenaho", "brandel")))


def test_shipped_equations_go_by_species_unless_one_is_given_alone():
    trees = TREES.assign(species=["Pine", "Picea abies", "Betula pendula", "Quercus robur", "spruce"])
    pine, spruce, birch = (f"laasasenaho_1982_{name}" for name in ("pine", "spruce", "birch"))
    assert names_of("laasasenaho_1982", trees) == [pine, spruce, birch, "none", spruce]
    assert names_of([pine, spruce], trees) == [pine, spruce, "none", "none", spruce]
    assert names_of(pine, trees) == [pine] * 5
    assert "is used for every species" in " ".join(inventory.analyze(trees, equations=pine).notes)


def test_a_table_with_no_number_in_its_first_row_keeps_that_row():
    assert names_of(csv_bytes(table({"name": "A", "clone": "A"}, {"name": "Any"}))) == ["A", "Any", "Any", "Any", "A"]
    assert set(names_of(csv_bytes(table({"name": "Only"})))) == {"Only"}


def test_keys_match_without_leading_zeros_and_a_hyphen_is_not_passed_over():
    by_stand = table({"name": "Two", "stand": "2"}, {"name": "Any"})
    assert names_of(by_stand, TREES.assign(stand=["001", "002", "003", "004", "020"])).count("Two") == 1
    by_clone = table({"name": "Own", "clone": "I-144"}, {"name": "Any"})
    assert code_of(by_clone, TREES.assign(clone=["I144", "B", "B", "B", "B"])) == "key_spelt_otherwise"
    findings = inventory.analyze(TREES.assign(clone=["I-144", "B", "B", "C", "B"]), using=by_clone).data.findings
    assert [one.values["labels"] for one in findings if one.code == "labels_with_no_key"] == [("B", "C")]
