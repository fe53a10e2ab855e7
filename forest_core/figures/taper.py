"""Charts of the taper comparison."""

from dataclasses import replace

import numpy as np
import plotly.graph_objects as go

from forest_core.comparison.metrics import percent_errors
from forest_core.figures import comparison
from forest_core.figures.chart import Chart, band, chart, guide, identify, line, plain, points, thin
from forest_core.figures.palette import GREY, faded, model_colour
from forest_core.figures.taper_stems import profiles
from forest_core.taper.accuracy import TOP_FIFTH
from forest_core.taper.departures import BAND_LEVEL, limits_along
from forest_core.taper.result import TaperResult

ALONG_THE_STEM = {"tickformat": ".0%", "range": [-0.02, 1.02], "title": {"text": "Share of the total height"}}
TOP_FIFTH_SHADE = {
    **{"type": "rect", "x0": TOP_FIFTH, "x1": 1, "y0": 0, "y1": 1, "yref": "paper"},
    **{"fillcolor": faded(GREY, 0.12), "line": {"width": 0}, "layer": "below"},
}


def colours(result: TaperResult) -> dict[str, str]:
    return {key: model_colour(result.comparison, key) for key in result.comparison.ranked}


def volume_leaderboard(result: TaperResult) -> Chart:
    errors = result.accuracy.stem_errors
    errors = errors[errors["diameter_rmse_cm"] <= comparison.FAR_BEHIND * errors["diameter_rmse_cm"].min()]
    bars = go.Bar(
        x=errors["volume_rmse_percent"],
        y=[plain(result.labels[key]) for key in errors["model"]],
        orientation="h",
        marker={"color": list(errors["model"].map(colours(result)))},
        texttemplate="%{x:.1f}",
        textposition="outside",
        cliponaxis=False,
        customdata=errors["volume_bias_percent"],
        hovertemplate="%{y}<br>RMSE %{x:.2f}%, bias %{customdata:+.2f}%<extra></extra>",
    )
    return chart(
        "And in stem volume?",
        "Shorter is better. Models are in the order of their diameter errors, which decide the ranking.",
        [bars],
        x="Held-out RMSE of stem volume (%)",
        yaxis={"autorange": "reversed", "type": "category"},
        height=110 + 28 * max(len(errors), 4),
    )


def observed_against_predicted(result: TaperResult) -> Chart:
    """The band is of differences: ratios explode near the tip, where predictions come close to zero."""
    drawn = comparison.observed_against_predicted(result.comparison, result.model)
    predicted_cm = result.accuracy.predicted_cm(result.model)
    middles_cm, limits_cm = limits_along(predicted_cm, result.comparison.observed - predicted_cm)
    at_cm = np.linspace(predicted_cm.min(), predicted_cm.max(), 100)
    low_cm, high_cm = (np.maximum(at_cm + np.interp(at_cm, middles_cm, limit), 0) for limit in limits_cm)
    drawn.figure.add_trace(band(at_cm, low_cm, high_cm, colours(result)[result.model]))
    drawn.figure.data = drawn.figure.data[-1:] + drawn.figure.data[:-1]  # behind the points
    return replace(drawn, reading=f"{drawn.reading} The band holds {BAND_LEVEL:.0%} of the measurements.")


def errors_along_the_stem(result: TaperResult) -> Chart:
    drawn = comparison.errors_along(result.comparison, result.model, "relative_height")
    drawn.figure.update_layout(xaxis=ALONG_THE_STEM, shapes=[TOP_FIFTH_SHADE])
    return replace(drawn, title=f"Errors along the stem: {result.labels[result.model]}")


def models_along_the_stem(result: TaperResult) -> Chart:
    errors, colour = result.accuracy.errors_by_tenth, colours(result)
    keys = dict.fromkeys([result.model, *result.comparison.rivals(result.model)[:2], "kozak_1988"])
    return chart(
        "Where on the stem does each err?",
        "The model in use against its rivals, in each tenth of the height. Lower is better; the top fifth is shaded.",
        [line(errors.index, errors[key], colour[key], result.labels[key]) for key in keys if key in errors],
        y="Held-out RMSE (cm)",
        xaxis=ALONG_THE_STEM,
        yaxis={"rangemode": "tozero"},
        shapes=[TOP_FIFTH_SHADE],
    )


def volume_errors(result: TaperResult) -> Chart:
    trees, predicted_m3 = result.trees, result.accuracy.held_out_volumes_m3[result.model]
    errors = percent_errors(trees["volume_m3"].to_numpy(), predicted_m3.to_numpy())
    shown, thinned = thin(errors)
    hover, dbh_cm = identify(trees.iloc[shown]), trees["dbh_cm"].to_numpy()
    return chart(
        f"Errors in stem volume: {result.labels[result.model]}",
        f"Each point is one held-out tree. Above zero is an overestimate.{thinned}",
        [
            points(dbh_cm[shown], errors[shown], hover, colours(result)[result.model]),
            guide([dbh_cm.min(), dbh_cm.max()], [0, 0]),
        ],
        x="dbh_cm",
        y="error_percent",
    )


def three_trees(result: TaperResult, stratum: str | None = None) -> list[Chart]:
    """The model in use and the best of its rivals, over the measurements of a small, a medium and a large tree."""
    shown = result.comparison.ranked if result.settings.published else result.comparison.rivals(result.model)[:3]
    charts = []
    for size, tree in result.three_trees(stratum).items():
        drawn = profiles(result.explore(tree, rivals=shown), result.labels, colours(result))
        name, dbh_cm, height_m = tree.iloc[0][["name", "dbh_cm", "height_m"]]
        drawn.figure.update_layout(height=420)
        charts.append(Chart(f"A {size} tree", f"{name}: DBH {dbh_cm:.1f} cm, height {height_m:.1f} m.", drawn.figure))
    return charts
