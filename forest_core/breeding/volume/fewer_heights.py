"""What is lost by selecting on volume predicted from DBH, and how many heights it takes to lose little."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from forest_core.breeding.genetics.anova import Anova, analyse_variance
from forest_core.breeding.genetics.selection import kept_count
from forest_core.breeding.traits import DBH, MIN_TREES_FOR_A_CURVE, VOLUME
from forest_core.breeding.volume.comparison import VolumeFromDbh
from forest_core.breeding.volume.regressions import POWER_LAW, REGRESSIONS
from forest_core.breeding.wording import SOURCES
from forest_core.errors import FitError

HEIGHT_SHARES = (0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.75)
MOST_DRAWS, FEWEST_DRAWS, ROWS_PER_SHARE = 20, 5, 200_000
TAIL_SHARE = 0.2
MIN_MEASURED_SHARE = 0.9  # of the trial's trees; a smaller sample cannot show what the whole trial needs


@dataclass(frozen=True, eq=False)
class FewerHeights:
    """On the trees whose volume was measured. Their predictions come from models that did not see their block."""

    volumes: pd.DataFrame  # `measured` and `predicted`, by tree
    measured: Anova
    predicted: Anova
    means_by_heights: dict[int, np.ndarray]  # heights measured -> draws × families; none if few were measured

    @property
    def family_means(self) -> pd.DataFrame:
        return pd.DataFrame({"measured": self.measured.family_means, "predicted": self.predicted.family_means})

    def families(self, share: float) -> pd.DataFrame:
        """The paper's Table 3: who is chosen either way."""
        means = self.family_means.sort_values("measured", ascending=False)
        ranks = means.rank(ascending=False, method="first").astype(int)
        chosen = (ranks <= kept_count(share, len(means))).add_prefix("selected_on_")
        return means.add_suffix("_m3").join(ranks.add_suffix("_rank")).join(chosen).reset_index()

    def side_by_side(self, share: float) -> pd.DataFrame:
        """The paper's Tables 1 and 3."""
        sides = {}
        for side, anova in (("measured", self.measured), ("predicted", self.predicted)):
            kept = anova.family_values.nlargest(kept_count(share, len(anova.family_means)))
            sides[side] = {
                **{
                    f"Mean square, {SOURCES[source].lower()}": value
                    for source, value in anova.table["mean_square"].items()
                },
                "F of families": anova.f,
                "p of families": anova.p,
                "Mean (m³)": anova.mean,
                "Minimum (m³)": self.volumes[side].min(),
                "Maximum (m³)": self.volumes[side].max(),
                "CV (%)": anova.cv_percent,
                "Family variance": anova.variances.family,
                "h² of family means": anova.h2_family_mean,
                "Selection differential (m³)": anova.family_means[kept.index].mean() - anova.family_means.mean(),
                "Gain from replanting (m³)": kept.mean(),
                "Gain from replanting (%)": 100 * kept.mean() / anova.mean,
                "Gain in measured volume (%)": 100
                * self.measured.family_values[kept.index].mean()
                / self.measured.mean,
            }
        return pd.DataFrame(sides).rename_axis("quantity").reset_index()

    def agreement(self, share: float) -> dict[str, float]:
        """The paper's Table 2, its coincidences, and the share of the gain in measured volume that is kept."""
        means = self.family_means
        tail = kept_count(TAIL_SHARE, len(means))
        ranks = means.rank(method="first")
        return {
            "pearson": means.corr().iloc[0, 1],
            "spearman": means.corr("spearman").iloc[0, 1],
            "best_fifth_shared_percent": 100 * (ranks > len(means) - tail).all(axis=1).sum() / tail,
            "worst_fifth_shared_percent": 100 * (ranks <= tail).all(axis=1).sum() / tail,
            "gain_kept_percent": _gain_kept(means["measured"].to_numpy(), means[["predicted"]].to_numpy().T, share)[0],
        }

    def heights_needed(self, share: float) -> pd.DataFrame:
        trees = len(self.volumes)
        rows = []
        for heights, draws in self.means_by_heights.items():
            kept = _gain_kept(self.means_by_heights[trees][0], draws, share)
            rows.append((100 * heights / trees, heights, kept.mean(), *np.quantile(kept, [0.1, 0.9])))
        columns = ["trees_with_height_percent", "heights", "gain_kept_percent", "unlucky_percent", "lucky_percent"]
        return pd.DataFrame(rows, columns=columns)


def simulate_fewer_heights(volume: VolumeFromDbh, trial_trees: int) -> FewerHeights | None:
    """None where the trees with a height are too scattered to make a trial of their own."""
    comparison = volume.comparison
    trees = comparison.rows.assign(measured=comparison.observed, predicted=comparison.held_out[volume.model])
    try:
        measured, predicted = (analyse_variance(trees, side) for side in ("measured", "predicted"))
        means = _drop_heights(trees, comparison.seed) if len(trees) >= MIN_MEASURED_SHARE * trial_trees else {}
        return FewerHeights(trees[["measured", "predicted"]], measured, predicted, means)
    except FitError:
        return None


def _drop_heights(trees: pd.DataFrame, seed: int) -> dict[int, np.ndarray]:
    """Family means had only a random sample of heights been measured, and a power law fitted to it for the rest."""
    random, measured, sizes = np.random.default_rng(seed), trees[VOLUME].to_numpy(), trees[[DBH, VOLUME]]
    family, block = (pd.factorize(trees[name], sort=True)[0] for name in ("family", "block_number"))

    def family_means(volumes: np.ndarray) -> np.ndarray:
        departures = volumes - (np.bincount(block, volumes) / np.bincount(block))[block]
        return np.bincount(family, departures) / np.bincount(family)

    def draw(heights: int) -> np.ndarray:
        sample = random.choice(len(trees), heights, replace=False)
        volumes = REGRESSIONS[POWER_LAW].fit(sizes.iloc[sample]).predict(sizes)
        volumes[sample] = measured[sample]
        return family_means(volumes)

    draws = int(np.clip(ROWS_PER_SHARE // len(trees), FEWEST_DRAWS, MOST_DRAWS))
    counts = [count for share in HEIGHT_SHARES if (count := round(share * len(trees))) >= MIN_TREES_FOR_A_CURVE]
    means = {count: np.array([draw(count) for _ in range(draws)]) for count in counts}
    return means | {len(trees): family_means(measured)[None]}


def _gain_kept(measured: np.ndarray, stand_ins: np.ndarray, share: float) -> np.ndarray:
    """For each row of `stand_ins`: the measured superiority of its best families, in % of that of the measured best."""
    count = kept_count(share, len(measured))
    if count == len(measured):
        return np.full(len(stand_ins), np.nan)
    superiority = measured - measured.mean()
    chosen = np.argsort(-stand_ins, axis=1)[:, :count]
    return 100 * superiority[chosen].mean(axis=1) / (np.sort(superiority)[-count:].mean() or np.nan)
