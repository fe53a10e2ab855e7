"""A stand grown forward: the file's own plots, or a tree list."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from forest_core.analysis.result import Headline, Result
from forest_core.field.keys import label_columns, with_carried
from forest_core.field.remeasurements import NO_ROW
from forest_core.field.stand import basal_area_m2_ha, dbh_class
from forest_core.increment.competition import SIZE_CLASS_CM
from forest_core.increment.projection.simulation import MAX_YEARS_TO_TARGET, GrowthModel, State
from forest_core.increment.settings import IncrementSettings


@dataclass(frozen=True, kw_only=True, eq=False)
class Projection(Result):
    MAIN_TABLE = "projection_by_plot"

    settings: IncrementSettings
    standing: pd.DataFrame
    growth_model: GrowthModel
    groups: list[str]  # the model's species groups
    by_year: pd.DataFrame
    end: State
    years_to_target: np.ndarray
    remarks: tuple[str, ...] = ()

    def subject(self, stem: str) -> dict[str, object]:
        return super().subject(stem) | self.settings.model_dump(include={"projection_years", "target_dbh_cm"})

    @property
    def plot_count(self) -> int:
        return self.standing["visit"].nunique()

    @property
    def answer(self) -> str:
        (_, now), (_, then) = self.by_year.iloc[[0, -1]].iterrows()
        plots = f"the average of {self.plot_count:,} plots" if self.plot_count > 1 else "the plot"
        years = f"{self.end.year} years" if self.end.year > 1 else "1 year"
        return (
            f"In {years}, basal area on {plots} goes from "
            f"{now['basal_area_m2_ha']:.1f} to {then['basal_area_m2_ha']:.1f} m²/ha, and trees of "
            f"{self.settings.target_dbh_cm:g} cm or more from {now['at_target_trees_ha']:,.0f} to "
            f"{then['at_target_trees_ha']:,.0f} per hectare."
        )

    @property
    def headlines(self) -> list[Headline]:
        def change(column: str, form: str) -> str:
            return " → ".join(format(value, form) for value in self.by_year[column].iloc[[0, -1]])

        below = self.years_to_target[self.years_to_target > 0]
        weights = self.standing["expansion_trees_ha"].to_numpy()[self.years_to_target > 0]
        years = np.quantile(below, 0.5, weights=weights, method="inverted_cdf") if len(below) else 0
        return [
            Headline("Basal area (m²/ha)", change("basal_area_m2_ha", ".1f"), "Now and at the end, with no ingrowth."),
            Headline("Trees per ha", change("density_trees_ha", ",.0f"), "Now and at the end, with no ingrowth."),
            Headline("Mean DBH (cm)", change("mean_diameter_cm", ".1f"), "The quadratic mean, now and at the end."),
            Headline(
                f"Years to {self.settings.target_dbh_cm:g} cm",
                f"{years:.0f}" if np.isfinite(years) else f"over {MAX_YEARS_TO_TARGET}",
                "The median of the trees that are thinner today, if they live.",
            ),
        ]

    @property
    def notes(self) -> list[str]:
        left_out = "ingrowth and harvests" if self.growth_model.survival else "ingrowth, harvests and deaths"
        notes = [f"Grown by: {self.models[0].origin.label}. The projection leaves out {left_out}.", *self.remarks]
        if self.growth_model.survival and (presumed := self.growth_model.survival.presumed_dead):
            notes.append(
                f"The death rates take {presumed:,} trees that were not found again as dead. If they were felled, "
                "the stand dies too fast here."
            )
        if count := self.end.extrapolated.sum():
            notes.append(
                f"{count:,} of {len(self.standing):,} trees have or reach a size, a competition or a species unlike "
                "those fitted. They grow as at the edge of the data, and are marked as extrapolated."
            )
        return notes

    @cached_property
    def trees(self) -> pd.DataFrame:
        trees = self.standing.filter(["row", *label_columns(self.standing), "species", "group", "dbh_cm"]).assign(
            projected_dbh_cm=self.end.dbh_cm,
            expansion_trees_ha=self.standing["expansion_trees_ha"],
            projected_expansion_trees_ha=self.end.trees_ha,
            years_to_target=_blank_if_never(self.years_to_target),
            extrapolated=self.end.extrapolated,
        )
        trees = with_carried(trees, self.data)
        return trees.assign(row=trees["row"].astype("Int64").replace(NO_ROW, pd.NA)).sort_values("row", kind="stable")

    @cached_property
    def plots(self) -> pd.DataFrame:
        trees = self.standing.assign(
            basal_area_m2_ha=basal_area_m2_ha(self.standing["dbh_cm"], self.standing["expansion_trees_ha"]),
            projected_basal_area_m2_ha=basal_area_m2_ha(self.end.dbh_cm, self.end.trees_ha),
            density_trees_ha=self.standing["expansion_trees_ha"],
            projected_density_trees_ha=self.end.trees_ha,
        ).groupby("visit")
        sums = ["basal_area_m2_ha", "projected_basal_area_m2_ha", "density_trees_ha", "projected_density_trees_ha"]
        labels = label_columns(self.standing, "plot")
        return trees[labels].first().join(trees[sums].sum()).reset_index(drop=True)

    @cached_property
    def distribution(self) -> pd.DataFrame:
        """Trees per hectare in classes of 5 cm, on the average plot."""
        now, then = dbh_class(self.standing["dbh_cm"], SIZE_CLASS_CM), dbh_class(self.end.dbh_cm, SIZE_CLASS_CM)
        classes = np.arange(then.max() + 1)
        return pd.DataFrame(
            {
                "class_from_cm": SIZE_CLASS_CM * classes,
                "now_trees_ha": np.bincount(now, self.standing["expansion_trees_ha"], len(classes)) / self.plot_count,
                "projected_trees_ha": np.bincount(then, self.end.trees_ha) / self.plot_count,
            }
        )[now.min() :]

    @cached_property
    def target_years(self) -> pd.DataFrame:
        """The median for each group and class of today's DBH."""
        trees = self.standing.assign(
            class_from_cm=SIZE_CLASS_CM * dbh_class(self.standing["dbh_cm"], SIZE_CLASS_CM), years=self.years_to_target
        )
        classes = trees[trees["years"] > 0].groupby(["group", "class_from_cm"])
        table = classes.agg(trees=("years", "size"), dbh_cm=("dbh_cm", "median"), years_to_target=("years", "median"))
        return table.assign(years_to_target=_blank_if_never(table["years_to_target"].to_numpy())).reset_index()

    def own_tables(self) -> dict[str, pd.DataFrame]:
        return {
            "projection": self.trees.reset_index(drop=True),
            "projection_by_year": self.by_year,
            "projection_by_plot": self.plots,
            "projection_by_class": self.distribution.reset_index(drop=True),
            "projection_to_target": self.target_years,
        }


def _blank_if_never(years: np.ndarray) -> np.ndarray:
    return np.where(np.isfinite(years), years, np.nan)
