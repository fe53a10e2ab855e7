import io

import pandas as pd
import pytest

from forest_core import increment
from forest_core.increment.example import simulate_remeasured_plots, simulate_tree_list


def test_upload_runs_and_grows_a_tree_list(user, tmp_path):
    trees = simulate_remeasured_plots(10, seed=5).drop(columns=["plot_area_m2", "interval_years"])
    trees.columns = ["Parcela", "Árvore", "Espécie", "DAP1", "DAP2", "Status"]
    trees.to_csv(plots := tmp_path / "parcelas.csv", sep=";", decimal=",", index=False, encoding="cp1252")
    simulate_tree_list(3).to_csv(tree_list := tmp_path / "list.csv", index=False)
    expected = increment.analyze(plots, apply=tree_list, plot_area_m2=1000, interval_years=9, target_dbh_cm=30)

    user.open("increment_modeling").upload(plots).fill_in("Interval (years)", 9).fill_in("Plot area (m²)", 1000).run()

    assert user.figure("Mean growth") == expected.headlines[0].value
    user.tab("Projection").type("Target DBH (cm)", 30)
    assert user.figure("Years to 30 cm") == expected.projection.headlines[-1].value
    for tab, words in [("Growth curves", "against BAL"), ("ANFIS rules", "The rules"), ("Trees and plots", "adds up")]:
        assert words in user.tab(tab).text
    projection = pd.read_csv(io.BytesIO(user.upload(tree_list, "Grow another tree list").download("projection.csv")))
    for column in ("projected_dbh_cm", "years_to_target"):
        assert list(projection[column]) == pytest.approx(list(expected.tables["projection"][column]), nan_ok=True)


def test_long_real_file_asks_for_its_codes(user, shared):
    user.open("increment_modeling").upload(shared / "data/increment/radiata_chile_long.csv")
    user.explain_codes(dead="1", sound="0").fill_in("Plot area (m²)", 1600).run()
    assert user.figure("Increments used") == "2,338"
