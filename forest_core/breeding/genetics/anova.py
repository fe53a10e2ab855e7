"""The paper's analysis of variance: plot means, scaled by the harmonic mean number of trees in a plot."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import linalg, sparse, stats

from forest_core.breeding.wording import SOURCES
from forest_core.errors import FitError
from forest_core.field.keys import group_numbers
from forest_core.models.mixed.reml import Components

BLOCKS, PROVENANCES, FAMILIES, FAMILY_SITE, AMONG_PLOTS, WITHIN_PLOTS = SOURCES


@dataclass(frozen=True, eq=False)
class Anova:
    table: pd.DataFrame  # indexed by source
    variances: Components
    trees_per_plot: float
    mean: float
    family_means: pd.Series  # of plot means, and adjusted for the blocks that a family is missing from
    provenance_means: pd.Series  # for each family, the mean of those of its provenance
    error_df: int

    @property
    def labelled_table(self) -> pd.DataFrame:
        return self.table.rename(index=SOURCES).reset_index()

    @property
    def f(self) -> float:
        return float(self.table.loc[FAMILIES, "f"])

    @property
    def p(self) -> float:
        return float(self.table.loc[FAMILIES, "p"])

    @property
    def h2_family_mean(self) -> float:
        return 1 - 1 / max(self.f, 1)

    @property
    def h2_interval(self) -> tuple[float, float]:
        """From the F distribution, which is exact in a balanced trial."""
        quantiles = stats.f.ppf([0.975, 0.025], self.table.loc[FAMILIES, "df"], self.error_df)
        low, high = 1 - 1 / np.maximum(self.f / quantiles, 1)
        return low, high

    @property
    def cv_percent(self) -> float:
        return (
            100 * np.sqrt(self.table.loc[AMONG_PLOTS, "mean_square"] / self.trees_per_plot) / abs(self.mean or np.nan)
        )

    @property
    def family_values(self) -> pd.Series:
        """h² × each family's departure from its provenance. The mean over selected families is the paper's gain."""
        within = self.h2_family_mean * (self.family_means - self.provenance_means)
        return within + self.provenance_means - self.family_means.mean()


class _Fit(NamedTuple):
    error: float
    rank: int
    group_means: np.ndarray


def analyse_variance(trees: pd.DataFrame, column: str) -> Anova:
    by_plot = trees.groupby(["family", "block_number"])
    plots = by_plot[list(trees.filter(["site", "provenance"]))].first().assign(y=by_plot[column].mean()).reset_index()
    n = float(stats.hmean(by_plot.size()))
    families, sites = plots["family"].nunique(), plots["site"].nunique() if "site" in plots else 1

    fits = {BLOCKS: _two_way(plots, [])}
    if "provenance" in plots:
        plots["provenance"] = plots.groupby("family")["provenance"].transform("first")
        fits[PROVENANCES] = _two_way(plots, ["provenance"])
    fits[FAMILIES] = _two_way(plots, ["family"])
    if sites > 1 and (cells := _two_way(plots, ["family", "site"])).rank < len(plots):
        fits[FAMILY_SITE] = cells
    errors = [np.var(plots["y"]) * len(plots), *(fit.error for fit in fits.values()), 0]
    ranks = [1, *(fit.rank for fit in fits.values()), len(plots)]
    table = pd.DataFrame({"df": np.diff(ranks), "sum_of_squares": -n * np.diff(errors)}, [*fits, AMONG_PLOTS])
    table.loc[WITHIN_PLOTS] = len(trees) - len(plots), ((trees[column] - by_plot[column].transform("mean")) ** 2).sum()
    table = table[table["df"] > 0].astype({"df": int}).rename_axis("source")
    if FAMILIES not in table.index:
        raise FitError("Families cannot be told from blocks or provenances: at least two must share them.")
    if AMONG_PLOTS not in table.index:
        raise FitError("Inheritance cannot be told from the ground: at least two families must share two blocks.")
    squares = table["mean_square"] = table["sum_of_squares"].clip(lower=0) / table["df"]
    if squares[AMONG_PLOTS] <= 1e-12 * squares.max():
        raise FitError("The plots of each family do not differ, so there is no error to test the families against.")

    family_error = FAMILY_SITE if FAMILY_SITE in squares else AMONG_PLOTS
    tests = {PROVENANCES: FAMILIES, FAMILIES: family_error, FAMILY_SITE: AMONG_PLOTS}
    error_of = table.reindex([tests.get(source) for source in table.index]).set_axis(table.index)
    table["f"] = squares / error_of["mean_square"]
    table["p"] = stats.f.sf(table["f"], table["df"], error_of["df"])

    # With no plot missing, these are the paper's n × r: the trees behind a family's mean, and behind that on one site.
    trees_compared = n * (len(plots) - fits[BLOCKS].rank)
    per_family = trees_compared / (fits[FAMILIES].rank - fits[BLOCKS].rank)
    per_site = trees_compared / (ranks[-2] - fits[BLOCKS].rank)
    within = squares.get(WITHIN_PLOTS, squares[AMONG_PLOTS])
    variances = Components(
        family=max(squares[FAMILIES] - squares[family_error], 0) / per_family,
        family_site=max(squares[family_error] - squares[AMONG_PLOTS], 0) / per_site,
        plot=max(squares[AMONG_PLOTS] - within, 0) / n,
        residual=within,
    )
    by_family = plots.groupby("family")
    means = pd.Series(fits[FAMILIES].group_means, by_family.size().index)
    provenance = by_family["provenance"].first() if "provenance" in plots else np.zeros(families)
    provenance_means, error_df = means.groupby(provenance).transform("mean"), table.loc[family_error, "df"]
    return Anova(table, variances, n, trees[column].mean(), means, provenance_means, error_df)


def _two_way(plots: pd.DataFrame, columns: list[str]) -> _Fit:
    """Least squares on blocks and one grouping. The groups are absorbed, so there can be thousands of them."""
    group, block, y = group_numbers(plots, columns), group_numbers(plots, ["block_number"]), plots["y"].to_numpy()
    sizes, block_sizes = np.bincount(group), np.bincount(block)
    meetings = sparse.csr_array((np.ones(len(y)), (group, block)))
    information = np.diag(block_sizes) - (meetings.T @ (meetings / sizes[:, None])).toarray()
    inverse, rank = linalg.pinvh(information, atol=1e-9 * block_sizes.max(), return_rank=True)
    block_effects = inverse @ np.bincount(block, y - (np.bincount(group, y) / sizes)[group])
    adjusted = y - block_effects[block]
    group_means = np.bincount(group, adjusted) / sizes
    return _Fit(float(np.sum((adjusted - group_means[group]) ** 2)), len(sizes) + rank, group_means)
