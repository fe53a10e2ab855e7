"""A file classified with the curve, the limits and the maps of an earlier one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import pandas as pd

from forest_core.analysis.result import Headline, Result
from forest_core.analysis.second_file import with_fitted_inputs
from forest_core.field.keys import label_columns
from forest_core.site.classes import best_class_words, class_summary, mean_site_index, unplaced_notes
from forest_core.site.saved import SiteModel
from forest_core.site.settings import SiteSettings
from forest_core.site.units import one_row_per_unit, unit_level
from forest_core.tables.checked import CheckedTable
from forest_core.tables.names import readable
from forest_core.threads import Progress


@dataclass(frozen=True, kw_only=True, eq=False)
class AppliedClasses(Result):
    MAIN_TABLE = "applied_classes"

    settings: SiteSettings
    level: str
    classes: pd.DataFrame
    remarks: list[str]

    @property
    def answer(self) -> str:
        best = (
            f"With the curve and limits unchanged, {best_class_words(self.classes, self.level)} are in the best class."
        )
        if "earlier_guide_curve_class" not in self.classes:
            return best
        change = (self.classes["guide_curve_class"] - self.classes["earlier_guide_curve_class"]).dropna()
        return (
            f"{best} Of the {len(change):,} that are in the first file too, {(change == 0).sum():,} kept their class, "
            f"{(change < 0).sum():,} rose and {(change > 0).sum():,} fell."
        )

    @property
    def headlines(self) -> list[Headline]:
        outside = "Their age, site index or a category lies outside what the model was fitted on."
        return [
            Headline(f"New {self.level}s classified", f"{len(self.classes):,}", "At their last measurement."),
            mean_site_index(self.classes, self.settings.index_age),
            Headline("Extrapolated", f"{self.classes['extrapolated'].sum():,}", outside),
        ]

    @property
    def notes(self) -> list[str]:
        return self.remarks

    def own_tables(self) -> dict[str, pd.DataFrame]:
        return {"applied_classes": self.classes, "applied_class_summary": class_summary(self.classes, self.level)}


def classify_again(
    table: CheckedTable, models: Sequence[SiteModel], settings: SiteSettings, progress: Progress
) -> AppliedClasses:
    progress(0, "Classifying")
    (model,) = models
    level = unit_level(table, model.level)
    units = one_row_per_unit(with_fitted_inputs(table, model.own_inputs) if table.has("input") else table, level)
    remarks, votes, known = [], None, replace(model.known, labels={})
    if model.ensemble:
        if absent := [readable(name) for name in model.ensemble.features.columns if name not in units]:
            remarks.append(f"There are no map classes, because this file lacks {', '.join(absent)}.")
        else:
            votes, known = model.ensemble.classify(units), model.known
    classes = model.classified(units, votes).reset_index(drop=True)
    if votes is not None:
        remarks += unplaced_notes(classes, level)
    if level != model.level:
        remarks.append(f"This file has no {model.level} column, so its {level}s were classified.")
    classes["extrapolated"] = known.outside(classes) | known.unseen(classes)
    if model.earlier is not None:
        classes = _with_earlier(classes, model.earlier, model.level)
    return AppliedClasses(data=table, settings=settings, models=(model,), level=level, classes=classes, remarks=remarks)


def _with_earlier(classes: pd.DataFrame, earlier: pd.DataFrame, level: str) -> pd.DataFrame:
    """Beside each unit the classes that it had in the first file, if the labels tell which one it was."""
    labels = [name for name in label_columns(classes) if name in earlier]
    if ("stand" in classes) != ("stand" in earlier):  # plot 1 of some stand need not be this plot 1
        return classes
    if level not in labels or earlier.duplicated(labels).any() or classes.duplicated(labels).any():
        return classes
    earlier = earlier.set_index(labels)[["guide_curve_class", "som_class"]].astype("Int64")
    joined = classes.join(earlier.add_prefix("earlier_"), on=labels)
    return joined if joined["earlier_guide_curve_class"].notna().any() else classes
