"""The paper's own scores, as in its Tables 6 to 9. They include training trees, so nothing is ranked by them."""

import numpy as np
import pandas as pd
from scipy import stats

from forest_core.comparison.metrics import rmse, scores
from forest_core.increment.models.group_learner import DATA_SETS, FittedGroup
from forest_core.increment.models.linear import RESPONSE

TRAINING, VALIDATION, TOTAL, FINAL = "Training", "Validation", "Total", "Final model"


def published_scores(survivors: pd.DataFrame, fits: dict[str, dict[str, FittedGroup]]) -> pd.DataFrame:
    """`fits` holds model -> group -> its four members."""
    lines = []
    for group, trees in survivors.groupby("group"):
        for key, fit in ((key, own[group]) for key, own in fits.items() if group in own):
            inputs, everything = len(fit.inputs.names), np.ones(len(trees), dtype=bool)
            parts = []
            for number, (data_set, member) in enumerate(zip(DATA_SETS, fit.members, strict=True)):
                predicted, held = member.predict(trees), fit.data_set == number
                parts += [
                    (data_set, *part, predicted)
                    for part in [(TRAINING, ~held), (VALIDATION, held), (TOTAL, everything)]
                ]
            for data_set, part, mask, predicted in [*parts, (FINAL, TOTAL, everything, fit.predict(trees))]:
                line = {"group": group, "model": key, "data_set": data_set, "part": part}
                lines.append(line | paper_scores(trees[mask], predicted[mask], inputs if part == TOTAL else np.nan))
    return pd.DataFrame(lines)


def paper_scores(trees: pd.DataFrame, predicted: np.ndarray, inputs: float) -> dict[str, float]:
    """R² is the squared correlation, errors are in cm per period, and AIC and BIC count inputs, not weights."""
    observed, years, count = trees[RESPONSE].to_numpy(), trees["interval_years"].to_numpy(), len(trees)
    r, period_cm = scores(observed, predicted)["r"], rmse(observed * years, predicted * years)
    with np.errstate(divide="ignore", invalid="ignore"):
        t, misfit = r * np.sqrt((count - 2) / (1 - r**2)), count * np.log(count * period_cm**2)
    return {
        "trees": count,
        "r": r,
        "p": 2 * stats.t.sf(abs(t), count - 2),
        "r2": r**2,
        "rmse_cm": period_cm,
        "rmse_cm_year": rmse(observed, predicted),
        "aic": misfit + 2 * inputs,
        "bic": misfit + inputs * np.log(count),
    }
