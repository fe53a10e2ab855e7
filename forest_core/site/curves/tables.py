"""What the contest of curves shows, beyond the scores that every comparison has."""

import pandas as pd

from forest_core.comparison.metrics import rmse
from forest_core.comparison.outcome import COEFFICIENT_COLUMNS, Comparison
from forest_core.site.curves.models import SiteCurve
from forest_core.site.curves.recommendation import CurveComparison


def is_on_pairs(comparison: Comparison) -> bool:
    return "direction" in comparison.rows


def leaderboard(comparison: CurveComparison) -> pd.DataFrame:
    """With remeasured plots: the error in each direction too, and how often a plot keeps its class."""
    table = comparison.leaderboard
    if not is_on_pairs(comparison):
        return table
    for direction, pairs in comparison.rows.groupby("direction", sort=False).indices.items():
        errors = {key: rmse(comparison.observed[pairs], p.to_numpy()[pairs]) for key, p in comparison.held_out.items()}
        table = table.assign(**{f"{direction}_rmse_m": table["model"].map(errors)})
    return table.assign(keeps_class_percent=table["model"].map(comparison.keeps_class_percent))


def predictions(comparison: Comparison) -> pd.DataFrame:
    """A height can be predicted twice: from the measurement before it, and from the one after."""
    origins = comparison.rows.sort_values("row", kind="stable").filter(["from_row", "direction"])
    return comparison.predictions.join(pd.concat([origins] * comparison.held_out.shape[1], ignore_index=True))


def coefficients(curves: dict[str, SiteCurve]) -> pd.DataFrame:
    table = pd.concat([curve.coefficients().assign(model=key) for key, curve in curves.items()], ignore_index=True)
    return table[[*COEFFICIENT_COLUMNS, "bias_correction"]]


def fit_levels(unit_fits: pd.DataFrame, level: str) -> pd.DataFrame:
    """How many units were fitted at each level, with their mean coefficients. The last row is the paper's curve."""
    groups = pd.concat([unit_fits, unit_fits.assign(level="all together")]).groupby("level", sort=False)
    return groups.size().to_frame(f"{level}s").join(groups[["b0", "b1", "r2"]].mean().add_prefix("mean_")).reset_index()


def notes(comparison: Comparison, model: str) -> list[str]:
    found = comparison.notes
    if not is_on_pairs(comparison):
        found.append(
            "Too few plots were measured twice to check their growth, so the curve assumes that young and old "
            "plots stand on equally good land."
        )
    elif not comparison.scores.loc[model, "ties_with_best"]:
        best, errors = comparison.best, comparison.scores["rmse"]
        found.append(
            f"“{comparison.labels[best]}” projects these plots better than the curve in use "
            f"(RMSE {errors[best]:.2f} against {errors[model]:.2f} m)."
        )
    return found
