"""Charts of the guide curves."""

import numpy as np
import plotly.graph_objects as go

from forest_core.field.height_age import AGE, HEIGHT
from forest_core.figures import palette
from forest_core.figures.chart import Chart, chart, identify, line, plain, points, thin, vertical_guide
from forest_core.site.result import SiteResult

CLASS_COLOURS = [
    palette.GREEN, palette.BLUE, palette.ORANGE, palette.VERMILION, palette.PINK,
    palette.VIOLET, palette.SKY, palette.OLIVE, palette.GREY,
]  # fmt: skip


def class_colour(number: int) -> str:
    return CLASS_COLOURS[number - 1]


def class_name(number: int) -> str:
    return f"Class {number}"


def curve_family(result: SiteResult) -> Chart:
    rows, index_age = result.site_indices, result.settings.index_age
    shown, thinned = thin((rows["site_index_m"] - rows["site_index_m"].median()).to_numpy())
    size = 4 if len(shown) > 300 else 7
    traces = [
        points(part[AGE], part[HEIGHT], identify(part), class_colour(number), class_name(number), size=size)
        for number in range(1, len(result.edges))
        if len(part := rows.iloc[shown].query(f"guide_curve_class == {number}"))
    ]
    ages = np.linspace(0.9 * min(rows[AGE].min(), index_age), 1.05 * max(rows[AGE].max(), index_age), 80)
    for position, edge in enumerate(result.edges):
        dash = "solid" if 0 < position < len(result.edges) - 1 else "dot"
        heights = result.curve.project(edge, index_age, ages)
        traces.append(line(ages, heights, palette.GREY, f"Site index {edge:.1f} m", dash, 2, showlegend=False))
    return chart(
        f"Site index curves: {result.labels[result.model]}",
        "Each point is one measurement. Solid curves part the classes, dotted ones show the span of your sites, and "
        f"the upright line is the index age.{thinned}",
        traces,
        x=AGE,
        y=HEIGHT,
        shapes=[vertical_guide(index_age)],
    )


def class_stability(result: SiteResult) -> Chart:
    assert result.comparison
    scores = result.leaderboard.dropna(subset="keeps_class_percent")
    bars = go.Bar(
        x=scores["keeps_class_percent"],
        y=[plain(result.labels[key]) for key in scores["model"]],
        orientation="h",
        marker={"color": [palette.model_colour(result.comparison, key) for key in scores["model"]]},
        texttemplate="%{x:.0f}%",
        textposition="outside",
        cliponaxis=False,
        hovertemplate="%{y}: %{x:.1f}%<extra></extra>",
    )
    return chart(
        "How often does a class last?",
        "The land does not change, so a plot should keep its class from one measurement to the next. This breaks a "
        "tie in error.",
        [bars],
        x="Keep their class (%)",
        xaxis={"range": [0, 115], "tickvals": [0, 50, 100]},
        yaxis={"autorange": "reversed", "type": "category"},
        height=110 + 28 * max(len(scores), 4),
    )
