"""Charts of stems cut into products."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from forest_core.allometry.stems import Stems
from forest_core.figures.chart import Chart, chart, line, plain
from forest_core.figures.palette import GREY, faded, series_colour
from forest_core.inventory.products.assortments import Assortments


def products_by_dbh(assortments: Assortments, classes_cm: pd.Series) -> Chart:
    volume = assortments.named("volume_m3")
    by_product = assortments.by_class(classes_cm).groupby("product")
    bars = [
        go.Bar(
            x=by_product.get_group(product)["dbh_class_cm"],
            y=by_product.get_group(product)[volume],
            name=plain(product),
            marker={"color": series_colour(number)},
            hovertemplate="Around %{x} cm: %{y:.1f} m³<extra>%{fullData.name}</extra>",
            showlegend=True,
        )
        for number, product in enumerate(assortments.products)
    ]
    reading = "The volume of logs that each DBH class gives. Stumps, kerfs and tops are left out."
    return chart("Products by tree size", reading, bars, x="dbh_cm", y=volume, barmode="stack", bargap=0.08, height=440)


def logs_on_stem(stem: Stems, logs: pd.DataFrame, row: int) -> Chart:
    def outline(start_m: float, end_m: float, colour: str, name: str) -> go.Scatter:
        heights_m = np.linspace(start_m, end_m, 60)
        radius_cm = stem.diameter_at(heights_m[None])[0] / 2
        x, y = np.r_[-radius_cm, radius_cm[::-1], -radius_cm[0]], np.r_[heights_m, heights_m[::-1], start_m]
        return line(x, y, colour, name, width=1.5, fill="toself", fillcolor=faded(colour, 0.5), hoveron="fills")

    traces = [outline(0, stem.total_height_m[0], GREY, "").update(fillcolor=faded(GREY), hoverinfo="skip")]
    for log, is_repeat in zip(logs.itertuples(), logs["product"].duplicated(), strict=True):
        colour = series_colour(logs["product"].cat.categories.get_loc(log.product))
        hover = f"{plain(log.product)}: {log.volume_m3:.3f} m³, small end {log.small_end_cm:.1f} cm"
        traces.append(
            outline(log.start_m, log.start_m + log.length_m, colour, log.product).update(
                text=hover, hoverinfo="text", hovertemplate=None, showlegend=not is_repeat, legendgroup=colour
            )
        )
    return chart(
        f"The logs of the tree in row {row}",
        f"{len(logs)} logs with {logs['volume_m3'].sum():.3f} m³, worth {logs['value'].sum():,.2f}. Grey is not sold.",
        traces,
        x="Distance from the pith (cm)",
        y="height_m",
        height=440,
    )
