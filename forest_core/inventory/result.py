"""A tree list turned into cubic metres."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from forest_core.analysis.result import BARK, Headline, Result
from forest_core.comparison.outcome import Comparison
from forest_core.field.keys import in_label_order, label_columns, with_carried
from forest_core.field.stand import dbh_class
from forest_core.inventory.calibration import Calibration
from forest_core.inventory.plots import summarise_plots
from forest_core.inventory.sampling import as_one_stratum, estimate, summarise_strata
from forest_core.inventory.settings import INVENTORY_SETTINGS, InventorySettings
from forest_core.inventory.tree_volumes import SAMPLE_TREES, shifts_by_model, tree_volumes
from forest_core.tables.checked import CheckedTable
from forest_core.threads import Progress

TREE_COLUMNS = [
    *("is_live", "dbh_cm", "height_m", "height_estimated", "height_curve"),
    *("volume_m3", "volume_low_m3", "volume_high_m3", "extrapolated", "unseen_stratum"),
]
MOSTLY = 0.5


@dataclass(frozen=True, kw_only=True, eq=False)
class Inventory(Result):
    MAIN_TABLE = "inventory"

    settings: InventorySettings
    calibration: Calibration
    live: pd.DataFrame  # the live trees as the models take them
    plots: pd.DataFrame  # indexed by `plot_number`
    strata: pd.DataFrame | None  # None while the plot area is unknown
    height_curves: Comparison | None

    @cached_property
    def weights(self) -> pd.Series:
        """What each m³ of a row's tree adds to the forest's mean per hectare; its count without a plot area."""
        rows = self.data.rows
        if self.strata is None:
            return rows["count"]
        plot_share = self.plots["stratum"].map(self.strata["weight"] / self.strata["plots"])
        return rows["expansion_trees_ha"].fillna(0) * plot_share.to_numpy()[rows["plot_number"]]

    @property
    def main_table(self) -> str:
        return "trees" if self.strata is None else self.MAIN_TABLE

    def subject(self, stem: str) -> dict[str, object]:
        if stem not in ("inventory", "sampling_designs"):
            return super().subject(stem)
        return super().subject(stem) | self.settings.model_dump(include=set(INVENTORY_SETTINGS))

    @property
    def per_area(self) -> str:
        """The ending of the names of weighted sums."""
        return "" if self.strata is None else "_ha"

    @cached_property
    def volume_m3(self) -> float:
        """Per hectare, or of the listed trees where there is no plot area."""
        return float((self.weights * self.data.rows["volume_m3"]).sum())

    @cached_property
    def marked_share(self) -> float:
        rows = self.data.rows
        return float((self.weights * rows["volume_m3"])[rows["extrapolated"]].sum() / (self.volume_m3 or np.nan))

    def _estimate(self, strata: pd.DataFrame) -> dict[str, float]:
        return estimate(strata, self.settings.confidence_percent, self.settings.target_error_percent)

    @cached_property
    def totals(self) -> pd.DataFrame:
        """Each stratum, and last the whole forest, whose `stratum` is empty."""
        if self.strata is None:
            return pd.DataFrame(columns=["scope", "stratum", "mean_m3_ha", "sampling_error_percent"])
        names = self.strata.index if self.strata.index.any() else []
        rows = [{"scope": "Stratum", "stratum": name, **self._estimate(self.strata.loc[[name]])} for name in names]
        return pd.DataFrame([*rows, {"scope": "Whole forest", "stratum": "", **self._estimate(self.strata)}])

    @cached_property
    def designs(self) -> pd.DataFrame:
        if self.strata is None:
            return pd.DataFrame(columns=["design"])
        designs = {"Stratified": self.strata} if len(self.strata) > 1 else {}
        designs["Simple random"] = as_one_stratum(self.plots)
        return pd.DataFrame({"design": name, **self._estimate(strata)} for name, strata in designs.items())

    @cached_property
    def dbh_classes_cm(self) -> pd.Series:
        """The middle of each live tree's class."""
        dbh_cm = self.live["dbh_cm"]
        width_cm = next((width for width in (1, 2, 5) if np.ptp(dbh_cm) <= 16 * width), 10)
        return pd.Series((dbh_class(dbh_cm, width_cm) + 0.5) * width_cm, dbh_cm.index, name="dbh_class_cm")

    @cached_property
    def diameter_distribution(self) -> pd.DataFrame:
        weights = self.weights[self.live.index]
        sums = {
            "density_trees_ha" if self.per_area else "trees": weights,
            f"volume_m3{self.per_area}": weights * self.data.rows["volume_m3"][self.live.index],
        }
        return pd.DataFrame(sums).groupby(self.dbh_classes_cm).sum().reset_index()

    @cached_property
    def other_models(self) -> pd.DataFrame:
        weights = self.weights[self.live.index].to_numpy()
        ratios = shifts_by_model(self.live, weights, self.calibration, self.settings.seed)
        columns = {f"volume_m3{self.per_area}": self.volume_m3 * ratios, "change_percent": 100 * (ratios - 1)}
        return pd.DataFrame(columns).rename_axis("model").reset_index()

    @cached_property
    def plot_table(self) -> pd.DataFrame:
        return in_label_order(with_carried(self.plots, self.data, "plot_number")).reset_index(drop=True)

    @cached_property
    def trees(self) -> pd.DataFrame:
        return with_carried(self._tree_rows().sort_values("row", kind="stable", ignore_index=True), self.data)

    def _tree_rows(self) -> pd.DataFrame:
        rows = self.data.rows
        counts = ["count"] if self.data.has("count") else []
        return rows.filter(["row", *label_columns(rows), *counts, *TREE_COLUMNS])

    @property
    def answer(self) -> str:
        by = f"By {self.calibration.model.label}"
        if self.fit_subject.get(BARK) == "under":
            by += " and under bark"
        doubt = ""
        if self.marked_share > MOSTLY:
            doubt = " Most of it rests on trees unlike the felled ones: check the columns, units and strata."
        if self.strata is None:
            return (
                f"{by}, the {self.weights[self.live.index].sum():,.0f} live trees "
                f"hold {self.volume_m3:,.2f} m³.{doubt} "
                "Give the plot area to get volumes per hectare."
            )
        whole = self.totals.iloc[-1]
        total = f", or {whole['total_m3']:,.0f} m³ on {whole['area_ha']:,.6g} ha" if whole["area_ha"] > 0 else ""
        if np.isnan(whole["sampling_error_percent"]):
            return f"{by}, the forest holds {self.volume_m3:,.1f} m³/ha{total}.{doubt} Too few plots give no error."
        return (
            f"{by}, the forest holds {self.volume_m3:,.1f} m³/ha{total}, with a sampling error of "
            f"±{whole['sampling_error_percent']:.1f}% at {self.settings.confidence_percent:g}% confidence.{doubt}"
        )

    @property
    def headlines(self) -> list[Headline]:
        marked = Headline(
            "Extrapolated", f"{self.marked_share:.1%}", "Of the volume: trees or strata unlike the felled ones."
        )
        if self.strata is None:
            return [Headline("Volume", f"{self.volume_m3:,.2f} m³", "Of the listed live trees."), marked]
        whole, target = self.totals.iloc[-1], self.settings.target_error_percent
        error, needed = whole["sampling_error_percent"], whole["plots_needed"]
        return [
            Headline("Mean volume", f"{self.volume_m3:,.1f} m³/ha", f"From {len(self.plots):,} plots."),
            Headline("Sampling error", "–" if np.isnan(error) else f"±{error:.1f}%", "Without the model's error."),
            Headline(f"Plots for ±{target:g}%", "–" if np.isnan(needed) else f"{needed:,.0f}", "Spread by area."),
            marked,
        ]

    @property
    def notes(self) -> list[str]:
        notes = []
        if self.height_curves:
            estimated, curve = self.data.rows["height_estimated"].sum(), self.height_curves.recommended
            notes.append(
                f"{estimated:,} of {len(self.live):,} heights were estimated ({self.labels[curve]}; held-out error "
                f"{self.height_curves.scores.loc[curve, 'rmse']:.1f} m). They are marked."
            )
        if self.strata is not None:
            notes.append("The sampling error leaves out the errors of the volume model and of the height curves.")
            if len(self.strata) > 1 and not self.data.has("area"):
                notes.append("With no areas in the file, each stratum weighs as its number of plots.")
            if 0 < (lone := (self.strata["plots"] == 1).sum()) < len(self.strata):
                notes.append(f"{lone:,} strata have one plot each, and borrow the variance within the others.")
        if len(self.live) > SAMPLE_TREES:
            notes.append(f"Other models' totals are compared on a random sample of {SAMPLE_TREES:,} trees.")
        return notes

    @property
    def labels(self) -> dict[str, str]:
        curves = self.height_curves.labels if self.height_curves else {}
        return {key: model.label for key, model in self.calibration.models.items()} | curves

    def own_tables(self) -> dict[str, pd.DataFrame]:
        tables = {
            "inventory": self.totals,
            "sampling_designs": self.designs,
            "plots": self.plot_table,
            "trees": self.trees,
            "diameter_distribution": self.diameter_distribution,
            "totals_by_model": self.other_models,
        }
        return tables | ({"height_curves": self.height_curves.leaderboard} if self.height_curves else {})


def take_inventory(
    table: CheckedTable, calibration: Calibration, settings: InventorySettings, progress: Progress
) -> Inventory:
    volumes = tree_volumes(table, calibration, settings.seed, progress)
    progress(0.9, "Adding up the plots")
    plots = summarise_plots(volumes.table)
    return Inventory(
        data=volumes.table,
        settings=settings,
        calibration=calibration,
        live=volumes.live,
        plots=plots,
        strata=summarise_strata(plots) if plots["volume_m3_ha"].notna().all() else None,
        height_curves=volumes.heights.comparison if volumes.heights else None,
    )
