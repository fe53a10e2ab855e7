import io

import pandas as pd
import pytest

from forest_core import volume
from tests.browser.driver import SECOND_STEPS

VOLUME_STEP, TAPER_STEP = SECOND_STEPS["volume"], SECOND_STEPS["taper"]


def test_a_real_inventory_gets_the_same_total_from_volume_and_from_taper(user, shared):
    totals_m3 = []
    for page, felled, step in [
        ("volume_shootout", "volume/forestmangr_exfm19.csv", VOLUME_STEP),
        ("taper_explorer", "taper/forestmangr_exfm7.csv", TAPER_STEP),
    ]:
        user.open(page).upload(shared / "data" / felled).run().upload(
            shared / "data/volume/forestmangr_exfm9.csv", step
        )
        user.explain_codes(dead="F", sound="DN").tab("Totals")
        totals_m3.append(pd.read_csv(io.BytesIO(user.download("inventory.csv")))["total_m3"].iloc[-1])
    assert totals_m3[1] == pytest.approx(totals_m3[0], rel=0.05)


def test_a_code_that_a_new_list_adds_is_asked_about(user, shared, tmp_path):
    trees = pd.read_csv(first := shared / "data/volume/forestmangr_exfm9.csv")
    trees.loc[trees.index[trees["OBS"] == "N"][::6], "OBS"] = "M"
    trees.to_csv(second := tmp_path / "list.csv", index=False)
    felled = shared / "data/volume/forestmangr_exfm19.csv"
    expected = volume.analyze(felled, apply=second, dead_codes="F,M").applied.headlines[0]

    user.open("volume_shootout").upload(felled).run().upload(first, VOLUME_STEP).explain_codes(dead="F", sound="DN")
    user.upload(second, VOLUME_STEP)
    assert "Code “M”" in user.questions
    assert "Code “F”" not in user.questions
    assert user.explain_codes(dead="M").tab("Plots").figure(expected.label) == expected.value
