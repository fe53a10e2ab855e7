"""Which families and trees to keep, and what they gain. Nothing here fits a model, so it answers at once."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import stats

from forest_core.breeding.genetics.parameters import Estimate, Genetics
from forest_core.breeding.prepare import HALF_SIBS
from forest_core.breeding.settings import BreedingSettings
from forest_core.comparison.significance import LEVEL
from forest_core.field.keys import label_columns

Z = stats.norm.ppf(1 - LEVEL / 2)
MAX_CAPS = 30
SCHEMES = {
    "replant": "The same families planted again",
    "replant_by_anova": "The same, by the paper's formula",
    "mothers_orchard": "An orchard of the selected mothers",
    "trees_orchard": "An orchard of the selected trees",
}


def kept_count(share: float, families: int) -> int:
    return max(int(share * families + 0.5), 1)


def effective_size(family_sizes: np.ndarray, relationship: float) -> float:
    """How many unrelated trees would hold as much genetic diversity."""
    total = family_sizes.sum()
    return total**2 / ((1 - relationship) * total + relationship * (family_sizes**2).sum())


@dataclass(frozen=True, eq=False)
class Selection:
    genetics: Genetics
    settings: BreedingSettings
    sign: int  # -1 where lower is better

    @property
    def p(self) -> float:
        return self.genetics.anova.p if self.settings.published else self.genetics.reml.family_p_value

    @property
    def is_established(self) -> bool:
        return self.p <= LEVEL

    @property
    def heritability(self) -> Estimate:
        anova = self.genetics.anova
        by_anova = Estimate(anova.h2_family_mean, *anova.h2_interval)
        return by_anova if self.settings.published else self.genetics.ratios["h2_family_mean"]

    @property
    def can_rank(self) -> bool:
        return self.heritability.estimate > 1e-6

    @property
    def count(self) -> int:
        return kept_count(self.settings.selected_share, len(self.genetics.families)) * self.can_rank

    @cached_property
    def _values(self) -> np.ndarray:
        genetics = self.genetics
        if self.settings.published:
            return genetics.anova.family_values[genetics.families.index].to_numpy()
        return genetics.family_values.to_numpy()

    @cached_property
    def _order(self) -> np.ndarray:
        return np.argsort(-self.sign * self._values, kind="stable")

    @cached_property
    def families(self) -> pd.DataFrame:
        """Indexed by family, best first."""
        table = self.genetics.families
        if not self.can_rank:
            return table.assign(genetic_value=np.nan, low=np.nan, high=np.nan, rank=np.nan, selected=False)
        errors = self.genetics.lead_error_variances(np.arange(len(table)), self._cautious_h2, cumulative=False)
        low, high = self._limits(self._values, self._inherited, errors)
        ranks = np.arange(1, len(table) + 1)
        table = table.assign(genetic_value=self._values, low=low, high=high).iloc[self._order]
        return table.assign(rank=ranks, selected=ranks <= self.count)

    @property
    def kept(self) -> pd.Index:
        return self.families.index[: self.count]

    @cached_property
    def gain_by_share(self) -> pd.DataFrame:
        """The gain from planting the best 1, 2, 3, … families again."""
        kept = np.arange(1, len(self._order) + 1)
        gain, inherited = (np.cumsum(values[self._order]) / kept for values in (self._values, self._inherited))
        errors = self.genetics.lead_error_variances(self._order, self._cautious_h2, cumulative=True)
        low, high = self._limits(gain, inherited, errors)
        table = pd.DataFrame({"families": kept, "kept_percent": 100 * kept / kept[-1], "gain": gain})
        return table.assign(low=low, high=high).head(len(table) * self.can_rank)

    @property
    def _inherited(self) -> np.ndarray:
        """The part of each family's value that scales with the heritability: all of it but the provenance."""
        genetics, anova = self.genetics, self.genetics.anova
        if not self.settings.published:
            return genetics.families["blup"].to_numpy()
        return anova.h2_family_mean * (anova.family_means - anova.provenance_means)[genetics.families.index].to_numpy()

    @property
    def _cautious_h2(self) -> float:
        """One standard error up: a heritability that came out too low would make every family look too well known."""
        h2 = self.heritability
        return h2.estimate + (h2.high - h2.estimate) / Z

    def _limits(self, value: np.ndarray, inherited: np.ndarray, error: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The prediction error, and the heritability's own uncertainty, added in quadrature on each side."""
        h2 = self.heritability
        shifts = np.outer([h2.low, h2.high], inherited) / (h2.estimate or np.inf) - inherited
        below, above = np.hypot(Z * np.sqrt(error), np.sort(shifts, axis=0))
        return value - below, value + above

    @cached_property
    def _candidates(self) -> pd.DataFrame:
        """Living trees, best first. The ramets of a clone share one value, so their own size decides among them."""
        genetics = self.genetics
        trees = genetics.trees.filter(
            ["row", *label_columns(genetics.trees, "tree"), "volume_predicted", "died"]
        ).assign(own_value=genetics.trees[genetics.trait.column], breeding_value=genetics.breeding_values)
        order = np.lexsort((-self.sign * genetics.reml.residuals, -self.sign * trees["breeding_value"].to_numpy()))
        trees = trees.iloc[order if self.can_rank and genetics.reml.variances.family else []]
        trees = trees[~trees["died"]].drop(columns="died")
        return trees.assign(rank_in_family=trees.groupby("family").cumcount() + 1)

    @property
    def trees_wanted(self) -> int:
        return self.settings.trees_to_keep or 2 * self.count

    def _best_trees(self, cap: int) -> pd.DataFrame:
        allowed = np.flatnonzero(self._candidates["rank_in_family"] <= cap)
        return self._candidates.iloc[allowed[: self.trees_wanted]]

    @cached_property
    def trees(self) -> pd.DataFrame:
        trees = self._best_trees(self.settings.max_per_family).reset_index(drop=True)
        return pd.concat([pd.Series(trees.index + 1, name="rank"), trees], axis=1)

    @property
    def has_orchard(self) -> bool:
        """Whether the trees' gain may be stated. A clone's value is not passed on whole to its seed."""
        return self.is_established and self.genetics.relationship < 1 and len(self.trees) > 0

    @cached_property
    def gain_by_cap(self) -> pd.DataFrame:
        """Lists of the same length under each cap, up to the one that no longer binds."""
        rows, chosen = [], self.settings.max_per_family
        for cap in range(1, MAX_CAPS + 1) if self.has_orchard else ():
            trees = self._best_trees(cap)
            sizes = trees["family"].value_counts().to_numpy()
            if cap == chosen or (sizes.max() == cap and len(trees) == self.trees_wanted):
                size = effective_size(sizes, self.genetics.relationship)
                rows.append((cap, len(trees), len(sizes), size, trees["breeding_value"].mean()))
        return pd.DataFrame(rows, columns=["max_per_family", "trees", "families", "effective_size", "gain"])

    @cached_property
    def gains(self) -> pd.DataFrame:
        """Indexed by scheme. Where family differences are not established, only gains with an interval are given."""
        genetics, means, rows = self.genetics, self.genetics.anova.family_means, {}
        if self.can_rank:
            replant = self.gain_by_share.iloc[self.count - 1]
            differential = means[self.kept].mean() - means.mean()
            rows["replant"] = {**replant[["gain", "low", "high"]], "selection_differential": differential}
        if self.can_rank and self.is_established:
            if not self.settings.published:
                paper = (self.sign * genetics.anova.family_values).nlargest(self.count)
                differential = means[paper.index].mean() - means.mean()
                rows["replant_by_anova"] = {"gain": self.sign * paper.mean(), "selection_differential": differential}
            if genetics.relationship == HALF_SIBS:  # a mother passes on half her worth, but all her provenance's
                inherited = self._inherited[self._order[: self.count]].mean()
                rows["mothers_orchard"] = {"gain": rows["replant"]["gain"] + inherited}
            if self.has_orchard:
                rows["trees_orchard"] = {"gain": self.trees["breeding_value"].mean()}
        columns = ["gain", "low", "high", "selection_differential"]
        table = pd.DataFrame(list(rows.values()), pd.Index(list(rows), name="scheme"), columns, dtype=float)
        table.insert(0, "gain_percent", table["gain"] * self.percent_per_unit)
        return table

    @property
    def percent_per_unit(self) -> float:
        """A trait with negative values has no true zero, and so no percentages."""
        genetics = self.genetics
        return 100 / genetics.mean if genetics.trees[genetics.trait.column].min() >= 0 else np.nan
