"""What the held-out diameters say beyond the leaderboard: volumes, the top of the stem, strata, and upper diameters."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from forest_core.allometry.taper_fitting import RESPONSE, relative_heights
from forest_core.comparison.metrics import rmse, scores
from forest_core.comparison.outcome import Comparison
from forest_core.field.geometry import smalian_volumes_m3
from forest_core.field.keys import label_columns
from forest_core.taper.departures import Departures
from forest_core.taper.prepare import tree_names

TOP_FIFTH = 0.8
UPPER_DIAMETER_AT = 0.45
MAX_SCORED_STRATA = 50
SECTION_COLUMNS = ["section_height_m", "relative_height", RESPONSE, "bark_cm", "jumps_upward", "unit"]


@dataclass(frozen=True, eq=False)
class Accuracy:
    comparison: Comparison

    @property
    def sections(self) -> pd.DataFrame:
        return self.comparison.rows

    def predicted_cm(self, key: str) -> np.ndarray:
        return self.comparison.held_out[key].to_numpy()

    @cached_property
    def trees(self) -> pd.DataFrame:
        """One row per felled tree, indexed by `tree_number`, with its measured `volume_m3` over bark."""
        trees = self.sections.drop_duplicates("tree_number").set_index("tree_number")
        trees = trees.drop(columns=SECTION_COLUMNS, errors="ignore")
        return trees.assign(name=tree_names(trees), volume_m3=self._volumes_m3(self.sections[RESPONSE]))

    @cached_property
    def held_out_volumes_m3(self) -> pd.DataFrame:
        """`trees` × models. Cubed at the heights of the measured volumes, so that Smalian's bias cancels."""
        return self.comparison.held_out.apply(self._volumes_m3)

    @property
    def stem_volumes(self) -> pd.DataFrame:
        trees = self.trees[[*label_columns(self.trees), "dbh_cm", "height_m"]]
        predicted = self.held_out_volumes_m3.melt(var_name="model", value_name="predicted_m3", ignore_index=False)
        return trees.assign(measured_m3=self.trees["volume_m3"]).join(predicted)

    def _volumes_m3(self, diameters_cm: pd.Series) -> pd.Series:
        return smalian_volumes_m3(self.sections, diameters_cm).sum(axis=1)

    @cached_property
    def stem_errors(self) -> pd.DataFrame:
        observed, top = self.comparison.observed, relative_heights(self.sections) > TOP_FIFTH
        rows = []
        for key in self.comparison.ranked:
            errors = pd.Series(self.predicted_cm(key) - observed)
            volume = scores(self.trees["volume_m3"].to_numpy(), self.held_out_volumes_m3[key].to_numpy())
            rows.append(
                {
                    "model": key,
                    "diameter_rmse_cm": (errors**2).mean() ** 0.5,
                    "lower_stem_rmse_cm": (errors[~top] ** 2).mean() ** 0.5,
                    "top_fifth_rmse_cm": (errors[top] ** 2).mean() ** 0.5,
                    "top_fifth_bias_cm": errors[top].mean(),
                    "volume_rmse_percent": volume["rmse_percent"],
                    "volume_bias_percent": volume["bias_percent"],
                }
            )
        return pd.DataFrame(rows)

    @cached_property
    def errors_by_tenth(self) -> pd.DataFrame:
        """Each model's RMSE in each tenth of the height, indexed by its middle."""
        squared = self.comparison.held_out.sub(self.comparison.observed, axis=0) ** 2
        return squared.groupby((np.floor(10 * relative_heights(self.sections)) + 0.5) / 10).mean() ** 0.5

    @cached_property
    def stratum_scores(self) -> pd.DataFrame:
        return scores_by_stratum(self.sections, self.comparison.held_out[self.comparison.ranked])

    @cached_property
    def departures(self) -> dict[str, Departures]:
        return {key: Departures.of(self.sections, self.predicted_cm(key)) for key in self.comparison.ranked}

    @cached_property
    def upper_diameter_gain(self) -> pd.DataFrame:
        """Each tree's section nearest 45% of its height is taken as measured, and its other sections are scored."""
        z, observed, fold = relative_heights(self.sections), self.comparison.observed, self.comparison.folds.fold
        distance = pd.Series(np.abs(z - UPPER_DIAMETER_AT))
        given = distance.groupby(self.sections["tree_number"].to_numpy()).transform("idxmin").to_numpy()
        others = given != np.arange(len(z))
        slim = self.sections[["tree_number", "dbh_cm", "height_m", "section_height_m", RESPONSE]]
        carried = {key: np.empty(len(z)) for key in self.comparison.ranked}
        for held in (fold == label for label in self.comparison.folds.labels):
            seen = slim[~held]
            for key, shares in carried.items():
                shares[held] = Departures.of(seen, self.predicted_cm(key)[~held]).carried(z[given[held]], z[held])
        rows = []
        for key, shares in carried.items():
            predicted = self.predicted_cm(key)
            adjusted = np.maximum(predicted + shares * (observed - predicted)[given], 0)
            before, after = (rmse(observed[others], values[others]) for values in (predicted, adjusted))
            rows.append((key, before, after, 100 * (1 - after / before) if before else 0))
        return pd.DataFrame(rows, columns=["model", "rmse_before_cm", "rmse_after_cm", "error_cut_percent"])


def largest_strata(sections: pd.DataFrame) -> dict[str, np.ndarray]:
    """The positions of each one's sections. Without strata, all are one with no name."""
    if "stratum" not in sections:
        return {"": np.arange(len(sections))}
    groups = sections.groupby("stratum")
    return {name: groups.indices[name] for name in groups.size().nlargest(MAX_SCORED_STRATA).index.sort_values()}


def scores_by_stratum(sections: pd.DataFrame, predicted_cm: pd.DataFrame) -> pd.DataFrame:
    observed, tree = sections[RESPONSE].to_numpy(), sections["tree_number"].to_numpy()
    table = pd.DataFrame(
        {"stratum": stratum, "model": key, "trees": len(np.unique(tree[part]))}
        | scores(observed[part], predicted.to_numpy()[part])
        for stratum, part in largest_strata(sections).items()
        for key, predicted in predicted_cm.items()
    )
    return table[["stratum", "model", "trees", "rmse", "mae", "bias", "r2"]]
