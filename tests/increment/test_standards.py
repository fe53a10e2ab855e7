"""Small simulated tables in the forms of FIA and ForestGEO."""

import numpy as np
import pandas as pd
import pytest

TREES_HA = 6.018046 / 0.40468564


def fia_trees():
    """Two plots with six trees on each of their four subplots. Tree n stands in row n + 2."""
    n = np.arange(48)
    trees = pd.DataFrame({"CN": 1000 + n, "PLT_CN": 1 + n // 24, "PLOT": 7 + n // 24, "SUBP": 1 + n % 4})
    trees = trees.assign(PREVDIA=6 + n / 5, DIA=6.3 + n / 4.8, TPA_UNADJ=6.018046, STATUSCD=1, AGENTCD=np.nan)
    return trees.assign(COUNTYCD=3, CONDID=1, SPCD=316, DIACHECK=0, DIAHTCD=1, MEASYEAR=2015, REMPER=5)


def forestgeo_trees(per_cm):
    """Tree n is 10 + n cm in 2010, and grows n/100 cm a year."""
    rows = [
        (n, 100 + n, f"010{n % 2}", f"{year}-06-15", per_cm * (10 + n + (year - 2010) * n / 100))
        for year in (2010, 2015)
        for n in range(1, 25)
    ]
    trees = pd.DataFrame(rows, columns=["treeID", "stemID", "quadrat", "ExactDate", "dbh"])
    return trees.assign(sp="litu", hom=1.3, status="A")


def rows_of(census, code):
    return [row for finding in census.findings if finding.code == code for row in finding.rows]


def test_fia_harvests_are_not_deaths(census_of):
    trees = fia_trees()
    trees.loc[:4, ["STATUSCD", "DIA", "TPA_UNADJ"]] = [2, np.nan, np.nan]
    trees.loc[:4, "AGENTCD"] = [80, 80, 80, 10, 50]
    census = census_of(trees)
    lost = census.starts.set_index("row").loc[range(2, 7)]

    assert list(lost["fate"]) == ["removal"] * 3 + ["death"] * 2
    assert list(lost["at_risk"]) == [False] * 3 + [True] * 2
    assert list(lost["expansion_trees_ha"]) == pytest.approx([TREES_HA] * 5)
    assert rows_of(census, "fia_harvests") == [2, 3, 4]


def test_fia_partly_forested_plot_is_scaled_to_its_forest(census_of):
    trees = fia_trees()
    trees["CONDID"] = np.where(trees["SUBP"] == 4, 2, 1)
    trees["CONDPROP_UNADJ"] = np.where(trees["CONDID"] == 1, 0.75, 0.25) * np.where(trees["PLT_CN"] == 1, 0.6, 1)
    census = census_of(trees)

    for stems in (census.starts, census.standing):
        assert list(stems.sort_values("row")["expansion_trees_ha"]) == pytest.approx(
            [TREES_HA / 0.6] * 24 + [TREES_HA] * 24
        )
    assert rows_of(census, "fia_forest_share") == list(range(2, 26))


def test_fia_plot_without_its_share_is_scaled_to_the_subplots_with_trees(census_of):
    census = census_of(fia_trees().query("PLT_CN == 2 or SUBP <= 2"))

    assert list(census.starts.sort_values("row")["expansion_trees_ha"]) == pytest.approx(
        [2 * TREES_HA] * 12 + [TREES_HA] * 24
    )
    assert rows_of(census, "fia_subplot_share") == list(range(2, 14))


def test_fia_sapling_that_grew_past_five_inches_starts_with_the_microplots_factor(census_of):
    trees = fia_trees()
    trees.loc[0, ["PREVDIA", "DIA"]] = [4.8, 5.2]
    census = census_of(trees)

    assert census.starts.query("row == 2")["expansion_trees_ha"].item() == pytest.approx(74.965282 / 0.40468564)
    assert census.standing.query("row == 2")["expansion_trees_ha"].item() == pytest.approx(TREES_HA)


@pytest.mark.parametrize("header", ["DIACHECK", "DIAHTCD"])
def test_fia_diameter_at_another_point_is_no_growth(census_of, header):
    trees = fia_trees()
    trees.loc[3, header] = 2
    census = census_of(trees)

    assert rows_of(census, "other_point") == [5]
    assert (len(census.survivors), len(census.starts)) == (47, 48)


@pytest.mark.parametrize(("unit", "per_cm"), [("mm", 10), ("cm", 1)])
def test_forestgeo_file_grows_as_fast_in_cm_as_in_mm(census_of, unit, per_cm):
    survivors = census_of(forestgeo_trees(per_cm), {"dbh": f"dbh:{unit}"}, plot_area_m2=400).survivors

    assert len(survivors) == 24
    assert list(survivors["increment_cm_year"]) == pytest.approx(list(survivors["tree"].map(int) / 100), rel=1e-3)


def test_forestgeo_file_in_cm_is_not_taken_for_mm(questions_of):
    (question,) = questions_of(forestgeo_trees(1), plot_area_m2=400)
    assert (question.code, question.name) == ("which_unit", "dbh")
    assert {choice.value for choice in question.choices} >= {"dbh:cm", "dbh:mm"}


@pytest.mark.parametrize(("header", "value"), [("hom", 2.0), ("stemID", 999)])
def test_forestgeo_tree_measured_elsewhere_neither_grows_nor_dies(census_of, header, value):
    trees = forestgeo_trees(10)
    trees.loc[24, header] = value
    census = census_of(trees, {"dbh": "dbh:mm"}, plot_area_m2=400)

    assert rows_of(census, "other_point") == [2]
    assert census.starts["fate"].value_counts().to_dict() == {"survivor": 23, "excluded": 1}
