"""Charts of what is inside the increment models: memberships, and the paper's sweeps."""

import pandas as pd

from forest_core.figures.chart import Chart, chart, line, plain, points, vertical_guide
from forest_core.figures.palette import GREY, model_colour, series_colour
from forest_core.increment.models.fuzzy_rules import FuzzySystem
from forest_core.increment.models.inputs import UNITS as INPUT_UNITS
from forest_core.increment.models.sweeps import INPUTS, SHAPES, UNITS
from forest_core.increment.result import IncrementResult
from forest_core.increment.wording import SWEEPS, input_label


def membership_charts(system: FuzzySystem, group: str) -> list[Chart]:
    """One for each input."""
    reading = "Dashed is before training, solid after." if system.trained.best_epoch else "The same before and after."
    charts = []
    for name, table in system.memberships().groupby("input", sort=False):
        traces = []
        for position, (level, curve) in enumerate(table.groupby("membership", sort=False)):
            traces.append(line(curve["value"], curve["before"], series_colour(position), dash="dash", width=1.5))
            traces.append(line(curve["value"], curve["after"], series_colour(position), level))
        label = input_label(name)
        x = f"{label} ({INPUT_UNITS[name]})" if name in INPUT_UNITS else label
        charts.append(
            chart(f"{label}: {group}", reading, traces, x, "Membership", yaxis={"range": [0, 1.05]}, height=260)
        )
    return charts


def sweep_charts(result: IncrementResult, group: str) -> list[Chart]:
    if result.sweeps is None:
        return []
    charts = []
    sweeps = dict(list(result.sweeps[result.sweeps["group"] == group].groupby("sweep")))
    if UNITS in sweeps:
        charts += [_hidden_units(result, sweeps[UNITS], group, score) for score in ("rmse_cm_year", "r")]
    return charts + [_options(result, sweeps[sweep], group, sweep) for sweep in (INPUTS, SHAPES) if sweep in sweeps]


def _hidden_units(result: IncrementResult, trials: pd.DataFrame, group: str, score: str) -> Chart:
    units, name = trials["option"].astype(int), "Correlation" if score == "r" else "Error"
    return chart(
        f"{name} against hidden units: {group}",
        "The mean of the four data sets. A gap that widens is overfitting; the dashed line marks the best size.",
        [
            line(units, trials[f"training_{score}"], GREY, "Training"),
            line(units, trials[f"validation_{score}"], model_colour(result.comparison, "network"), "Validation"),
        ],
        x=SWEEPS[UNITS],
        y="r" if score == "r" else score,
        shapes=[vertical_guide(best) for best in units[trials["best"]]],
    )


def _options(result: IncrementResult, trials: pd.DataFrame, group: str, sweep: str) -> Chart:
    traces = [
        points(
            range(len(own)),
            own["validation_rmse_cm_year"],
            [],
            model_colour(result.comparison, key),
            result.labels[key],
            12,
        ).update(
            x=own["option"],
            text=[plain(inputs) for inputs in own["inputs"]],
            hovertemplate="%{text}<br>%{y:.4~g}<extra></extra>",
        )
        for key, own in trials.groupby("model")
    ]
    return chart(
        f"Error by {SWEEPS[sweep].lower()}: {group}",
        "Lower is better. The axis is narrow: small gaps are mostly chance.",
        traces,
        x=SWEEPS[sweep],
        y="Validation RMSE (cm/year)",
        xaxis={"type": "category"},
    )
