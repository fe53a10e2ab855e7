"""Charts of the volume shootout."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from forest_core.figures.chart import Chart, chart, plain, vertical_guide
from forest_core.figures.palette import faded, model_colour
from forest_core.volume.result import VolumeResult

MAX_STRATA = 24
HISTOGRAM_EDGES = np.arange(-31.25, 32, 2.5)


def errors_by_stratum(result: VolumeResult) -> Chart:
    errors = pd.Series(result.percent_errors(result.model)).groupby(result.trees["stratum"].to_numpy())
    quantiles = errors.quantile(np.array([0.05, 0.25, 0.5, 0.75, 0.95])).unstack()
    shown = quantiles.loc[errors.size().nlargest(MAX_STRATA).index].sort_values(0.5)
    colour = model_colour(result.comparison, result.model)
    boxes = go.Box(
        y=[plain(stratum) for stratum in shown.index],
        **dict(zip(["lowerfence", "q1", "median", "q3", "upperfence"], shown.to_numpy().T.round(2), strict=True)),
        orientation="h",
        line={"color": colour, "width": 1.5},
        fillcolor=faded(colour),
        name="",
    )
    left_off = (
        f" These are the {MAX_STRATA} largest of {len(quantiles):,} strata." if len(quantiles) > MAX_STRATA else ""
    )
    return chart(
        f"Errors by stratum: {result.labels[result.model]}",
        f"A box holds half of the trees and its whiskers 90%. One that is off the line is a biased stratum.{left_off}",
        [boxes],
        x="error_percent",
        yaxis={"type": "category", "dtick": 1},
        shapes=[vertical_guide(0)],
        height=max(300, 90 + 19 * len(shown)),
    )


def error_histogram(result: VolumeResult, as_fitted: bool = False) -> Chart:
    """The model in use against the best of the other kind; `as_fitted` shows all of them the paper's way."""
    if as_fitted:
        errors = {str(key): values.to_numpy() for key, values in result.fitted_percent_errors.items()}
    else:
        errors = {
            key: result.percent_errors(key) for key in [result.model, *result.comparison.rivals(result.model)[:1]]
        }
    middles = (HISTOGRAM_EDGES[1:] + HISTOGRAM_EDGES[:-1]) / 2
    bars = [
        go.Bar(
            x=middles,
            y=100 * np.histogram(np.clip(values, middles[0], middles[-1]), HISTOGRAM_EDGES)[0] / len(values),
            name=plain(result.labels[key]),
            marker={"color": model_colour(result.comparison, key)},
            hovertemplate="%{y:.1f}% of trees near %{x}%<extra></extra>",
            showlegend=True,
        )
        for key, values in errors.items()
    ]
    return chart(
        "Errors on the fitted trees, as in the paper" if as_fitted else "How large are the errors?",
        "Taller and narrower is better. Dashed lines mark ±5% and ±10%; the end bars hold everything beyond ±30%.",
        bars,
        x="error_percent",
        y="trees_percent",
        shapes=[vertical_guide(limit) for limit in (-10, -5, 5, 10)],
    )
