"""Everything that is fitted for one trait, and that no choice among the results changes."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import pandas as pd

from forest_core.breeding.genetics.parameters import Genetics
from forest_core.breeding.volume.comparison import VolumeFromDbh
from forest_core.breeding.volume.fewer_heights import FewerHeights

MAX_PAIRED_SITES = 15
MIN_SHARED_FAMILIES = 3


@dataclass(frozen=True, eq=False)
class TraitAnalysis:
    genetics: Genetics
    control_trees: pd.DataFrame
    survival_percent: pd.Series  # by family
    volume: VolumeFromDbh | None
    fewer_heights: FewerHeights | None

    @property
    def has_deaths(self) -> bool:
        return bool((self.survival_percent < 100).any())

    @cached_property
    def controls(self) -> pd.DataFrame:
        """Each control against the trial's trees in the same blocks."""
        trial, trees, column = self.genetics.trees, self.control_trees, self.genetics.trait.column
        neighbours = trees["block_number"].map(trial.groupby("block_number")[column].mean())
        by_control = trees.assign(lead=trees[column] - neighbours).groupby("family")
        table = by_control.agg(trees=(column, "size"), mean=(column, "mean"), lead_over_trial=("lead", "mean"))
        return table.assign(survival_percent=self.survival_percent.reindex(table.index)).reset_index()

    @cached_property
    def family_sites(self) -> pd.DataFrame | None:
        """Each family's mean and predicted value on each of its sites."""
        genetics = self.genetics
        if "family_site" not in genetics.reml.blups:
            return None
        table = genetics.trees.groupby(["family", "site"])[genetics.trait.column].agg(trees="size", mean="mean")
        table = table.assign(site_effect=genetics.reml.blups["family_site"]).reset_index()
        return table.assign(value_on_site=table["family"].map(genetics.family_values) + table["site_effect"])

    @cached_property
    def values_on_sites(self) -> pd.DataFrame:
        """Families down and sites across."""
        return self._across_sites("value_on_site")

    def _across_sites(self, column: str) -> pd.DataFrame:
        table = self.family_sites
        return pd.DataFrame() if table is None else table.pivot(index="family", columns="site", values=column)

    @cached_property
    def site_pairs(self) -> pd.DataFrame | None:
        """How far the families' order changes between the largest sites."""
        if self.family_sites is None:
            return None
        sites = sorted(self.family_sites["site"].value_counts().index[:MAX_PAIRED_SITES])
        tables = self._across_sites("mean"), self.values_on_sites
        rows = []
        for pair in combinations(sites, 2):
            means, values = (table[list(pair)].dropna().rank() for table in tables)
            if len(means) >= MIN_SHARED_FAMILIES:
                changes = (values[pair[0]] - values[pair[1]]).abs()
                rows.append((*pair, len(means), means.corr().iloc[0, 1], changes.mean(), changes.max()))
        columns = ["site", "other_site", "families", "spearman_of_means", "mean_rank_change", "largest_rank_change"]
        return pd.DataFrame(rows, columns=columns)
