import io

import pandas as pd
import pytest

from forest_core import breeding
from forest_core.breeding.example import simulate_progeny_trial


def test_upload_runs_to_the_numbers_that_python_gives(user, tmp_path):
    trees = simulate_progeny_trial(30, 4, 4, seed=5).query("age_years == 6").drop(columns="age_years")
    trees.columns = ["Bloco", "Progênie", "Árvore", "DAP", "Altura"]
    trees.to_csv(tmp_path / "ensaio.csv", sep=";", decimal=",", index=False, encoding="cp1252")
    expected = breeding.analyze(tmp_path / "ensaio.csv")

    user.open("breeding_selection").upload(tmp_path / "ensaio.csv").run()

    assert user.figure("Gain, replanting") == expected.headlines[0].value
    user.tab("Trees").type("Trees to keep", 7)
    listed = pd.read_csv(io.BytesIO(user.download("selected_trees.csv")))
    assert list(listed["row"]) == list(expected.tables["selected_trees"]["row"].head(7))
    for tab, words in [("Volume from DBH", "The formulas"), ("Fewer heights", "DBH alone"), ("Genetics", "ANOVA")]:
        assert words in user.tab(tab).text


@pytest.mark.parametrize(
    ("name", "trait", "trees"),
    [("labestData_RamalhoTb7.1", None, "180"), ("breedR_globulus", "phe_X", "834"), ("breedR_douglas", "C13", "5,630")],
)
def test_real_files_need_at_most_their_trait(user, shared, name, trait, trees):
    user.open("breeding_selection").upload(shared / f"data/breeding/{name}.csv")
    if trait:
        user.unfold("Columns and units").choose("Traits", trait)

    assert user.run().figure("Trees used") == trees
    if name == "breedR_douglas":
        assert "Rank changes between sites" in user.tab("Sites and traits").text
