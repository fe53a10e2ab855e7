"""The outcome of a site classification."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from forest_core.analysis.result import Headline, Result
from forest_core.analysis.saved import Origin, own_inputs_of
from forest_core.comparison.uncertainty import FittedRange
from forest_core.errors import InputError
from forest_core.field.height_age import AGE, HEIGHT
from forest_core.site import classes
from forest_core.site.curves import tables as curve_tables
from forest_core.site.curves import typed as typed_curve
from forest_core.site.curves.comparison import LABELS, PAPERS_CURVE
from forest_core.site.curves.models import SiteCurve
from forest_core.site.curves.recommendation import CurveComparison
from forest_core.site.prepare import MIN_AGE_RATIO
from forest_core.site.saved import SiteModel
from forest_core.site.settings import SiteSettings
from forest_core.site.som.agreement import Crosstab, variance_explained
from forest_core.site.som.classification import SomClasses
from forest_core.tables.roles import LABELS as LABEL_COLUMNS

AGE_BOUND = 0.25  # classes that explain this much of the variance in age are partly age classes


@dataclass(frozen=True, kw_only=True, eq=False)
class SiteResult(Result):
    ANALYSIS_KEY = "site"
    MAIN_TABLE = "classes"

    settings: SiteSettings
    level: str  # "plot" or "stand"
    units: pd.DataFrame
    curves: dict[str, SiteCurve]
    comparison: CurveComparison | None  # none for a typed curve with no remeasured plots to judge it on
    mapped: SomClasses | None
    map_notes: list[str]

    def __post_init__(self) -> None:
        if self.comparison:
            self.comparison.chosen(self.settings.model)
        elif self.model not in self.curves:
            raise InputError("With your own curve and no remeasured plots, no other is fitted. Leave `model` empty.")

    @property
    def model(self) -> str:
        """The key of the curve in use."""
        return self.settings.model or self._automatic_model

    @property
    def _automatic_model(self) -> str:
        if typed_curve.KEY in self.curves or not self.comparison:
            return typed_curve.KEY
        return PAPERS_CURVE if self.settings.published and PAPERS_CURVE in self.curves else self.comparison.recommended

    @property
    def in_use(self) -> dict[str, str]:
        return {
            "model": self.labels[self._automatic_model],
            "class_limits_m": "; ".join(f"{limit:.1f}" for limit in self.edges[1:-1]),
            "index_age_months": f"{self.settings.index_age:g}",
            "classify": self.level,
        }

    def subject(self, stem: str) -> dict[str, object]:
        of_no_curve = ("fit_levels", "unit_fits", *(self.mapped.tables if self.mapped else ()))
        return {} if stem in of_no_curve else {"model": self.model}

    @property
    def curve(self) -> SiteCurve:
        return self.curves[self.model]

    @cached_property
    def edges(self) -> np.ndarray:
        return classes.class_edges(self.curve.site_index_m(self.units, self.settings.index_age), self.settings)

    @cached_property
    def classes(self) -> pd.DataFrame:
        age = self.settings.index_age
        units = classes.with_guide_classes(self.units, self.curve, self.edges, age)
        return classes.with_votes(units, self.mapped.votes if self.mapped else None, age)

    @cached_property
    def saved_model(self) -> SiteModel:
        ensemble = self.mapped.ensemble if self.mapped else None
        categories = ensemble.features.categories if ensemble else ()
        known = FittedRange.of(pd.concat([self.site_indices, self.classes]), [AGE, "site_index_m", *categories])
        origin = Origin(self.model, LABELS[self.model], self.data.is_simulated, self.data.digest)
        return SiteModel(
            origin=Origin.of(self.data, self.comparison, self.model) if self.comparison else origin,
            known=replace(known, labels={name: labels.dropna() for name, labels in known.labels.items()}),
            own_inputs=own_inputs_of(self.data),
            curve=self.curve,
            index_age_months=self.settings.index_age,
            edges=self.edges,
            level="plot" if self.level == "plot" else "stand",
            ensemble=ensemble,
            earlier=self.classes,
        )

    @cached_property
    def site_indices(self) -> pd.DataFrame:
        """Of every measurement, not only the last."""
        rows = self.data.rows.filter(["row", *LABEL_COLUMNS, AGE, HEIGHT]).sort_values(
            "row", kind="stable", ignore_index=True
        )
        return classes.with_guide_classes(rows, self.curve, self.edges, self.settings.index_age)

    def summary(self, by_age: bool = False) -> pd.DataFrame:
        return classes.class_summary(self.classes, self.level, by_age)

    @property
    def class_limits(self) -> pd.DataFrame:
        """The end classes are open."""
        limits = list(self.edges[-2:0:-1])
        table = {"class": range(1, len(self.edges)), "from_m": [*limits, np.nan], "below_m": [np.nan, *limits]}
        return pd.DataFrame(table).assign(index_age_months=self.settings.index_age, model=self.model)

    @cached_property
    def leaderboard(self) -> pd.DataFrame:
        assert self.comparison
        return curve_tables.leaderboard(self.comparison)

    @property
    def coefficients(self) -> pd.DataFrame:
        return curve_tables.coefficients(self.curves)

    @property
    def unit_fits(self) -> pd.DataFrame | None:
        """The level at which the paper's curve was fitted for each unit, and that fit."""
        curve = self.curves.get(PAPERS_CURVE)
        return self.classes.filter(LABEL_COLUMNS).join(curve.unit_fits) if curve else None

    @cached_property
    def contingency(self) -> Crosstab:
        both = self.classes[["guide_curve_class", "som_class"]].dropna().to_numpy(int)
        return Crosstab.of(both[:, 0], both[:, 1], self.settings.classes)

    @property
    def reclassified(self) -> pd.DataFrame:
        return self.classes[self.classes["som_class"].ne(self.classes["guide_curve_class"]).fillna(False)]

    @property
    def class_changes(self) -> pd.DataFrame:
        groups = self.reclassified.groupby(["guide_curve_class", "som_class"])
        table = groups.size().to_frame(f"{self.level}s")
        return (table.join(groups["area_ha"].sum()) if "area_ha" in self.classes else table).reset_index()

    @cached_property
    def explained(self) -> pd.DataFrame:
        """How much of the variance in age, and in site index, each method's classes explain."""
        table = self.classes
        methods = {"guide_curve": table["guide_curve_class"]}
        if self.mapped:
            methods["som"] = table["som_class"]
        if self.mapped and not self.settings.published:
            methods["som_as_published"] = self.mapped.papers_classes.loc[table.index]
        shares = {
            method: [100 * variance_explained(table[name], numbers) for name in (AGE, "site_index_m")]
            for method, numbers in methods.items()
        }
        return pd.DataFrame(shares, ["age_percent", "site_index_percent"]).T.rename_axis("method").reset_index()

    @property
    def answer(self) -> str:
        curve = "your curve" if self.model == typed_curve.KEY else f"the curve “{LABELS[self.model]}”"
        best = (
            f"By {curve}, {classes.best_class_words(self.classes, self.level)} are in the best class, with a site "
            f"index of {self.edges[-2]:.1f} m or more at {self.settings.index_age:g} months."
        )
        if "current" in self.attached and self.comparison:
            best = f"{self.comparison.verdict} {best}"
        if not self.mapped:
            return best
        moved = self.reclassified
        area = f" ({moved['area_ha'].sum():,.0f} ha)" if "area_ha" in moved else ""
        change = moved["som_class"] - moved["guide_curve_class"]
        if moved.empty:
            return f"{best} The self-organising map of all variables gives each {self.level} the same class."
        return (
            f"{best} The self-organising map of all variables puts {len(moved):,}{area} in another class: "
            f"{(change < 0).sum():,} in a better one and {(change > 0).sum():,} in a poorer one."
        )

    @property
    def headlines(self) -> list[Headline]:
        figures = [
            Headline(f"{self.level.capitalize()}s classified", f"{len(self.units):,}", "At their last measurement."),
            classes.mean_site_index(self.classes, self.settings.index_age),
        ]
        if self.mapped:
            age, site = self.explained.set_index("method").loc["som"]
            kappa = f"Guide curve and map give the same class. Kappa, 0 by chance, is {self.contingency.kappa:.2f}."
            of_age = "" if np.isnan(age) else f" They explain {age:.0f}% of that in age, where less is better."
            return [
                *figures,
                Headline("Methods agree", f"{self.contingency.agreement:.1%}", kappa),
                Headline("Site index explained", f"{site:.0f}%", f"Of its variance, by the map's classes.{of_age}"),
            ]
        if self.comparison:
            score = self.leaderboard.set_index("model").loc[self.model]
            figures.append(Headline("Height error", f"{score['rmse']:.2f} m", "RMSE of the curve on held-out plots."))
            if "keeps_class_percent" in score:
                kept = f"{score['keeps_class_percent']:.0f}%"
                figures.append(Headline("Keep their class", kept, "Between measurements, in classes of equal width."))
        return figures

    @property
    def notes(self) -> list[str]:
        notes = [*(curve_tables.notes(self.comparison, self.model) if self.comparison else []), *self.map_notes]
        if typed_curve.KEY in self.curves and self.model != typed_curve.KEY:
            notes.insert(0, f"The classes come from “{self.labels[self.model]}”, which you chose, not from your curve.")
        if self.mapped:
            notes += classes.unplaced_notes(self.classes, self.level)
        if empty := sorted(set(range(1, self.settings.classes + 1)) - set(self.classes["guide_curve_class"])):
            notes.append(
                f"No {self.level} has a site index in class {' or '.join(map(str, empty))}. "
                "Check the class limits, or use fewer classes."
            )
        ages = self.classes[AGE]
        by_chance = (self.settings.classes - 1) / (len(ages) - 1)
        bound = 100 * (AGE_BOUND + 2 * by_chance) if ages.max() > MIN_AGE_RATIO * ages.min() else np.inf
        for method, age, site in self.explained.itertuples(index=False):
            if method in classes.METHODS and age > bound:
                remedy = " Recommended adjusts for age." if method == "som" and self.settings.published else ""
                notes.append(
                    f"{classes.METHODS[method]} classes explain {age:.0f}% of the variance in age and "
                    f"{site:.0f}% of that in site index, so they partly sort by age.{remedy}"
                )
        return notes

    @property
    def seconds(self) -> dict[str, float]:
        of_maps = {"som": sum(one.seconds for one in self.mapped.ensemble.maps)} if self.mapped else {}
        return (self.comparison.seconds if self.comparison else {}) | of_maps

    @property
    def labels(self) -> dict[str, str]:
        return LABELS | classes.METHODS | {"som_as_published": "Map, as published", "lda": "Discriminant analysis"}

    def own_tables(self) -> dict[str, pd.DataFrame]:
        tables = {
            "classes": self.classes,
            "class_limits": self.class_limits,
            "class_summary": self.summary(),
            "class_by_age": self.summary(by_age=True),
            "variance_explained": self.explained,
            "site_indices": self.site_indices,
            "coefficients": self.coefficients,
        }
        if self.comparison:
            tables["leaderboard"] = self.leaderboard
            tables["predictions"] = curve_tables.predictions(self.comparison)
            tables["wilcoxon"] = self.comparison.wilcoxon
        if (fits := self.unit_fits) is not None:
            tables |= {"fit_levels": curve_tables.fit_levels(fits, self.level), "unit_fits": fits}
        if self.mapped:
            tables |= {
                "agreement": self.mapped.agreement(self.contingency),
                "contingency": self.contingency.table("guide_curve_class", "som_class"),
                "class_changes": self.class_changes,
                "reclassified": self.reclassified,
            } | self.mapped.tables
        return {stem: table.reset_index(drop=True) for stem, table in tables.items()}
