"""The outcome of a taper comparison."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import cast

import numpy as np
import pandas as pd

from forest_core.allometry.bark import Bark
from forest_core.allometry.experience import with_slenderness
from forest_core.allometry.profiles import FittedProfile
from forest_core.allometry.sources import equation_table
from forest_core.allometry.stems import Stems
from forest_core.allometry.taper_fitting import RESPONSE
from forest_core.allometry.tree_models import StemModel
from forest_core.analysis.result import BARK, ComparedResult, Headline
from forest_core.comparison.outcome import CURRENT
from forest_core.comparison.uncertainty import FittedRange, StratumRanges
from forest_core.errors import InputError
from forest_core.field.keys import with_carried
from forest_core.models.contract import POOLED
from forest_core.models.equations import Equation
from forest_core.taper.accuracy import Accuracy
from forest_core.taper.explorer import TreeView, check_size, is_plausible
from forest_core.taper.models import has_strata, tree_columns
from forest_core.taper.prepare import bark_basis
from forest_core.taper.published import PublishedScores
from forest_core.taper.settings import TaperSettings

SIZES = {"small": 0.1, "medium": 0.5, "large": 0.9}  # quantiles of DBH


@dataclass(frozen=True, kw_only=True, eq=False)
class TaperResult(ComparedResult):
    ANALYSIS_KEY = "taper"
    MAIN_TABLE = "coefficients"

    settings: TaperSettings
    current: StemModel | None
    accuracy: Accuracy
    bark: Bark | None
    published: PublishedScores | None

    @property
    def trees(self) -> pd.DataFrame:
        return self.accuracy.trees

    @cached_property
    def tree_columns(self) -> list[str]:
        return tree_columns(self.data)

    @property
    def headlines(self) -> list[Headline]:
        errors = self.accuracy.stem_errors.set_index("model").loc[self.model]
        return [
            Headline("Diameter error", f"{errors['diameter_rmse_cm']:.2f} cm", "Held-out RMSE, over all sections."),
            Headline("Volume error", f"{errors['volume_rmse_percent']:.1f}%", "Held-out RMSE of one stem's volume."),
            Headline("Volume bias", f"{errors['volume_bias_percent']:+.2f}%", "Positive is an overestimate."),
            Headline("Trees used", f"{len(self.trees):,}", f"With {len(self.data.rows):,} sections in all."),
        ]

    @property
    def notes(self) -> list[str]:
        notes = super().notes
        if self.data.has("bark") and not self.bark:
            notes.append(f"{self.data.describe('bark')} covers too little of the stems to give profiles under bark.")
        own = {
            key: len(fit.by_group)
            for key, fit in self.comparison.fitted.items()
            if fit.by_group or key.endswith("_by_stratum")
        }
        if own and min(own.values()) < (strata := self.trees["stratum"].nunique()):
            counts = "; ".join(f"{count} for {self.labels[key]}" for key, count in own.items())
            notes.append(f"Small strata use the fit to all trees. Strata with their own, of {strata:,}: {counts}.")
        return notes

    def subject(self, stem: str) -> dict[str, object]:
        if stem == "bark":
            return {}
        bark: dict[str, object] = {BARK: bark_basis(self.data)}
        return bark if stem == "equation_table" else {"model": self.model, **bark}

    @cached_property
    def saved_model(self) -> StemModel:
        if self.current and self.model == CURRENT:
            return self.current
        trees = self.trees.assign(unit=self.comparison.rows.groupby("tree_number")["unit"].first())
        return StemModel.of_fit(
            self.data,
            self.comparison,
            self.model,
            trees,
            self.accuracy.held_out_volumes_m3[self.model],
            bark=bark_basis(self.data),
            part="the whole stem",
            breast_height_m=self.settings.breast_height_m,
            bark_thickness=self.bark,
        )

    @cached_property
    def equation_table(self) -> pd.DataFrame | None:
        return equation_table(self, self.trees, lowest_section_m=self._profile(self.model).known_from_m)

    def stems(self, trees: pd.DataFrame, key: str | None = None, under_bark: bool = False) -> Stems:
        """For any frame with `dbh_cm`, `height_m` and the other inputs. No `stratum` counts as an unseen one."""
        known = trees if "stratum" in trees else trees.assign(stratum="")
        profile = self._profile(self.comparison.chosen(key or self.model))
        stems = profile.stems(self._with_parts_of_strata(known, profile.needs)[list(profile.needs)])
        return self._bark().peel(stems) if under_bark else stems

    def _with_parts_of_strata(self, trees: pd.DataFrame, needs: Sequence[str]) -> pd.DataFrame:
        """A model from elsewhere can go by one of the columns that make up the stratum, or by a stand or site."""
        if not (lacking := [name for name in needs if name not in trees and not name.startswith("input:")]):
            return trees
        felled = self.trees.assign(stratum=self.trees.get("stratum", "")).drop_duplicates("stratum")
        return trees.join(felled.set_index("stratum")[lacking], on="stratum").fillna(dict.fromkeys(lacking, ""))

    def explore(
        self,
        tree: pd.DataFrame,
        under_bark: bool = False,
        upper: tuple[float, float] | None = None,
        rivals: Sequence[str] | None = None,
    ) -> TreeView:
        """`tree` is one row. `upper` is a height in m and the diameter measured there over bark, in cm.

        `rivals` are drawn beside the model in use: all of them, unless told.
        """
        check_size(tree, self.settings.breast_height_m)
        keys = dict.fromkeys([self.model, *(self.comparison.ranked if rivals is None else rivals)])
        profiles = {key: self.stems(tree, key) for key in keys}
        always = self.model if "tree_number" in tree else None  # a felled tree shows what was scored
        profiles = {key: stem for key, stem in profiles.items() if key == always or is_plausible(stem, tree)}
        if self.model not in profiles:
            raise InputError(f"{self.labels[self.model]} gives no real stem for a tree so unlike the felled ones.")
        departures, dbh_cm, cautions = self.accuracy.departures, tree["dbh_cm"].item(), self._cautions(tree)
        if upper:
            cautions += self._check_upper(profiles[self.model], dbh_cm, *upper)
            profiles = {key: departures[key].adjusted(stem, *upper) for key, stem in profiles.items()}
        stem = profiles[self.model]
        band_cm = departures[self.model].band_cm(stem, dbh_cm, upper[0] if upper else None)
        if under_bark:
            profiles = {key: self._bark().peel(one) for key, one in profiles.items()}
            band_cm = self._bark().under(band_cm, stem.heights_m / stem.total_height_m)
        measured, labels = self._measured(tree, under_bark), tree.filter(["stratum", "tree"]).iloc[0].to_dict()
        is_under = under_bark or bark_basis(self.data) == "under"
        return TreeView(profiles, self.model, is_under, band_cm, measured, upper, cautions, labels)

    @property
    def equations(self) -> dict[str, Equation]:
        """The form of each equation that took part, best first."""
        fits = self.comparison.fitted
        return {key: fits[key].equations[POOLED].equation for key in self.comparison.ranked if fits[key].equations}

    def felled_tree(self, number: int) -> pd.DataFrame:
        return self.trees.loc[[number]].reset_index()

    def three_trees(self, stratum: str | None = None) -> dict[str, pd.DataFrame]:
        """A small, a medium and a large felled tree."""
        dbh_cm = (self.trees[self.trees["stratum"] == stratum] if stratum else self.trees)["dbh_cm"]
        return {size: self.felled_tree((dbh_cm - dbh_cm.quantile(at)).abs().idxmin()) for size, at in SIZES.items()}

    def own_tables(self) -> dict[str, pd.DataFrame]:
        tables = self.comparison.tables | {
            "leaderboard": self.leaderboard,
            "stem_errors": self.accuracy.stem_errors,
            "stem_volumes": with_carried(self.accuracy.stem_volumes, self.data, "tree_number").reset_index(drop=True),
            "upper_diameter_gain": self.accuracy.upper_diameter_gain,
        }
        if has_strata(self.data):
            tables["stratum_scores"] = self.accuracy.stratum_scores
        if self.equation_table is not None:
            tables["equation_table"] = self.equation_table
        if self.bark:
            tables["bark"] = pd.DataFrame({"parameter": ["b0", "b1", "b2", "b3"], "estimate": self.bark.estimates})
        if self.published:
            tables |= {"published_scores": self.published.scores, "published_wilcoxon": self.published.wilcoxon}
        return tables

    @property
    def leaderboard(self) -> pd.DataFrame:
        volume_errors = self.accuracy.stem_errors[["model", "volume_rmse_percent", "volume_bias_percent"]]
        return self.comparison.leaderboard.merge(volume_errors, how="left")

    def _profile(self, key: str) -> FittedProfile:
        return cast(FittedProfile, self.comparison.fitted[key])

    def _bark(self) -> Bark:
        if not self.bark:
            raise InputError(
                "Under bark needs felled trees with a column for `bark`. Give those, or turn off `logs_under_bark`."
            )
        return self.bark

    def _measured(self, tree: pd.DataFrame, under_bark: bool) -> pd.DataFrame | None:
        if "tree_number" not in tree:
            return None
        sections = self.data.rows[self.data.rows["tree_number"] == tree["tree_number"].item()]
        return sections.assign(diameter_cm=sections[RESPONSE] - (2 * sections["bark_cm"] if under_bark else 0))

    def _cautions(self, tree: pd.DataFrame) -> list[str]:
        tree = with_slenderness(tree.filter(self.tree_columns))
        felled, among = with_slenderness(self.trees.filter(self.tree_columns)), ""
        if "stratum" in tree and StratumRanges.of(felled, ["dbh_cm", "height_m", "slenderness"]).outside(tree).any():
            felled, among = felled[felled["stratum"] == tree["stratum"].item()], " of its stratum"
        seen = FittedRange.of(felled, list(tree.columns))
        if not (seen.outside(tree) | seen.unseen(tree)).any():
            return []
        spans = "DBH of {:.1f} to {:.1f} cm, heights of {:.1f} to {:.1f} m and {:.2f} to {:.2f} m of height per cm"
        limits = np.ravel([seen.spans[name] for name in ("dbh_cm", "height_m", "slenderness")])
        return [f"This is an extrapolation: no felled tree{among} was like it. They had a {spans.format(*limits)}."]

    def _check_upper(self, stem: Stems, dbh_cm: float, height_m: float, diameter_cm: float) -> list[str]:
        if not self.settings.breast_height_m < height_m < stem.total_height_m.item():
            raise InputError(f"An upper diameter is taken between breast height and the tip, not at {height_m:g} m.")
        if not 0 < diameter_cm <= 1.1 * dbh_cm:
            raise InputError(f"An upper diameter of {diameter_cm:g} cm does not suit a DBH of {dbh_cm:.1f} cm.")
        band_cm = self.accuracy.departures[self.model].band_cm(stem, dbh_cm)
        low_cm, high_cm = TreeView({"": stem}, "", band_cm=band_cm).diameter_limits_cm(height_m)
        if low_cm <= diameter_cm <= high_cm:
            return []
        return [f"Most trees of this size have {low_cm:.1f} to {high_cm:.1f} cm there. Check the upper diameter."]
