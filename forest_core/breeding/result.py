"""The outcome of a breeding selection."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import pandas as pd

from forest_core.analysis.result import Headline, Result
from forest_core.breeding import wording
from forest_core.breeding.contenders import LABELS
from forest_core.breeding.field_book import TREE_LABELS
from forest_core.breeding.selection import SCHEMES, Selection
from forest_core.breeding.settings import BreedingSettings
from forest_core.breeding.study import MIN_SHARED_FAMILIES, Study
from forest_core.breeding.traits import Trait
from forest_core.comparison.outcome import Comparison
from forest_core.errors import InputError


@dataclass(frozen=True, kw_only=True, eq=False)
class BreedingResult(Result):
    settings: BreedingSettings
    studies: dict[str, Study]  # by trait key; the first is selected for by default
    failures: dict[str, str]

    def __post_init__(self) -> None:
        if key := self.settings.selection_trait:
            self._study_named(key)

    def _study_named(self, name: str) -> Study:
        """By a trait's key, or by its header for the latest measurement."""
        alike = [study for study in self.studies.values() if study.genetics.trait.name.lower() == name.lower()]
        if study := self.studies.get(name) or next(iter(alike), None):
            return study
        why = self.failures.get(name, f"There is no trait “{name}”.")
        raise InputError(f"{why} Set `selection_trait` to one of: {', '.join(self.studies)}.")

    @property
    def study(self) -> Study:
        """Of the trait that is selected for."""
        return self._study_named(self.settings.selection_trait or next(iter(self.studies)))

    @property
    def trait(self) -> Trait:
        return self.study.genetics.trait

    @property
    def trait_labels(self) -> dict[str, str]:
        return {key: study.genetics.trait.label for key, study in self.studies.items()}

    @cached_property
    def selections(self) -> dict[str, Selection]:
        """`lower_is_better` speaks of the trait that is selected for, at any age."""
        reversed_column = self.trait.column if self.settings.lower_is_better else None
        return {
            key: Selection(study.genetics, self.settings, -1 if study.genetics.trait.column == reversed_column else 1)
            for key, study in self.studies.items()
        }

    @property
    def selection(self) -> Selection:
        return self.selections[self.trait.key]

    @property
    def volume_study(self) -> Study | None:
        """The one with a contest of volume models: that of the trait selected for, or else of the latest age."""
        return next((study for study in (self.study, *self.studies.values()) if study.volume), None)

    @property
    def comparison(self) -> Comparison | None:
        study = self.volume_study
        return study.volume.comparison if study and study.volume else None

    @property
    def answer(self) -> str:
        return wording.answer(self.selection)

    @property
    def headlines(self) -> list[Headline]:
        return wording.headlines(self.selection)

    @property
    def notes(self) -> list[str]:
        caveats = (*wording.site_caveats(self.study.genetics, self.data), *wording.caveats(self.study, self.selection))
        return [*caveats, *self.failures.values()]

    @property
    def seconds(self) -> dict[str, float]:
        contests = [study.volume.comparison.seconds for study in self.studies.values() if study.volume]
        reml = sum(study.genetics.seconds for study in self.studies.values())
        return pd.DataFrame(contests).sum().to_dict() | {"reml": reml}

    @property
    def labels(self) -> dict[str, str]:
        traits = (study.genetics.trait for study in self.studies.values())
        return LABELS | SCHEMES | wording.PARAMETERS | {trait.name: trait.measure for trait in traits}

    def families(self, key: str) -> pd.DataFrame:
        families = self.selections[key].families
        return families.assign(
            survival_percent=self.studies[key].survival_percent.reindex(families.index)
        ).reset_index()

    @property
    def has_rankings_to_compare(self) -> bool:
        return len(self.studies) > 1 or self.study.site_pairs is not None

    @property
    def pairs_of_sites(self) -> list[tuple[str, str]]:
        pairs = self.study.site_pairs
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
        return wording.sites_verdict(self.study.genetics)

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
        genetics = self.study.genetics
        trees = genetics.trees.filter(["row", *TREE_LABELS, "volume_predicted", "extrapolated"])
        values = genetics.breeding_values.where(pd.Series(genetics.reml.variances.family > 0, trees.index))
        trees = trees.assign(own_value=genetics.trees[self.trait.column], breeding_value=values)
        return trees.sort_values("row", ignore_index=True)

    def own_tables(self) -> dict[str, pd.DataFrame]:
        share, selection, comparison = self.settings.selected_share, self.selection, self.comparison
        tables = {
            "families": self._stacked(lambda study: self.families(study.genetics.trait.key)),
            "selected_trees": selection.trees,
            "gains": self._stacked(lambda study: self.selections[study.genetics.trait.key].gains.reset_index()),
            "genetic_parameters": self._stacked(lambda study: study.genetics.parameters),
            "anova": self._stacked(lambda study: study.genetics.anova.table.reset_index()),
            "gain_by_share": selection.gain_by_share,
            "gain_by_cap": selection.gain_by_cap,
            "breeding_values": self.breeding_values,
            "controls": self._stacked(lambda study: study.controls if len(study.control_trees) else None),
            "family_sites": self._stacked(lambda study: study.family_sites),
            "site_pairs": self._stacked(lambda study: study.site_pairs),
            "trait_correlations": self.trait_correlations if len(self.studies) > 1 else None,
            **(comparison.tables if comparison else {}),
            "regressions": self._stacked(lambda study: study.volume and study.volume.regressions),
            "published_scores": self._stacked(lambda study: study.volume and study.volume.published_scores),
            "side_by_side": self._stacked(lambda study: study.shortcut and study.shortcut.side_by_side(share)),
            "agreement": self._stacked(
                lambda study: study.shortcut and pd.DataFrame([study.shortcut.agreement(share)])
            ),
            "families_side_by_side": self._stacked(lambda study: study.shortcut and study.shortcut.families(share)),
            "heights_needed": self._stacked(lambda study: study.shortcut and study.shortcut.heights_needed(share)),
        }
        return {stem: table for stem, table in tables.items() if table is not None}

    def _stacked(self, table_of: Callable[[Study], pd.DataFrame | None]) -> pd.DataFrame | None:
        """The traits' tables below one another, that of the trait selected for first."""
        studies = {self.trait.key: self.study} | self.studies
        found = {study.genetics.trait: table_of(study) for study in studies.values()}
        tables = [trait.heading(table) for trait, table in found.items() if table is not None]
        return pd.concat(tables, ignore_index=True) if tables else None
