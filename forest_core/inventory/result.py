"""A tree list added up."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from forest_core.analysis.result import BARK, Headline, Result
from forest_core.field.keys import in_label_order, label_columns, with_carried
from forest_core.field.stand import dbh_class
from forest_core.inventory import conclusions, tables
from forest_core.inventory.change import estimate_changes, follow_stems
from forest_core.inventory.plots import amounts_of_trees
from forest_core.inventory.prepare import TreeList
from forest_core.inventory.products.assortments import Assortments
from forest_core.inventory.products.cut_trees import PARTS
from forest_core.inventory.quality import plots_to_check, shares_percent, with_unserved_marked
from forest_core.inventory.quantities import BASAL_AREA, BIOMASS_T, STEMS, VOLUME_M3
from forest_core.inventory.sampling import Sample, SharedError
from forest_core.inventory.settings import ERROR_SETTINGS, InventorySettings
from forest_core.inventory.stands import WHOLE_FOREST, Forest
from forest_core.inventory.trees.amounts import EQUATION_COLUMNS, MeasuredTrees
from forest_core.inventory.trees.rivals import totals_by_model
from forest_core.tables.names import readable

TREE_COLUMNS = [
    *("is_live", "dbh_cm", "height_m", "height_estimated", "height_curve"),
    *("volume_m3", "volume_low_m3", "volume_high_m3", "extrapolated", "unseen_stratum"),
    *("volume_under_bark_m3", "biomass_kg", *EQUATION_COLUMNS.values()),
]
AS_RELEASED = {"mean": "mean_m3_ha", "low": "low_m3_ha", "high": "high_m3_ha"}
ONLY_INSIDE = "^(count_of_|own_stratum|measurement_number|ground|stand_number|years|previous|is_latest|is_outdated)"


@dataclass(frozen=True, kw_only=True, eq=False)
class Inventory(Result):
    MAIN_TABLE = "stands"

    data: TreeList
    settings: InventorySettings
    measured: MeasuredTrees
    plots: pd.DataFrame  # a row for each visit

    def __post_init__(self) -> None:
        _ = self.forest.whole  # refuses plots that cover more than their stratum

    @property
    def is_per_hectare(self) -> bool:
        """Otherwise the size of the plots is not known, and only the listed trees are added up."""
        return bool(self.plots[BASAL_AREA].notna().all())

    @property
    def is_remeasured(self) -> bool:
        return bool((self.plots["previous"] >= 0).any())

    @property
    def quantities(self) -> list[str]:
        return [STEMS, BASAL_AREA, *self.measured.quantities]

    @property
    def main_quantity(self) -> str:
        return next(name for name in (VOLUME_M3, BIOMASS_T, BASAL_AREA) if name in self.quantities)

    @cached_property
    def forest(self) -> Forest:
        return Forest(self.plots[self.plots["is_latest"]], self.data.bare_stands, self.data.has("stand"))

    @cached_property
    def amounts(self) -> pd.DataFrame:
        return amounts_of_trees(self.data, self.measured.quantities)

    @cached_property
    def weights(self) -> pd.Series:
        """What each live stem adds to the forest's latest mean per hectare; its count without a plot area."""
        live = self.data.rows.loc[self.amounts.index, ["visit", "count", "expansion_trees_ha"]]
        if not self.is_per_hectare:
            return live["count"] * self.plots["is_latest"].to_numpy()[live["visit"]]
        of_visits = pd.Series(self.forest.whole.weights, self.forest.plots.index).reindex(
            self.plots.index, fill_value=0
        )
        return live["expansion_trees_ha"] * of_visits.to_numpy()[live["visit"]]

    def sum_of(self, name: str, among: "pd.Series | bool" = True) -> float:
        """Per hectare, or of the listed trees where there is no plot area."""
        return float((self.weights * self.amounts[name] * among).sum())

    def errors(self, name: str) -> dict[str, SharedError]:
        return self.measured.errors(name) if name in self.measured.quantities else {}

    @cached_property
    def estimates(self) -> pd.DataFrame:
        """Every quantity at the latest measurement, with the parts of its error."""
        confidence = self.settings.confidence_percent
        parts = {
            name: self.forest.estimate(self.plots[name], confidence, self.errors(name)) for name in self.quantities
        }
        table = pd.concat(parts, names=["quantity"]).reset_index("quantity").reset_index(drop=True)
        return table.assign(total=table["mean"] * table["area_ha"])

    @cached_property
    def summary(self) -> pd.DataFrame:
        """Those of the whole forest, each with what it is."""
        meanings = {name: amount.meaning for name, amount in self.measured.quantities.items()}
        meanings |= {STEMS: "Live stems; each fork counts.", BASAL_AREA: "Of the live stems at breast height."}
        whole = self.estimates[self.estimates["scope"] == WHOLE_FOREST].drop(columns=["scope", "stratum"])
        return whole.assign(meaning=whole["quantity"].map(meanings)).reset_index(drop=True)

    @cached_property
    def totals(self) -> pd.DataFrame:
        """The volume of each stratum, and last of the whole forest, whose `stratum` is empty."""
        if not self.is_per_hectare:
            return pd.DataFrame(columns=["scope", "stratum", "mean_m3_ha", "sampling_error_percent"])
        estimates = {name: rows.reset_index(drop=True) for name, rows in self.estimates.groupby("quantity")}
        main = estimates[self.main_quantity]
        by_stratum, names = self.forest.by_stratum
        needed = main["stratum"].map(pd.Series(self._plots_needed(by_stratum), names))
        needed.iloc[-1] = self._plots_needed(self.forest.whole).item()
        table = self._as_volumes(main, needed)
        return (
            main[["scope", "stratum"]]
            .join(table)
            .assign(**{name: estimates[name]["mean"] for name in (BASAL_AREA, STEMS)})
        )

    @cached_property
    def designs(self) -> pd.DataFrame:
        if not self.is_per_hectare:
            return pd.DataFrame(columns=["design"])
        simple, name = self.forest.whole.as_one_stratum(), self.main_quantity
        estimate = simple.estimate(self.plots[name], self.settings.confidence_percent, self.errors(name))
        table = self._as_volumes(estimate, self._plots_needed(simple))
        if len(self.forest.by_stratum[1]) == 1:
            return pd.DataFrame({"design": ["Simple random"]}).join(table)
        table = pd.concat([self.totals[table.columns].tail(1), table], ignore_index=True)
        return pd.DataFrame({"design": ["Stratified", "Simple random"]}).join(table)

    def _plots_needed(self, sample: Sample) -> np.ndarray:
        values = self.plots[self.main_quantity]
        return sample.plots_needed(values, self.settings.confidence_percent, self.settings.target_error_percent)

    def _as_volumes(self, estimate: pd.DataFrame, plots_needed: "pd.Series | np.ndarray") -> pd.DataFrame:
        """The errors are those of the main quantity, and the columns of volume are blank where that is another."""
        volumes = estimate[list(AS_RELEASED)] * (1 if self.main_quantity == VOLUME_M3 else np.nan)
        totals = volumes.mul(estimate["area_ha"], axis=0).set_axis(
            ["total_m3", "total_low_m3", "total_high_m3"], axis=1
        )
        parts = [
            estimate[["plots", "area_ha"]],
            volumes.rename(columns=AS_RELEASED),
            estimate["sampling_error_percent"],
            totals,
        ]
        errors = estimate[["model_error_percent", "height_error_percent", "error_percent"]]
        return pd.concat(parts, axis=1).assign(plots_needed=plots_needed, **errors)

    @cached_property
    def by_date(self) -> pd.DataFrame | None:
        """Every quantity at each measurement, from the plots and strata that were measured then."""
        if "measurement" not in self.plots or not self.is_per_hectare:
            return None
        confidence, errors = self.settings.confidence_percent, {name: self.errors(name) for name in self.quantities}
        parts = {}
        for _, plots in self.plots.groupby("measurement_number"):
            forest = Forest(plots, self.data.bare_stands.iloc[:0], self.data.has("stand"))
            for name in self.quantities:
                estimate = forest.estimate(plots[name], confidence, errors[name])
                if self.data.has("age"):
                    ages = forest.estimate(plots["age_months"], confidence, {})["mean"]
                    per_year = forest.estimate(12 * plots[name] / plots["age_months"], confidence, {})["mean"]
                    estimate = estimate.assign(
                        age_months=ages, mean_annual_increment=per_year if name != STEMS else np.nan
                    )
                parts[plots["measurement"].iloc[0], name] = estimate.assign(
                    total=estimate["mean"] * estimate["area_ha"]
                )
        return pd.concat(parts, names=["measurement", "quantity"]).reset_index([0, 1]).reset_index(drop=True)

    @cached_property
    def followed_stems(self) -> pd.DataFrame | None:
        return follow_stems(self.data, self.amounts) if self.is_remeasured and self.is_per_hectare else None

    @cached_property
    def change(self) -> pd.DataFrame | None:
        if not (self.is_remeasured and self.is_per_hectare):
            return None
        return estimate_changes(self.plots, self.followed_stems, self.quantities, self.settings.confidence_percent)

    @cached_property
    def stands(self) -> pd.DataFrame:
        return tables.stands(self)

    @cached_property
    def plots_to_check(self) -> pd.DataFrame:
        needs_heights = any(amount.elasticity for amount in self.measured.quantities.values())
        return plots_to_check(self.data, self.plots, self.followed_stems, needs_heights)

    @cached_property
    def dbh_classes_cm(self) -> pd.Series:
        """The middle of each live tree's class."""
        dbh_cm = self.data.rows["dbh_cm"].loc[self.amounts.index]
        width_cm = next((width for width in (1, 2, 5) if np.ptp(dbh_cm) <= 16 * width), 10)
        return pd.Series((dbh_class(dbh_cm, width_cm) + 0.5) * width_cm, dbh_cm.index, name="dbh_class_cm")

    @cached_property
    def diameter_distribution(self) -> pd.DataFrame:
        sums = self.amounts.filter([STEMS, VOLUME_M3]).mul(self.weights, axis=0).groupby(self.dbh_classes_cm).sum()
        names = {} if self.is_per_hectare else {STEMS: "trees", VOLUME_M3: "volume_m3"}
        return sums[sums[STEMS] > 0].rename(columns=names).reset_index()

    @cached_property
    def assortments(self) -> Assortments | None:
        if not self.measured.cut:
            return None
        live = self.data.rows.loc[self.amounts.index, ["row", "dbh_cm"]].assign(weight=self.weights)
        return Assortments(self.measured.cut, live, self.is_per_hectare, self.forest.whole.areas_ha.item())

    @cached_property
    def products_of_visits(self) -> pd.DataFrame:
        assert self.assortments
        live = self.data.rows.loc[
            self.amounts.index, ["visit", "expansion_trees_ha" if self.is_per_hectare else "count"]
        ]
        return self.assortments.sums(live.iloc[:, 1].to_numpy(), live["visit"].to_numpy(), len(self.plots))

    @property
    def products_by_plot(self) -> pd.DataFrame:
        labels = in_label_order(self.plots.filter([*label_columns(self.plots), "measurement"]))
        return labels.join(self.products_of_visits.set_index("group")).reset_index(drop=True)

    @cached_property
    def other_models(self) -> pd.DataFrame | None:
        if VOLUME_M3 not in self.quantities:
            return None
        ratios = totals_by_model(self.data, self.measured.quantities[VOLUME_M3], self.weights, self.settings.seed)
        volume = VOLUME_M3 if self.is_per_hectare else "volume_m3"
        columns = {volume: self.sum_of(VOLUME_M3) * ratios, "change_percent": 100 * (ratios - 1)}
        return pd.DataFrame(columns).rename_axis("model").reset_index()

    @cached_property
    def plot_table(self) -> pd.DataFrame:
        plots = self.plots.drop(columns=self.plots.filter(regex=ONLY_INSIDE).columns).join(shares_percent(self.plots))
        return in_label_order(with_carried(with_unserved_marked(plots), self.data, "visit")).reset_index(drop=True)

    @cached_property
    def trees(self) -> pd.DataFrame:
        rows, cut = self.data.rows, self.measured.cut
        times = {}
        if "measurement" in self.plots:
            times["measurement"] = pd.Categorical(self.plots["measurement"])[rows["visit"].to_numpy()]
        kinds = [name for name in ("species", "count") if self.data.has(name)]
        table = rows.filter(["row", *label_columns(rows), *kinds]).assign(**times, **rows.filter(TREE_COLUMNS))
        if cut:
            stem = np.full(len(rows), -1)  # a gap has none
            stem[self.amounts.index] = cut.stem
            table = table.assign(**{name: np.r_[cut.parts[name], 0][stem] for name in PARTS})
        return with_carried(table.sort_values("row", kind="stable", ignore_index=True), self.data)

    @cached_property
    def unmatched_trees(self) -> pd.DataFrame:
        """The live trees that a table of equations has none for, with what each has of its keys."""
        rows = self.data.rows
        is_unmatched = rows["is_live"] & rows.filter(EQUATION_COLUMNS.values()).isna().any(axis=1)
        shown = ["row", *label_columns(rows), "species", "age_months", "dbh_cm", *EQUATION_COLUMNS.values()]
        return rows[is_unmatched].filter(shown).sort_values("row", kind="stable", ignore_index=True)

    @property
    def for_site(self) -> pd.DataFrame:
        """The plots as the site classification takes them, each with its own share of the area."""
        plots = with_unserved_marked(self.plots).assign(stratum=self.plots["own_stratum"])
        if "area_ha" in plots:
            plots["area_ha"] /= self.plots.groupby("stratum")["ground"].transform("nunique")
        measures = [STEMS, BASAL_AREA, "mean_diameter_cm", "mean_height_m", "dominant_height_m", VOLUME_M3]
        shown = [*label_columns(plots), "area_ha", "plot_area_m2", "date", "age_months", *measures]
        return in_label_order(plots.filter(shown))

    @property
    def choosable(self) -> list[str]:
        return list(ERROR_SETTINGS)

    @property
    def main_table(self) -> str:
        return self.MAIN_TABLE if self.is_per_hectare else "trees"

    def subject(self, stem: str) -> dict[str, object]:
        if stem.startswith("height_"):
            return {}
        is_of_logs = stem.startswith("product") or stem == "logs"
        main = self.measured.quantities.get(self.main_quantity)
        model = self.measured.cut.model if is_of_logs and self.measured.cut else main.bound.model if main else None
        subject: dict[str, object] = {"model": model.origin.key} if model else {}
        if model and model.response == "volume":
            subject[BARK] = model.bark
        if model and stem in ("inventory", "stands", "plots", "product_totals"):
            subject["part"] = model.part
        if stem in ("inventory", "sampling_designs"):
            return subject | self.settings.model_dump(include=set(ERROR_SETTINGS))
        has_intervals = stem in ("summary", "estimates", "estimates_by_date", "change", "stands")
        return subject | ({"confidence_percent": self.settings.confidence_percent} if has_intervals else {})

    @property
    def answer(self) -> str:
        return conclusions.answer(self)

    @property
    def headlines(self) -> list[Headline]:
        return conclusions.headlines(self)

    @property
    def notes(self) -> list[str]:
        return conclusions.notes(self)

    @property
    def labels(self) -> dict[str, str]:
        heights = self.measured.heights
        models = {one.origin.key: one.label for model in self.measured.models.all for one in (*model.rivals, model)}
        return (
            models | (heights.comparison.labels if heights else {}) | {name: readable(name) for name in self.quantities}
        )

    @property
    def in_use(self) -> dict[str, str]:
        heights = self.measured.heights
        return {"height_curve": heights.comparison.labels[heights.key]} if heights else {}

    def own_tables(self) -> dict[str, pd.DataFrame]:
        found = {
            "inventory": self.totals,
            "sampling_designs": self.designs,
            "plots": self.plot_table,
            "trees": self.trees,
            "diameter_distribution": self.diameter_distribution,
            "totals_by_model": self.other_models,
            "estimates_by_date": self.by_date,
            "change": self.change,
            "plots_to_check": self.plots_to_check,
            "unmatched_trees": self.unmatched_trees if len(self.unmatched_trees) else None,
        }
        if self.is_per_hectare:
            found = {"stands": self.stands, "summary": self.summary, "estimates": self.estimates, **found}
            found["stand_and_stock"] = tables.stand_and_stock(self)
            found["stand_and_stock_by_stand"] = tables.stand_and_stock(self, by_stand=True)
        if heights := self.measured.heights:
            found["height_curves"] = heights.comparison.leaderboard
            found["height_coefficients"] = heights.coefficients
            found["height_equations"] = heights.as_equations(self.data)
        if assortments := self.assortments:
            found["product_totals"] = assortments.totals
            found["products"] = assortments.by_product
            found["products_by_dbh_class"] = assortments.by_class(self.dbh_classes_cm)
            found["products_by_plot"] = self.products_by_plot
            found["products_by_stand"] = tables.products_by_stand(self, assortments) if self.is_per_hectare else None
            found["logs"] = assortments.logs
        return {stem: table for stem, table in found.items() if table is not None}
