import pandas as pd
import pytest

from forest_core import increment
from forest_core.findings import OpenQuestionsError

SCBI = {"plot_area_m2": 400, "min_dbh_cm": 10, "dead_codes": "D,G"}
FIA = {"dead_codes": "2", "removed_codes": "0"}


def asked(path, columns=None, **settings):
    with pytest.raises(OpenQuestionsError) as raised:
        increment.analyze(path, columns, **settings)
    return {question.name for question in raised.value.questions}


@pytest.mark.parametrize(("name", "settings", "least_r2"), [("scbi_wide", SCBI, 0.27), ("fia_ri_tree", FIA, 0.18)])
def test_held_out_plots(data, name, settings, least_r2):
    path = data / f"increment/{name}.csv"
    result = increment.analyze(path, models="network,anfis,blend", **settings)
    r2 = result.comparison.scores["r2"]

    assert r2.max() >= least_r2
    assert r2[["network", "anfis"]].min() >= r2.max() - 0.04
    assert result.data.reconciliation["rows"].sum() == len(pd.read_csv(path))


def test_fia_is_read_in_inches_and_acres_and_grows_each_plot_once(data):
    path = data / "increment/fia_ri_tree.csv"
    result = increment.analyze(path, apply=path, models="mean", **FIA)
    found = result.increments
    table = pd.read_csv(path)
    subplots = table.dropna(subset="PREVDIA").groupby("PLT_CN")["SUBP"].nunique()
    file = table.iloc[found["row"] - 2]
    per_acre = file.TPA_UNADJ.mask(file.PREVDIA < 5, 74.965282) * 4 / file.PLT_CN.map(subplots)

    assert list(found["increment_cm_year"]) == pytest.approx(list(2.54 * (file.DIA - file.PREVDIA) / file.REMPER))
    assert list(found["expansion_trees_ha"]) == pytest.approx(list(per_acre / 0.40468564))
    assert result.projection.plots["stand"].is_unique
    assert result.applied.plots["stand"].is_unique


def test_fia_harvests_are_not_deaths(data):
    path = data / "increment/fia_ri_tree.csv"
    census, file = increment.analyze(path, models="mean").data, pd.read_csv(path)
    cut = file.query("STATUSCD == 2 and AGENTCD == 80 and PREV_STATUS_CD == 1 and PREVDIA > 0")
    harvests = census.starts[census.starts["row"].isin(cut.index + 2)]

    assert list(harvests["fate"]) == ["removal"] * 53
    assert not harvests["at_risk"].any()
    assert 80 not in set(file["AGENTCD"][census.starts.query("fate == 'death'")["row"] - 2])


def test_hauersteig_skips_its_partial_census_and_takes_no_thinning_for_deaths(data):
    path, in_mm = data / "increment/hauersteig_long_mm.csv", {"dbh": ["dbh:mm", "dbh2:mm"]}
    answers = {"dbh_columns": "readings", "ignore": "obs", "missing_trees": "removed", "partial_censuses": "skip"}
    assert "dbh" in asked(path, plot_area_m2=2500)
    assert asked(path, in_mm, plot_area_m2=2500) >= {"dbh_columns", "missing_trees"}
    result = increment.analyze(path, in_mm, plot_area_m2=2500, models="mean", **answers)

    assert 1942 not in set(result.survivors["date_year"])
    assert set(result.survivors.query("date_year == 1940")["interval_years"]) == {4}
    assert result.survival is None  # a thinning trial


def test_radiata_keeps_its_fast_early_growth(data):
    path = data / "increment/radiata_chile_long.csv"
    result = increment.analyze(path, plot_area_m2=1600, dead_codes="1", models="linear")
    mean_cm = pd.read_csv(path).groupby("year")["dbh"].mean()

    first_year = result.survivors.query("date_year == 1994")["increment_cm_year"]
    assert first_year.mean() == pytest.approx(mean_cm[1995] - mean_cm[1994])
    assert result.data.reconciliation.set_index("fate")["trees"]["death"] == 162 - 142


def test_higuchi_asks_for_what_it_does_not_hold(data):
    path = data / "increment/higuchi_dados_exemplo.csv"
    assert asked(path) == {"interval_years", "plot_area_m2", "missing_trees"}
    assert asked(path, interval_years=5) == {"plot_area_m2", "missing_trees"}
