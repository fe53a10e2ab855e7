"""The outcome of increment modeling."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from forest_core.analysis.result import ComparedResult, Headline
from forest_core.analysis.saved import Origin, own_inputs_of
from forest_core.analysis.second_file import input_sources
from forest_core.comparison.outcome import CURRENT
from forest_core.comparison.uncertainty import FittedRange
from forest_core.field.keys import label_columns, with_carried
from forest_core.increment.models.fuzzy_rules import FuzzySystem, rules_table
from forest_core.increment.models.group_learner import MAX_GROUP_ROWS, MIN_GROUP_TREES
from forest_core.increment.models.inputs import MEASURED_COLUMNS, MIN_VISITS, OF_PLOT, AvailableInputs
from forest_core.increment.models.linear import RESPONSE
from forest_core.increment.models.survival import Survival
from forest_core.increment.prepare import Census
from forest_core.increment.projection.projector import Projector
from forest_core.increment.projection.result import Projection
from forest_core.increment.saved import IncrementModel
from forest_core.increment.settings import IncrementSettings
from forest_core.increment.summaries import group_scores, plot_summary, tree_summary
from forest_core.increment.wording import FATES, SWEEPS, input_label
from forest_core.tables.matching import in_spelling_of

USUAL_R2 = (0.1, 0.4)


@dataclass(frozen=True, kw_only=True, eq=False)
class IncrementResult(ComparedResult):
    ANALYSIS_KEY = "increment"
    MAIN_TABLE = "own_projection_by_plot"

    data: Census
    settings: IncrementSettings
    available: AvailableInputs
    curves: pd.DataFrame
    survival: Survival | None
    projectors: dict[str, Projector]  # by model, as they are asked for; other choices of one fit share them
    current: IncrementModel | None
    sweeps: pd.DataFrame | None
    published_scores: pd.DataFrame | None

    @property
    def survivors(self) -> pd.DataFrame:
        return self.comparison.rows

    @property
    def groups(self) -> list[str]:
        """The largest first, and “other” last."""
        sizes = self.survivors.groupby("group").size()
        return sorted(sizes.index, key=lambda group: (group == self.data.groups.rest, -sizes[group]))

    @property
    def headlines(self) -> list[Headline]:
        score = self.comparison.scores.loc[self.model]
        return [
            Headline("Mean growth", f"{self.survivors[RESPONSE].mean():.2f} cm/yr", "In DBH, of the survivors."),
            Headline("Typical error", f"{score['rmse']:.2f} cm/yr", "Held-out RMSE of the model in use."),
            Headline(
                "R²", f"{score['r2']:.2f}", "The share of the differences between held-out trees that it explains."
            ),
            Headline("Increments used", f"{len(self.survivors):,}", "One for each surviving tree and period."),
        ]

    @property
    def notes(self) -> list[str]:
        notes, r2 = super().notes, self.comparison.scores.loc[self.comparison.recommended, "r2"]
        if r2 < USUAL_R2[0]:
            notes.append("Size, competition and species explain little here: projections are close to mean growth.")
        elif r2 < USUAL_R2[1]:
            notes.append(
                "An R² of about 0.2 is normal for the growth of single trees, and the paper has 0.10 to 0.39. "
                "A stand's mean growth is known far better than one tree's."
            )
        for names, why in [
            (self.available.constant, "because they do not vary"),
            (self.available.too_few_plots, f"because they need {MIN_VISITS} plots or periods"),
        ]:
            if names:
                notes.append(f"Inputs left out {why}: {', '.join(map(input_label, names))}.")
        learner = next((fit for fit in self.comparison.fitted.values() if fit.by_group), None)
        if learner and (small := [group for group in self.groups if group not in learner.by_group]):
            notes.append(
                f"Groups of under {MIN_GROUP_TREES} trees use the linear model in place of a network or ANFIS: "
                f"{'; '.join(small)}."
            )
        if learner and self.survivors["group"].value_counts().max() > MAX_GROUP_ROWS:
            notes.append(f"To stay quick, the network and ANFIS learn from {MAX_GROUP_ROWS:,} random trees of a group.")
        return notes

    @property
    def papers_pair(self) -> tuple[str, str]:
        return "network", "anfis"

    @property
    def in_use(self) -> dict[str, str]:
        return super().in_use | {"species_groups": ", ".join(self.data.groups.group_of) or "none"}

    @property
    def main_table(self) -> str:
        return super().main_table if self.applied or self.projector else "increments"

    def subject(self, stem: str) -> dict[str, object]:
        if not stem.startswith("own_"):
            return {}
        return {"model": self.model} | self.settings.model_dump(include={"projection_years", "target_dbh_cm"})

    @cached_property
    def saved_model(self) -> IncrementModel:
        if self.current and self.model == CURRENT:
            return self.current
        own_inputs = own_inputs_of(self.data)
        return IncrementModel(
            origin=Origin.of(self.data, self.comparison, self.model),
            known=FittedRange.of(self.survivors, [*MEASURED_COLUMNS, "species", *own_inputs]),
            own_inputs=own_inputs,
            growth=self.comparison.fitted[self.model],
            survival=self.survival,
            groups=self.data.groups,
            species=pd.Index(self.data.rows["species"].drop_duplicates().sort_values()),
            usual_inputs=self.survivors[list(own_inputs)].median(numeric_only=True).to_dict(),
            min_dbh_cm=self.settings.min_dbh_cm,
        )

    @property
    def projector(self) -> Projector | None:
        """None where no tree is left standing."""
        if len(self.data.standing) and self.model not in self.projectors:
            model = self.saved_model
            standing = self.data.standing
            sources = input_sources(self.data, model.own_inputs) if model.own_inputs else {}
            own = {name: standing[source] for name, source in sources.items()}
            standing = standing.assign(species=in_spelling_of(model.species, standing["species"]), **own)
            self.projectors[self.model] = Projector(self.data, standing, model)
        return self.projectors.get(self.model)

    @cached_property
    def projection(self) -> Projection | None:
        """Of the file's own plots, from their last measurement."""
        return self.projector.project(self.settings) if self.projector else None

    @property
    def reconciliation(self) -> pd.DataFrame:
        return self.data.reconciliation.replace({"fate": FATES})

    @cached_property
    def increments(self) -> pd.DataFrame:
        labels = [*label_columns(self.survivors), "species", "group"]
        shown = ["row", "row_end", *labels, "dbh_cm", "dbh_end_cm", "interval_years"]
        table = self.survivors.filter([*shown, RESPONSE, "bal_m2_ha", *OF_PLOT.values(), "expansion_trees_ha"])
        return with_carried(
            table.astype({"row_end": int}).sort_values("row", kind="stable", ignore_index=True), self.data
        )

    @cached_property
    def species_groups(self) -> pd.DataFrame:
        table = self.survivors.groupby(["group", "species"])[RESPONSE].agg(trees="size", mean_growth_cm_year="mean")
        return table.sort_values("trees", ascending=False, kind="stable").reset_index()

    @cached_property
    def tree_summary(self) -> pd.DataFrame:
        return tree_summary(self.survivors)

    @cached_property
    def plot_summary(self) -> pd.DataFrame:
        return plot_summary(self.data.starts)

    @cached_property
    def group_scores(self) -> pd.DataFrame:
        return group_scores(self.comparison)

    @property
    def fuzzy_systems(self) -> dict[str, FuzzySystem]:
        """By group. As published, the system of data set A stands for its four."""
        fit = self.comparison.fitted.get("anfis")
        own = fit.by_group if fit else {}
        return {group: FuzzySystem(own[group].learners[0]) for group in self.groups if group in own}

    @cached_property
    def rules(self) -> pd.DataFrame | None:
        fit = self.comparison.fitted.get("anfis")
        return rules_table(fit, self.survivors) if fit else None

    def own_tables(self) -> dict[str, pd.DataFrame]:
        projected = self.projection.own_tables() if self.projection else {}
        tables = {
            **self.comparison.tables,
            "reconciliation": self.reconciliation,
            "increments": self.increments,
            "group_scores": self.group_scores,
            "published_scores": self.published_scores,
            "species_groups": self.species_groups,
            "tree_summary": self.tree_summary,
            "plot_summary": self.plot_summary,
            "response_curves": self.curves,
            "anfis_rules": self.rules,
            "sweeps": None if self.sweeps is None else self.sweeps.replace({"sweep": SWEEPS}),
            "survival_coefficients": self.survival.coefficients if self.survival else None,
            "survival_by_size": self.survival.by_size if self.survival else None,
            **{f"own_{stem}": table for stem, table in projected.items()},
        }
        return {stem: table for stem, table in tables.items() if table is not None}
