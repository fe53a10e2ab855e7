import io

import pandas as pd
import pytest

from forest_core import taper
from forest_core.taper.example import simulate_sections


def test_upload_runs_and_the_explorer_answers_as_python_does(user, tmp_path):
    sections = simulate_sections(30, seed=5)
    sections.columns = ["Região", "Árvore", "DAP", "Ht", "hi", "di", "Casca"]
    sections.to_csv(tmp_path / "cubagem.csv", sep=";", decimal=",", index=False, encoding="cp1252")
    expected = taper.analyze(tmp_path / "cubagem.csv")
    tree = pd.DataFrame({"dbh_cm": [28.0], "height_m": [18.0], "stratum": ["Central"]})

    user.open("taper_explorer").upload(tmp_path / "cubagem.csv").run()

    assert user.figure("Diameter error") == expected.headlines[0].value
    user.choose("Tree", "Any size").type("DBH (cm)", 28).type("Total height (m)", 18).choose(
        "Stratum", "Central", nth=-1
    )
    user.toggle("Under bark").toggle("Adjust to an upper diameter")
    user.type("Measured at (m)", 8).type("Over bark (cm)", 21)
    assert user.figure("Volume of the piece") == f"{expected.explore(tree, True, (8, 21)).volume_m3(0, 18):.4f} m³"
    assert "nowhere 90 cm thick" in user.type("Height at a diameter of (cm)", 90).text
    leaderboard = pd.read_csv(io.BytesIO(user.tab("Leaderboard").download("leaderboard.csv")))
    assert list(leaderboard["rmse"]) == pytest.approx(list(expected.tables["leaderboard"]["rmse"]))
    for tab, words in [("Errors", "top fifth"), ("Three trees", "A large tree"), ("Diagnostics", "upper diameter")]:
        assert words in user.tab(tab).text


def test_published_and_typed_coefficients_need_no_data(user):
    user.open("taper_explorer").toggle("No data")
    assert user.type("Diameter at a height of (m)", 10).figure("Diameter there") == "13.3 cm"

    user.choose("Equation", "Your equation").choose("Your equation's form", "Schöpfer")
    user.type("Your equation's coefficients", "1; -1; 0; 0; 0; 0")
    assert user.figure("Volume of the piece") == "0.2782 m³"  # a cone of 25 cm and 17 m


def test_real_files_need_no_mapping(user, shared):
    user.open("taper_explorer")
    for file, trees in [("timbeR_tree_scaling", "8"), ("TapeR_DxHx", "10"), ("forestmangr_exfm7", "195")]:
        assert user.upload(shared / f"data/taper/{file}.csv").run().figure("Trees used") == trees
    assert (
        "two values of Total height"
        in user.panel("Data").unfold("Profiles to check: 3").text.partition("as measured")[2]
    )
