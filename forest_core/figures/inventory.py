"""Charts of an inventory."""

import numpy as np
import plotly.graph_objects as go

from forest_core.figures.chart import Chart, chart, identify, plain, points, thin, vertical_guide, whiskers
from forest_core.figures.palette import BLUE, GREEN, GREY, ORANGE, faded
from forest_core.inventory.result import Inventory

MAX_STRATA = 25


def stratum_means(inventory: Inventory) -> Chart:
    totals = inventory.totals
    shown = totals.iloc[np.r_[totals.iloc[:-1].nlargest(MAX_STRATA, "plots").index.sort_values(), len(totals) - 1]]
    bars = go.Bar(
        y=[*(plain(name) for name in shown["stratum"][:-1]), "<b>Whole forest</b>"],
        x=shown["mean_m3_ha"],
        orientation="h",
        marker={"color": [faded(BLUE, 0.45)] * (len(shown) - 1) + [faded(GREEN, 0.55)]},
        error_x=whiskers(shown["mean_m3_ha"], shown["low_m3_ha"], shown["high_m3_ha"]),
        customdata=shown["plots"],
        hovertemplate="%{y}: %{x:.1f} m³/ha from %{customdata} plots<extra></extra>",
    )
    left_off = f" These are the {MAX_STRATA} strata with the most plots." * (len(shown) < len(totals))
    return chart(
        "Standing volume",
        f"Whiskers are {inventory.settings.confidence_percent:g}% confidence intervals of the mean.{left_off}",
        [bars],
        x="volume_m3_ha",
        yaxis={"type": "category", "autorange": "reversed"},
        height=max(380, 90 + 22 * len(shown)),
    )


def diameter_distribution(inventory: Inventory) -> Chart:
    classes = inventory.diameter_distribution
    _, count, volume = classes.columns
    bars = go.Bar(
        x=classes["dbh_class_cm"],
        y=classes[count],
        marker={"color": GREEN},
        customdata=classes[volume],
        hovertemplate="Around %{x} cm: %{y:,.0f} trees with %{customdata:.1f} m³<extra></extra>",
    )
    return chart("Diameter distribution", "Live trees in each DBH class.", [bars], x="dbh_cm", y=count, bargap=0.08)


def heights(inventory: Inventory) -> Chart:
    live = inventory.data.rows.query("is_live and height_m.notna()")
    slenderness = np.log(live["height_m"] / live["dbh_cm"]).to_numpy()
    shown, thinned = thin(slenderness - slenderness.mean())
    live = live.iloc[shown]
    traces = [
        points(trees["dbh_cm"], trees["height_m"], identify(trees), colour, name)
        for name, colour, trees in [
            ("Estimated", ORANGE, live[live["height_estimated"]]),
            ("Measured", BLUE, live[~live["height_estimated"]]),
        ]
    ]
    reading = f"Estimated heights should run through the measured ones, as one curve for each plot.{thinned}"
    return chart("Measured and estimated heights", reading, traces, x="dbh_cm", y="height_m")


def other_models(inventory: Inventory) -> Chart:
    shifts = inventory.other_models
    bars = go.Bar(
        y=[plain(inventory.labels[key]) for key in shifts["model"]],
        x=shifts["change_percent"],
        orientation="h",
        marker={"color": GREY},
        hovertemplate="%{y}: %{x:+.2f}%<extra></extra>",
    )
    return chart(
        "How far the total moves with another model",
        f"Against {inventory.calibration.model.label}. The models are listed from the best down.",
        [bars],
        x="change_percent",
        yaxis={"type": "category", "autorange": "reversed", "dtick": 1},
        shapes=[vertical_guide(0)],
    )
