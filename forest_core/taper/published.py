"""The paper's own coefficients, and its own way of scoring."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd

from forest_core.allometry.taper_fitting import RESPONSE
from forest_core.comparison.contest import fit_candidate
from forest_core.comparison.outcome import Comparison
from forest_core.comparison.significance import wilcoxon_pairs
from forest_core.comparison.uncertainty import FittedRange
from forest_core.errors import FitError, InputError
from forest_core.taper.accuracy import largest_strata, scores_by_stratum
from forest_core.taper.explorer import TreeView, typed_stem
from forest_core.taper.settings import TaperSettings
from forest_core.threads import Progress, in_parallel

HELD_SHARE = 0.15  # for validation, and again for the test


def _korean_pine(coefficients: Sequence[float]) -> TaperSettings:
    return TaperSettings(breast_height_m=1.2, inflection_point=0.3, current_coefficients=tuple(coefficients))


PUBLISHED_EQUATIONS = {
    "Korean red pine, Gangwon": _korean_pine([1.0742, 0.8968, 1.0013, -0.0123, -0.1073, 0.4714, 0.1232, -0.0220]),
    "Korean red pine, central": _korean_pine([1.0046, 0.9217, 1.0009, -0.1732, -0.0876, 0.4003, 0.2271, -0.0408]),
}
PUBLISHED_SPANS = {"dbh_cm": (6.0, 50.4), "height_m": (6.0, 26.2)}


def explore_without_data(name: str, settings: TaperSettings, tree: pd.DataFrame) -> TreeView:
    """The stem that the settings' coefficients give, beside those of the paper."""
    profiles = {name: typed_stem(settings, tree)}
    for other, published in PUBLISHED_EQUATIONS.items():
        with suppress(InputError):
            profiles[other] = typed_stem(published, tree)
    extrapolated = name in PUBLISHED_EQUATIONS and FittedRange(PUBLISHED_SPANS, {}).outside(tree).any()
    caution = "This is an extrapolation: the paper's trees had a DBH of 6 to 50 cm and heights of 6 to 26 m."
    return TreeView(profiles, name, cautions=[caution] if extrapolated else [])


@dataclass(frozen=True, eq=False)
class PublishedScores:
    scores: pd.DataFrame  # per part of the split, stratum and model
    wilcoxon: pd.DataFrame  # on the test sections, per stratum


def split_trees(sections: pd.DataFrame, seed: int) -> np.ndarray:
    """For each section, its tree's part of a 70/15/15 split. Every stratum gets its share of each."""
    trees = sections.drop_duplicates("tree_number").set_index("tree_number")
    shuffled = trees.sample(frac=1, random_state=seed)
    order = shuffled.sort_values("stratum", kind="stable").index if "stratum" in trees else shuffled.index
    starts_a_share = np.diff(np.ceil(HELD_SHARE * np.arange(len(order) + 1))) > 0
    parts = np.select([starts_a_share, np.r_[False, starts_a_share[:-1]]], ["test", "validation"], "training")
    return sections["tree_number"].map(pd.Series(parts, order)).to_numpy()


def published_scores(comparison: Comparison, progress: Progress) -> PublishedScores:
    sections = comparison.rows
    part = split_trees(sections, comparison.seed)

    def predict(key: str) -> np.ndarray:
        candidate, training = comparison.candidates[key], sections[part == "training"]
        try:
            return fit_candidate(candidate, training, comparison.seed, "published").predict(sections)
        except FitError:
            return np.full(len(sections), np.nan)  # its scores stay empty

    keys = list(comparison.fitted)
    columns = in_parallel(predict, keys, progress, lambda key: f"Fitting {comparison.labels[key]} to 70% of the trees")
    predicted = pd.DataFrame(dict(zip(keys, columns, strict=True)))
    scores = [
        scores_by_stratum(sections[part == name], predicted[part == name]).assign(part=name)
        for name in ("test", "validation", "training")
    ]
    errors = predicted.dropna(axis=1).sub(sections[RESPONSE], axis=0).abs()[part == "test"]
    tests = [
        wilcoxon_pairs(errors.iloc[positions]).assign(stratum=stratum)
        for stratum, positions in largest_strata(sections[part == "test"]).items()
    ]
    return PublishedScores(_led_by("part", scores), _led_by("stratum", tests))


def _led_by(column: str, tables: list[pd.DataFrame]) -> pd.DataFrame:
    return pd.concat([table for table in tables if len(table)] or tables).set_index(column).reset_index()
