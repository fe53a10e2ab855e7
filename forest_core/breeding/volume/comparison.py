"""Volume from DBH alone: the contest at one age, and the volumes that its winner fills in."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from forest_core.allometry.sources import equation_rows
from forest_core.breeding.settings import BreedingSettings
from forest_core.breeding.traits import DBH, MIN_TREES_FOR_A_CURVE, VOLUME
from forest_core.breeding.volume.models import NETWORK, candidates, formula_of
from forest_core.breeding.volume.regressions import POWER_LAW, REGRESSIONS, SAME_CURVE
from forest_core.comparison.contest import compare, fit_candidate
from forest_core.comparison.folds import Folds, random_folds
from forest_core.comparison.metrics import scores
from forest_core.comparison.outcome import Candidate, Comparison
from forest_core.comparison.uncertainty import FittedRange
from forest_core.errors import FitError
from forest_core.tables.roles import LABELS
from forest_core.threads import Progress, in_parallel

TRAINING_SHARE = 0.6  # the paper trains on the first three of its five blocks
SHOWN = ["row", *LABELS, "provenance", "block_number", DBH, VOLUME]


@dataclass(frozen=True, eq=False)
class VolumeFromDbh:
    comparison: Comparison
    model: str
    published_scores: pd.DataFrame | None

    @cached_property
    def regressions(self) -> pd.DataFrame:
        """The paper's Table 4, with the held-out R² beside its training R²."""
        comparison = self.comparison
        keys = [*comparison.ranked, *comparison.failures]
        training = {
            key: scores(comparison.observed, fit.predict(comparison.rows))["r2"]
            for key, fit in comparison.fitted.items()
        }
        table = pd.DataFrame({"model": keys, "formula": [formula_of(key, comparison.fitted.get(key)) for key in keys]})
        return table.assign(
            training_r2=table["model"].map(training),
            held_out_r2=table["model"].map(comparison.scores["r2"]),
            same_curve_as=[REGRESSIONS[SAME_CURVE[key]].name if key in SAME_CURVE else "" for key in keys],
        )

    @property
    def equation_table(self) -> pd.DataFrame | None:
        """The regression in use, or else the best one, as an inventory takes it."""
        comparison = self.comparison
        if not (key := next((key for key in (self.model, *comparison.eligible) if key in REGRESSIONS), "")):
            return None
        return equation_rows(comparison.fitted[key].equations, comparison.rows, [], comparison.labels[key], "")

    def fill(self, trees: pd.DataFrame) -> pd.DataFrame:
        """The trees with a volume each, those that were predicted marked."""
        measured, lacking = self.comparison.rows, trees[VOLUME].isna()
        fitted, gaps = self.comparison.fitted[self.model], trees[lacking]
        predicted = pd.Series(fitted.predict(gaps), gaps.index)
        outside = FittedRange.of(measured, [DBH]).outside(gaps)
        # Beyond the measured trees a polynomial can turn or go negative, and a power law cannot.
        predicted = predicted.mask(outside | ~(predicted > 0), REGRESSIONS[POWER_LAW].fit(measured).predict(gaps))
        if "site" in trees and measured["site"].nunique() > 1:  # trees of one DBH are taller on a better site
            sites = measured.assign(predicted=fitted.predict(measured)).groupby("site")
            ratio = (sites[VOLUME].sum() / sites["predicted"].sum())[sites.size() >= MIN_TREES_FOR_A_CURVE]
            predicted *= ratio[ratio > 0].reindex(gaps["site"], fill_value=1).to_numpy()
        return trees.assign(
            volume_m3=trees[VOLUME].fillna(predicted),
            volume_predicted=lacking,
            extrapolated=trees.index.isin(gaps.index[outside]),
        )


def compare_volume_models(trees: pd.DataFrame, settings: BreedingSettings, progress: Progress) -> VolumeFromDbh:
    measured = trees[~trees["control"]].filter(SHOWN).dropna(subset=[DBH, VOLUME])
    # An order that owes nothing to the families' labels, so that renaming them changes no sample and no sum.
    measured = measured.assign(family_mean=measured.groupby("family")[VOLUME].transform("mean").round(12))
    measured = measured.sort_values(["block_number", DBH, VOLUME, "family_mean"], ignore_index=True)
    offered = candidates(settings)
    comparison = compare(measured, VOLUME, offered, _folds(measured, settings.seed), settings.seed, progress)
    default = NETWORK if settings.published and NETWORK in comparison.fitted else None
    published = _published_scores(comparison) if settings.published else None
    return VolumeFromDbh(comparison, comparison.chosen(settings.model or default), published)


def _folds(trees: pd.DataFrame, seed: int) -> Folds:
    sizes = trees["block_number"].value_counts()
    if len(trees) - sizes.max() >= MIN_TREES_FOR_A_CURVE / 2:
        return random_folds(trees["block_number"].to_numpy(), "blocks", seed)
    note = "With nearly all heights in one block, trees were held out: the scores hold for that block only."
    return replace(random_folds(np.arange(len(trees)), "trees", seed), notes=(note,))


def _published_scores(comparison: Comparison) -> pd.DataFrame | None:
    """One split, as in the paper: the first blocks train, and the last ones judge."""
    trees = comparison.rows
    blocks = trees.assign(number=pd.to_numeric(trees["block"], errors="coerce")).drop_duplicates("block_number")
    if len(blocks) < 2:
        return None
    first = blocks.sort_values(["number", "block_number"])["block_number"].head(round(TRAINING_SHARE * len(blocks)))
    trains = trees["block_number"].isin(first)
    parts = {"training_r2": trees[trains], "validation_r2": trees[~trains]}

    def score(candidate: Candidate) -> dict[str, object]:
        try:
            fitted = fit_candidate(candidate, trees[trains], comparison.seed, "published")
        except FitError as error:
            return {"model": candidate.key, "failure": str(error)}
        r2 = {name: scores(part[VOLUME].to_numpy(), fitted.predict(part))["r2"] for name, part in parts.items()}
        return {"model": candidate.key, "failure": "", **r2}

    rows = in_parallel(score, [comparison.candidates[key] for key in comparison.ranked])
    return pd.DataFrame(rows, columns=["model", *parts, "failure"])
