"""The outcome of a breeding selection."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any, Self

import pandas as pd

from forest_core.analysis.result import Headline, Result
from forest_core.breeding import conclusions
from forest_core.breeding.genetics.selection import SCHEMES, Selection
from forest_core.breeding.genetics.trait_analysis import MIN_SHARED_FAMILIES, TraitAnalysis
from forest_core.breeding.settings import BreedingSettings
from forest_core.breeding.traits import Trait
from forest_core.breeding.volume.models import LABELS, shape_budget
from forest_core.comparison.outcome import Comparison
from forest_core.errors import InputError
from forest_core.field.keys import label_columns, with_carried

OF_THE_SELECTION = ("selected_trees", "breeding_values", "gain_by_share", "gain_by_cap", "reml_and_anova")


@dataclass(frozen=True, kw_only=True, eq=False)
class BreedingResult(Result):
    ANALYSIS_KEY = "breeding"
    MAIN_TABLE = "selected_trees"

    settings: BreedingSettings
    analyses: dict[str, TraitAnalysis]  # by trait key; the first is selected for by default
    failures: dict[str, str]

    def __post_init__(self) -> None:
        if key := self.settings.selection_trait:
            self._analysis_named(key)

    def _analysis_named(self, name: str) -> TraitAnalysis:
        """By a trait's key, or by its header for the latest measurement."""
        alike = [
            analysis for analysis in self.analyses.values() if analysis.genetics.trait.name.lower() == name.lower()
        ]
        if analysis := self.analyses.get(name) or next(iter(alike), None):
            return analysis
        why = self.failures.get(name, f"There is no trait “{name}”.")
        raise InputError(f"{why} Set `selection_trait` to one of: {', '.join(self.analyses)}.")

    @property
    def analysis(self) -> TraitAnalysis:
        """Of the trait that is selected for."""
        return self._analysis_named(self.settings.selection_trait or next(iter(self.analyses)))

    @property
    def trait(self) -> Trait:
        return self.analysis.genetics.trait

    @property
    def trait_labels(self) -> dict[str, str]:
        return {key: analysis.genetics.trait.label for key, analysis in self.analyses.items()}

    def choose(self, **choices: Any) -> Self:
        """`lower_is_better` was said of one trait, so it does not pass to another."""
        chosen = super().choose(**choices)
        if chosen.trait.column == self.trait.column or "lower_is_better" in choices:
            return chosen
        return chosen.choose(lower_is_better=False)

    @property
    def in_use(self) -> dict[str, str]:
        volume = self.volume_analysis.volume if self.volume_analysis else None
        return {
            "selection_trait": next(iter(self.trait_labels.values())),
            "relationship": f"{self.analysis.genetics.relationship:g}",
            "trees_to_keep": f"{self.selection.trees_wanted:,}",
            "network_shapes": f"{shape_budget(self.settings)}",
        } | ({"model": self.labels[volume.model]} if volume and not self.settings.model else {})

    def subject(self, stem: str) -> dict[str, object]:
        if self.volume_analysis and self.comparison and stem in self.comparison.tables:
            return self.volume_analysis.genetics.trait.marks
        if stem not in OF_THE_SELECTION:
            return {}
        volume = self.analysis.volume
        is_filled_in = volume and self.analysis.genetics.trees["volume_predicted"].any()
        marks = self.trait.marks | {"lower_is_better": self.settings.lower_is_better}
        return marks | ({"model": volume.model} if volume and is_filled_in else {})

    @cached_property
    def selections(self) -> dict[str, Selection]:
        """`lower_is_better` speaks of the trait that is selected for, at any age."""
        reversed_column = self.trait.column if self.settings.lower_is_better else None
        return {
            key: Selection(
                analysis.genetics, self.settings, -1 if analysis.genetics.trait.column == reversed_column else 1
            )
            for key, analysis in self.analyses.items()
        }

    @property
    def selection(self) -> Selection:
        return self.selections[self.trait.key]

    @property
    def volume_analysis(self) -> TraitAnalysis | None:
        """The one with a contest of volume models: that of the trait selected for, or else of the latest age."""
        return next((analysis for analysis in (self.analysis, *self.analyses.values()) if analysis.volume), None)

    @property
    def comparison(self) -> Comparison | None:
        analysis = self.volume_analysis
        return analysis.volume.comparison if analysis and analysis.volume else None

    @property
    def answer(self) -> str:
        return conclusions.answer(self.selection)

    @property
    def headlines(self) -> list[Headline]:
        return conclusions.headlines(self.selection)

    @property
    def notes(self) -> list[str]:
        caveats = (
            *conclusions.site_caveats(self.analysis.genetics, self.data),
            *conclusions.caveats(self.analysis, self.selection),
        )
        return [*caveats, *self.failures.values()]

    @property
    def seconds(self) -> dict[str, float]:
        contests = [analysis.volume.comparison.seconds for analysis in self.analyses.values() if analysis.volume]
        reml = sum(analysis.genetics.seconds for analysis in self.analyses.values())
        return pd.DataFrame(contests).sum().to_dict() | {"reml": reml}

    @property
    def labels(self) -> dict[str, str]:
        traits = (analysis.genetics.trait for analysis in self.analyses.values())
        return LABELS | SCHEMES | conclusions.PARAMETERS | {trait.name: trait.measure for trait in traits}

    def families(self, key: str) -> pd.DataFrame:
        families = self.selections[key].families
        return families.assign(
            survival_percent=self.analyses[key].survival_percent.reindex(families.index)
        ).reset_index()

    @property
    def has_rankings_to_compare(self) -> bool:
        return len(self.analyses) > 1 or self.analysis.site_pairs is not None

    @property
    def pairs_of_sites(self) -> list[tuple[str, str]]:
        pairs = self.analysis.site_pairs
        if pairs is None or not self.selection.can_rank:
            return []
        return list(zip(pairs["site"], pairs["other_site"], strict=True))

    @property
    def other_traits(self) -> list[str]:
        """Those whose ranking can be set against that of the trait selected for."""
        shared = self.family_values.dropna(subset=self.trait.key).count().drop(self.trait.key)
        return list(shared.index[shared >= MIN_SHARED_FAMILIES])

    @property
    def sites_verdict(self) -> str:
        return conclusions.sites_verdict(self.analysis.genetics)

    @cached_property
    def family_values(self) -> pd.DataFrame:
        """Families down and traits across."""
        return pd.DataFrame({key: selection.families["genetic_value"] for key, selection in self.selections.items()})

    @cached_property
    def trait_correlations(self) -> pd.DataFrame:
        values, label = self.family_values, self.trait_labels
        pearson, spearman = (values.corr(method, MIN_SHARED_FAMILIES) for method in ("pearson", "spearman"))
        shared = values.notna().astype(int)
        rows = [
            (label[one], label[other], shared[one] @ shared[other], pearson.loc[one, other], spearman.loc[one, other])
            for one, other in combinations(values, 2)
        ]
        return pd.DataFrame(rows, columns=["first_trait", "second_trait", "families", "pearson", "spearman"])

    @property
    def breeding_values(self) -> pd.DataFrame:
        genetics = self.analysis.genetics
        trees = genetics.trees.filter(
            ["row", *label_columns(genetics.trees, "tree"), "volume_predicted", "extrapolated"]
        )
        values = genetics.breeding_values.where(pd.Series(genetics.reml.variances.family > 0, trees.index))
        trees = trees.assign(own_value=genetics.trees[self.trait.column], breeding_value=values)
        return with_carried(trees.sort_values("row", ignore_index=True), self.data)

    @property
    def selected_trees(self) -> pd.DataFrame:
        return with_carried(self.selection.trees, self.data)

    def own_tables(self) -> dict[str, pd.DataFrame]:
        share, selection, comparison = self.settings.selected_share, self.selection, self.comparison
        volume = self.volume_analysis.volume if self.volume_analysis else None
        tables = {
            "families": self._stacked(lambda analysis: self.families(analysis.genetics.trait.key)),
            "selected_trees": self.selected_trees,
            "gains": self._stacked(lambda analysis: self.selections[analysis.genetics.trait.key].gains.reset_index()),
            "genetic_parameters": self._stacked(lambda analysis: analysis.genetics.parameters),
            "anova": self._stacked(lambda analysis: analysis.genetics.anova.labelled_table),
            "gain_by_share": selection.gain_by_share,
            "gain_by_cap": selection.gain_by_cap,
            "breeding_values": self.breeding_values,
            "controls": self._stacked(lambda analysis: analysis.controls if len(analysis.control_trees) else None),
            "family_sites": self._stacked(lambda analysis: analysis.family_sites),
            "site_pairs": self._stacked(lambda analysis: analysis.site_pairs),
            "trait_correlations": self.trait_correlations if len(self.analyses) > 1 else None,
            **(comparison.tables if comparison else {}),
            "regressions": self._stacked(lambda analysis: analysis.volume and analysis.volume.regressions),
            "published_scores": self._stacked(lambda analysis: analysis.volume and analysis.volume.published_scores),
            "equation_table": volume.equation_table if volume else None,
            "side_by_side": self._stacked(
                lambda analysis: analysis.fewer_heights and analysis.fewer_heights.side_by_side(share)
            ),
            "agreement": self._stacked(
                lambda analysis: analysis.fewer_heights and pd.DataFrame([analysis.fewer_heights.agreement(share)])
            ),
            "families_side_by_side": self._stacked(
                lambda analysis: analysis.fewer_heights and analysis.fewer_heights.families(share)
            ),
            "heights_needed": self._stacked(
                lambda analysis: analysis.fewer_heights and analysis.fewer_heights.heights_needed(share)
            ),
        }
        return {stem: table for stem, table in tables.items() if table is not None}

    def _stacked(self, table_of: Callable[[TraitAnalysis], pd.DataFrame | None]) -> pd.DataFrame | None:
        """The traits' tables below one another, that of the trait selected for first."""
        analyses = {self.trait.key: self.analysis} | self.analyses
        found = {analysis.genetics.trait: table_of(analysis) for analysis in analyses.values()}
        tables = [trait.heading(table) for trait, table in found.items() if table is not None]
        return pd.concat(tables, ignore_index=True) if tables else None
