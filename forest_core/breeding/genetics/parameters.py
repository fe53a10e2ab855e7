"""One trait's genetic parameters, family values and breeding values."""

from dataclasses import astuple, dataclass
from functools import cached_property
from itertools import product
from time import perf_counter
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from forest_core.breeding.genetics.anova import Anova, analyse_variance
from forest_core.breeding.traits import Trait
from forest_core.errors import FitError
from forest_core.models.mixed.reml import Components, RemlFit, fit_reml

EVERY_SOURCE = Components(1, 1, 1, 1)
VARIANCES = {
    "family": "family_variance",
    "family_site": "family_site_variance",
    "plot": "plot_variance",
    "residual": "within_plot_variance",
}


class Estimate(NamedTuple):
    estimate: float
    low: float = np.nan
    high: float = np.nan


@dataclass(frozen=True, eq=False)
class Genetics:
    trait: Trait
    trees: pd.DataFrame  # without the controls
    relationship: float
    anova: Anova
    reml: RemlFit
    ratios: dict[str, Estimate]  # REML's heritabilities, and its type-B correlation
    mean_error_variance: float  # of a typical family's mean
    notes: tuple[str, ...]
    seconds: float  # of the REML fit with its BLUPs

    @property
    def mean(self) -> float:
        return self.anova.mean

    @cached_property
    def family_values(self) -> pd.Series:
        """BLUP and provenance together, as a lead over the mean of the trial's families."""
        totals = self.reml.family_totals.values
        return pd.Series(totals - totals.mean(), self.reml.blups["family"].index)

    def lead_error_variances(self, order: np.ndarray, h2: float, cumulative: bool) -> np.ndarray:
        """Of the lead over the trial's mean: of each family in `order`, or of its first 1, 2, 3, … together.

        A family's own error is about h² × that of its mean, so it grows where `h2` is above REML's estimate.
        """
        totals, count = self.reml.family_totals, len(order)
        errors = totals.own_errors + max(h2 - self.ratios["h2_family_mean"].estimate, 0) * self.mean_error_variance
        own, shared, size = errors[order], totals.shared_errors[order], np.ones(count)
        if cumulative:
            own, shared, size = (np.cumsum(part, axis=0) for part in (own, shared, size))
        of_own = own * (1 / size - 1 / count) ** 2 + (errors.sum() - own).clip(min=0) / count**2
        return of_own + ((shared / size[:, None] - totals.shared_errors.mean(axis=0)) ** 2).sum(axis=1)

    @cached_property
    def families(self) -> pd.DataFrame:
        """Indexed by family, in the order of the REML fit."""
        by_family, reml = self.trees.groupby("family"), self.reml
        table = by_family[list(self.trees.filter(["provenance"]))].first()
        table = table.assign(trees=by_family.size(), mean=by_family[self.trait.column].mean())
        table = table.assign(adjusted_mean=self.anova.family_means).reindex(reml.blups["family"].index)
        table["blup"] = reml.blups["family"]
        if "provenance" in table:
            table["provenance_effect"] = self.family_values - table["blup"]
        reliability = 1 - reml.family_error_variances / (reml.variances.family or np.nan)
        return table.assign(accuracy=np.sqrt(reliability.clip(lower=0)))

    @cached_property
    def breeding_values(self) -> pd.Series:
        """The family's value, plus the inherited part of the tree's own departure from its family and plot."""
        variances, reml = self.reml.variances, self.reml
        inherited = min((1 / self.relationship - 1) * variances.family / variances.residual, 1)
        values = self.trees["family"].map(reml.blups["family"]) + inherited * reml.residuals
        if "provenance" not in reml.fixed_effects:
            return values
        return (
            values + self.trees["provenance"].map(reml.fixed_effects["provenance"]) - reml.family_totals.values.mean()
        )

    @cached_property
    def parameters(self) -> pd.DataFrame:
        anova, reml, values = self.anova, self.reml, self.trees[self.trait.column]
        by_anova = {
            "mean": Estimate(self.mean),
            "minimum": Estimate(values.min()),
            "maximum": Estimate(values.max()),
            **self._variances(anova.variances),
            "h2_family_mean": Estimate(anova.h2_family_mean, *anova.h2_interval),
            "h2_individual": Estimate(anova.variances.family / self.relationship / sum(astuple(anova.variances))),
            "cv_percent": Estimate(anova.cv_percent),
            "trees_per_plot": Estimate(anova.trees_per_plot),
            "f": Estimate(anova.f),
            "p": Estimate(anova.p),
        }
        by_reml = {
            **self.ratios,
            **self._variances(reml.variances),
            "likelihood_ratio": Estimate(reml.family_likelihood_ratio),
            "p": Estimate(reml.family_p_value),
        }
        methods = {"anova": by_anova, "reml": by_reml}
        rows = [(method, name, *one) for method, found in methods.items() for name, one in found.items()]
        return pd.DataFrame(rows, columns=["method", "parameter", *Estimate._fields])

    @property
    def parameters_side_by_side(self) -> pd.DataFrame:
        """A row for each parameter, with REML's interval."""
        reml, anova = (self.parameters.set_index(["method", "parameter"]).loc[method] for method in ("reml", "anova"))
        table = pd.concat([reml.rename(columns={"estimate": "reml"}), anova["estimate"].rename("anova")], axis=1)
        return table.rename_axis("parameter").reset_index()

    def _variances(self, variances: Components) -> dict[str, Estimate]:
        """A source that the design does not have is left out, not given as zero."""
        found = {
            name: Estimate(getattr(variances, source))
            for source, name in VARIANCES.items()
            if getattr(variances, source) or source in (*self.reml.blups, "residual")
        }
        return found | {"additive_variance": Estimate(variances.family / self.relationship)}


def estimate_genetics(trait: Trait, trees: pd.DataFrame, relationship: float) -> Genetics:
    if trees[trait.column].nunique() < 2:
        raise FitError("It has the same value for every tree.")
    anova = analyse_variance(trees, trait.column)
    started = perf_counter()
    reml, notes = _fullest_model(trees, trait.column)
    seconds = perf_counter() - started

    by_family = trees.groupby("family")
    sites = by_family["site"].nunique() if "site" in trees else 1
    counts = [sites, by_family["block_number"].nunique(), by_family.size()]
    of_a_family_mean = Components(1, *(1 / stats.hmean(count) for count in counts))
    ratios = {
        "h2_family_mean": _share(reml, of_a_family_mean),
        "h2_individual": Estimate(*(value / relationship for value in _share(reml, EVERY_SOURCE))),
    }
    if "family_site" in reml.blups and reml.variances.family + reml.variances.family_site > 0:
        ratios["type_b_correlation"] = _share(reml, Components(1, 1))
    mean_error = float(np.dot(astuple(of_a_family_mean)[1:], astuple(reml.variances)[1:]))
    return Genetics(trait, trees, relationship, anova, reml, ratios, mean_error, notes, seconds)


def _share(reml: RemlFit, weights: Components) -> Estimate:
    return Estimate(reml.family_share(weights), *reml.family_share_interval(weights))


def _fullest_model(trees: pd.DataFrame, column: str) -> tuple[RemlFit, tuple[str, ...]]:
    """With family × site and plot terms where the design has them and can tell them apart, and what was left out."""
    fixed = {"block": trees["block_number"], **trees.filter(["provenance"])}
    has_sites = "site" in trees and trees["site"].nunique() > 1
    has_plots = trees.groupby(["family", "block_number"]).size().median() > 1
    sites = [trees["site"], None] if has_sites else [None]
    plots = [trees["block_number"], None] if has_plots else [None]
    problems: list[FitError] = []
    for site, plot in product(sites, plots):
        try:
            fit = fit_reml(trees[column], fixed, trees["family"], site=site, plot=plot)
        except FitError as problem:
            problems.append(problem)
        else:
            return fit, tuple(f"{problem} That term was left out." for problem in problems[:1])
    raise problems[-1]
