import numpy as np
import pandas as pd
import pytest

from forest_core import volume

pytestmark = pytest.mark.xdist_group("finnish")


@pytest.fixture(scope="module")
def finnish(data):
    """Every tree's interval from a model of the other half of the stands, with all heights and with a fifth."""
    trees = pd.read_csv(data / "volume/lmfor_treevol.csv")
    random = np.random.default_rng(0)
    first = trees["stand"].isin(random.permutation(trees["stand"].unique())[::2])
    heights = {"measured": trees["h"], "estimated": trees["h"].mask(random.random(len(trees)) < 0.8)}
    for half in (first, ~first):
        for name, height_m in heights.items():
            standing = trees[half].drop(columns="v").assign(h=height_m)
            result = volume.analyze(trees[~half], apply=standing, ignore="dataset,region")
            found = result.tables["trees"].set_axis(standing.index)
            trees.loc[half, name] = 1.0 * (trees["v"][half] / 1000).between(
                found["volume_low_m3"], found["volume_high_m3"]
            )
    return trees


def test_intervals_cover_nine_trees_in_ten_of_every_size(finnish):
    by_fifth = finnish["measured"].groupby(pd.qcut(finnish["dbh"], 5)).mean()
    assert by_fifth.between(0.87, 0.93).all(), by_fifth


def test_intervals_still_cover_when_most_heights_are_estimated(finnish):
    assert 0.87 <= finnish["estimated"].mean() <= 0.93
