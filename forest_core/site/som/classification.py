"""The map half of a classification: whether it can run, and what it found."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from forest_core.field.height_age import AGE, HEIGHT, last_of_each_plot
from forest_core.findings import name_rows
from forest_core.models.som.lattice import Lattice
from forest_core.site.curves.typed import typed_curve
from forest_core.site.prepare import is_remeasured
from forest_core.site.settings import SiteSettings
from forest_core.site.som.agreement import Crosstab, leave_one_out_lda
from forest_core.site.som.ensemble import MAX_TRAINING_UNITS, Ensemble, train_ensemble
from forest_core.site.som.features import Features, age_slopes, is_known, slopes_from_curve, usable_columns
from forest_core.threads import Progress

MIN_UNITS = 10


@dataclass(frozen=True, eq=False)
class SomClasses:
    ensemble: Ensemble
    inputs: pd.DataFrame  # standardised, of the units that have them all
    votes: pd.DataFrame  # `som_class`, `som_confidence` and `neuron` of every unit
    papers_classes: pd.Series  # from one map on unadjusted variables, to show what adjusting gains
    discriminant: Crosstab

    @property
    def lattice(self) -> Lattice:
        return self.ensemble.drawn.trained.lattice

    @cached_property
    def profiles(self) -> pd.DataFrame:
        """The mean standardised inputs of each class."""
        return self.inputs.groupby(self.votes["som_class"]).mean()

    @cached_property
    def neurons(self) -> pd.DataFrame:
        """Of the map that is drawn, with its weights in the variables' own units."""
        drawn, data = self.ensemble.drawn, self.inputs.to_numpy()
        trained = drawn.trained
        described = {
            "neuron": range(1, self.lattice.neurons + 1),
            "som_class": drawn.neuron_classes.astype(int),
            "hits": trained.hits(data),
            "neighbour_distance": trained.u_matrix(),
            "quantisation_error": trained.neuron_errors(data),
        }
        return pd.DataFrame(described).join(self.ensemble.features.in_own_units(trained.weights))

    @cached_property
    def tables(self) -> dict[str, pd.DataFrame]:
        trained = self.ensemble.drawn.trained
        errors = pd.DataFrame(
            {"training_error": trained.training_errors, "validation_error": trained.validation_errors}
        )
        errors.insert(0, "epoch", errors.index + 1)
        return {
            "lda_confusion": self.discriminant.table("som_class", "lda_class"),
            "class_profiles": self.profiles.reset_index(),
            "neurons": self.neurons,
            "learning_curve": errors.assign(chosen=errors["epoch"] == trained.best_epoch),
        }

    def agreement(self, contingency: Crosstab) -> pd.DataFrame:
        """Of the map's classes with those of the guide curve, and with those of the discriminant analysis."""
        others = {"guide_curve": contingency, "lda": self.discriminant}
        rows = [(method, 100 * table.agreement, table.kappa) for method, table in others.items()]
        return pd.DataFrame(rows, columns=["method", "agreement_percent", "kappa"])


def map_units(
    rows: pd.DataFrame, units: pd.DataFrame, level: str, settings: SiteSettings, progress: Progress
) -> tuple[SomClasses | None, list[str]]:
    """What the maps found, unless there is too little to map, and the notes that go with either."""
    columns, notes = usable_columns(units)
    if len(columns) < 2 or HEIGHT not in columns:
        lack = "besides dominant height it needs volume, basal area, mean height, diameter, stems or another input"
        return None, [*notes, f"No map was trained: {lack}."]
    complete = units[is_known(units, columns).all(axis=1)]
    if len(complete) < (needed := max(MIN_UNITS, 3 * settings.classes)):
        lack = f"it needs {needed} {level}s with every input, and there are {len(complete)}"
        return None, [*notes, f"No map was trained: {lack}."]
    if len(complete) > MAX_TRAINING_UNITS:
        notes.append(f"Each map learns from a random {MAX_TRAINING_UNITS:,} {level}s, and then places them all.")

    ensemble = papers = train_ensemble(complete, Features.of(complete, columns, {}, settings.index_age), settings, True)
    if not settings.published:
        typed = None if is_remeasured(rows) else typed_curve(rows, settings)
        if typed:
            slopes = slopes_from_curve(rows, columns, typed, settings.index_age)
        else:
            slopes = age_slopes(rows, columns, min(complete[AGE].min(), settings.index_age))
        features = Features.of(complete, columns, slopes, settings.index_age)
        ensemble = train_ensemble(complete, features, settings, False, progress)
        if len(far_out := complete.index[features.is_far_out(complete)]):
            last_rows = last_of_each_plot(rows[rows["unit_number"].isin(far_out)])["row"]
            notes.append(f"The map caps values that lie far from all others. Check {name_rows(last_rows)}.")
    inputs, votes = ensemble.inputs(units), ensemble.classify(units)
    classes = votes["som_class"].dropna().to_numpy(int)
    discriminant = Crosstab.of(classes, leave_one_out_lda(inputs.to_numpy(), classes), settings.classes)
    return SomClasses(ensemble, inputs, votes, papers.classify(units)["som_class"], discriminant), notes
