"""Charts that every comparison of models can show."""

import numpy as np
import plotly.graph_objects as go

from forest_core.comparison.metrics import percent_errors
from forest_core.comparison.outcome import Comparison
from forest_core.figures.chart import (
    Chart,
    chart,
    guide,
    identify,
    line,
    plain,
    points,
    thin,
    vertical_guide,
    whiskers,
)
from forest_core.figures.palette import GREY, model_colour
from forest_core.tables.names import quantity, unit_of

FAR_BEHIND = 2  # a model with this many times the best RMSE would squeeze the others into one spot


def leaderboard(comparison: Comparison) -> Chart:
    scores = comparison.scores
    best_rmse = scores.loc[comparison.best, "rmse"]
    near = scores[(scores["rmse"] <= FAR_BEHIND * best_rmse) | (np.arange(len(scores)) < 3)]
    labels = [
        f"<b>{plain(comparison.labels[key])} ★</b>" if key == comparison.recommended else plain(comparison.labels[key])
        for key in near.index
    ]
    dots = go.Scatter(
        x=near["rmse"],
        y=labels,
        mode="markers",
        marker={
            "size": 13,
            "color": [model_colour(comparison, key) for key in near.index],
            "symbol": ["square" if comparison.candidates[key].is_equation else "circle" for key in near.index],
        },
        error_x=whiskers(near["gap"], near["gap_low"], near["gap_high"]),
        hovertemplate="%{y}<br>RMSE %{x:.4~g}<extra></extra>",
        showlegend=False,
    )
    left_off = ", ".join(comparison.labels[key] for key in scores.index if key not in near.index)
    unit = unit_of(comparison.response)
    return chart(
        "Which model errs least?",
        "Further left is better; ★ is recommended. A whisker (95% interval of the gap to the best) that reaches the "
        "dashed line is a gap that chance could explain."
        + (" Squares are equations and circles are learners." if comparison.rivals(comparison.best) else "")
        + (f" Too far behind to draw: {left_off}." if left_off else ""),
        [dots],
        x=f"Held-out RMSE ({unit})" if unit else "Held-out RMSE",
        yaxis={"autorange": "reversed", "type": "category"},
        shapes=[vertical_guide(best_rmse)],
        height=110 + 28 * max(len(near), 4),
    )


def observed_against_predicted(comparison: Comparison, key: str) -> Chart:
    observed, predicted = comparison.observed, comparison.held_out[key].to_numpy()
    shown, thinned = thin(predicted - observed)
    colour, span = model_colour(comparison, key), [predicted.min(), predicted.max()]
    traces = [
        points(predicted[shown], observed[shown], identify(comparison.rows.iloc[shown]), colour),
        guide(span, span),
    ]
    unit = unit_of(comparison.response)
    return chart(
        f"Measured against predicted: {comparison.labels[key]}",
        f"Each point was predicted without having been seen. A perfect model follows the dashed line.{thinned}",
        traces,
        x=f"Predicted ({unit})" if unit else "Predicted",
        y=f"Measured ({unit})" if unit else "Measured",
    )


def errors_along(comparison: Comparison, key: str, column: str, percent: bool = False) -> Chart:
    """Held-out errors against a column of the rows, with their mean in up to ten classes of it."""
    observed, predicted = comparison.observed, comparison.held_out[key].to_numpy()
    errors, x = (
        percent_errors(observed, predicted) if percent else predicted - observed,
        comparison.rows[column].to_numpy(),
    )
    shown, thinned = thin(errors)
    classes = np.array_split(np.argsort(x), int(np.clip(len(x) // 15, 2, 10)))
    name = quantity(column)
    return chart(
        f"Errors by {name if name.isupper() else name.lower()}: {comparison.labels[key]}",
        f"Above zero is an overestimate. The solid line is the mean error, and should stay near zero.{thinned}",
        [
            points(x[shown], errors[shown], identify(comparison.rows.iloc[shown]), model_colour(comparison, key)),
            guide([x.min(), x.max()], [0, 0]),
            line([x[part].mean() for part in classes], [errors[part].mean() for part in classes], GREY, width=3),
        ],
        x=column,
        y=f"Error ({'%' if percent else unit_of(comparison.response)})".removesuffix(" ()"),
    )
