import io

import pandas as pd
import pytest

from forest_core import volume
from forest_core.volume.example import simulate_felled_trees


def test_upload_runs_to_the_numbers_that_python_gives(user, tmp_path):
    trees = simulate_felled_trees(150, seed=5).drop(columns=["project", "age_years"])
    trees.columns = ["Clone", "Árvore", "DAP (cm)", "Altura total", "Volume"]
    trees.to_csv(tmp_path / "cubagem.csv", sep=";", decimal=",", index=False, encoding="cp1252")
    expected = volume.analyze(tmp_path / "cubagem.csv")

    user.open("volume_shootout").upload(tmp_path / "cubagem.csv").run()

    assert user.figure("Typical error") == expected.headlines[0].value
    leaderboard = pd.read_csv(io.BytesIO(user.download("leaderboard.csv")))
    assert list(leaderboard["rmse"]) == pytest.approx(list(expected.tables["leaderboard"]["rmse"]))
    for tab, words in [
        ("Errors", "Errors by DBH"),
        ("Spread", "Errors by stratum"),
        ("Equations", "EXP("),
        ("Volume table", "DBH runs down"),
    ]:
        assert words in user.tab(tab).text


def test_real_file_needs_no_mapping(user, shared):
    user.open("volume_shootout").upload(shared / "data/volume/forestmangr_exfm19.csv").run()

    assert user.figure("Trees used") == "197"
    assert b"schumacher_hall_by_stratum" in user.download("leaderboard.csv")
