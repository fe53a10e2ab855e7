"""Charts of volume from DBH alone in a progeny trial."""

import numpy as np
import pandas as pd

from forest_core.breeding.traits import DBH, VOLUME
from forest_core.breeding.volume.comparison import VolumeFromDbh
from forest_core.breeding.volume.fewer_heights import FewerHeights
from forest_core.figures.chart import Chart, band, chart, identify, line, points, thin
from forest_core.figures.palette import BLUE, GREY, model_colour


def volume_curves(volume: VolumeFromDbh) -> Chart:
    comparison = volume.comparison
    shown, thinned = thin(comparison.held_out[volume.model].to_numpy() - comparison.observed)
    trees = comparison.rows.iloc[shown]
    grid = pd.DataFrame({DBH: np.linspace(comparison.rows[DBH].min(), comparison.rows[DBH].max(), 80)})
    curves = [
        line(
            grid[DBH], comparison.fitted[key].predict(grid), model_colour(comparison, key), comparison.labels[key], dash
        )
        for key, dash in zip([volume.model, *comparison.rivals(volume.model)], ("solid", "dash"), strict=False)
    ]
    return chart(
        "Volume against DBH",
        f"The scatter around the curve is what a height would add. The solid curve fills in volumes.{thinned}",
        [points(trees[DBH], trees[VOLUME], identify(trees), GREY, size=4), *curves],
        x=DBH,
        y=VOLUME,
    )


def heights_needed(fewer_heights: FewerHeights, share: float) -> Chart:
    table = fewer_heights.heights_needed(share)
    x = table["trees_with_height_percent"]
    curve = line(
        x,
        table["gain_kept_percent"],
        BLUE,
        mode="lines+markers",
        customdata=table["heights"],
        hovertemplate="%{customdata:,} heights keep %{y:.1f}% of the gain<extra></extra>",
    )
    return chart(
        "How many heights must I measure?",
        "Heights were dropped at random and the families chosen again. The band holds eight draws in ten. "
        f"100% is the {len(fewer_heights.volumes):,} trees that have a height.",
        [band(x, table["unlucky_percent"], table["lucky_percent"], BLUE), curve],
        x="trees_with_height_percent",
        y="gain_kept_percent",
    )
