import pandas as pd
import pytest

from forest_core import volume
from forest_core.findings import RefusalError

FINNISH_INPUTS = {"input": ["soil", "dataset", "temp_sum"]}


def test_coefficients_and_the_f_test_equal_r(data, reference):
    models = "schumacher_hall,spurr,schumacher_hall_by_stratum"
    tables = volume.analyze(data / "volume/forestmangr_exfm19.csv", models=models).tables
    by_r = reference["volume"]
    expected = {("schumacher_hall", ""): by_r["exfm19_schumacher_hall"], ("spurr", ""): by_r["exfm19_spurr"]}
    expected |= {
        ("schumacher_hall_by_stratum", name): fit for name, fit in by_r["exfm19_schumacher_hall_by_stratum"].items()
    }

    for key, fit in expected.items():
        found = tables["coefficients"].groupby(["model", "stratum"]).get_group(key)
        assert list(found["estimate"]) == pytest.approx(fit["coefficients"], rel=1e-8)
        assert list(found["std_error"]) == pytest.approx(fit["std_errors"], rel=1e-8)
    assert tables["strata_test"]["p"][0] == pytest.approx(by_r["exfm19_strata_share_one_equation_p"])


@pytest.mark.parametrize(("under_bark", "volume_m3"), [(False, 0.1306796), (True, 0.1134201)])
def test_smalian_volume_of_the_first_tree(data, under_bark, volume_m3):
    result = volume.analyze(data / "taper/forestmangr_exfm7.csv", models="spurr", under_bark=under_bark)
    assert result.tables["felled_trees"]["volume_m3"][0] == pytest.approx(volume_m3, abs=5e-8)


def test_learners_beat_the_equations_of_each_species_on_held_out_stands(data):
    result = volume.analyze(data / "volume/lmfor_treevol.csv", FINNISH_INPUTS)
    rmse = result.tables["leaderboard"].set_index("model")["rmse"]

    assert result.data.columns["volume"][0].unit == "dm3"
    assert result.comparison.folds.unit_name == "stands"
    assert result.tables["excluded_rows"].empty
    assert rmse.min() <= 0.94 * rmse["schumacher_hall_by_stratum"]


def test_litres_called_cubic_metres_are_refused_with_that_cause(data):
    with pytest.raises(RefusalError) as raised:
        volume.analyze(data / "volume/lmfor_treevol.csv", {"volume": "v:m3"})
    assert raised.value.code == "form_factor"


def test_metric_and_imperial_columns_agree(data):
    file, imperial = data / "volume/FAwR_sweetgum.csv", {"dbh": "dbh.in", "height": "height.ft"}
    fits = [
        volume.analyze(file, columns, models="schumacher_hall").tables["coefficients"] for columns in (None, imperial)
    ]
    pd.testing.assert_frame_equal(*fits, rtol=1e-6)
