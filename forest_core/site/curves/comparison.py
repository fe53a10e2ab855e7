"""Which curve carries a plot best from one of its measurements to the next, and back."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import partial
from typing import cast

import pandas as pd

from forest_core.comparison.contest import compare, select_candidates
from forest_core.comparison.folds import choose_folds
from forest_core.comparison.outcome import Candidate
from forest_core.errors import FitError
from forest_core.field.height_age import AGE, HEIGHT, consecutive_pairs
from forest_core.models.contract import Model
from forest_core.models.equations import Equation
from forest_core.site.curves import typed as typed_curve
from forest_core.site.curves.models import FORMS, SCHUMACHER, SiteCurve, is_polymorphic
from forest_core.site.curves.recommendation import CurveComparison, keeps_class_percent
from forest_core.site.prepare import is_remeasured
from forest_core.site.published import fit_by_level
from forest_core.site.settings import SiteSettings
from forest_core.site.units import unit_level
from forest_core.tables.checked import CheckedTable
from forest_core.tables.roles import LABELS as LABEL_COLUMNS
from forest_core.threads import Progress

DISTINCT_AGES = 1.1  # the ratio from which two ages count as different
PAPERS_CURVE = "schumacher_hierarchical"
LABELS = (
    {PAPERS_CURVE: "Schumacher, mean of stands"}
    | {key: form.name for key, form in FORMS.items()}
    | {typed_curve.KEY: "Your curve"}
)


@dataclass(frozen=True, eq=False)
class CurveModel(Model):
    """Judged on pairs of measurements, but fitted on the measurements themselves, single ones included."""

    fit_rows: Callable[[pd.DataFrame], SiteCurve]
    measurements: pd.DataFrame
    is_judged: pd.Series

    def fit(self, table: pd.DataFrame, seed: int = 0) -> SiteCurve:
        rows = self.measurements[~self.is_judged | self.measurements["plot_number"].isin(table["plot_number"])]
        return self.fit_rows(rows).rising(rows)


def compare_curves(table: CheckedTable, settings: SiteSettings, progress: Progress) -> CurveComparison:
    """Without remeasured plots, the guide curves are judged on the height that they give for a plot's age."""
    numbers = [name for name in table.rows if name.endswith("_number")]
    measurements = table.rows[["row", AGE, HEIGHT, *numbers]]
    rows = table.rows.filter(["row", "fold", *LABEL_COLUMNS, *table.parts("stratum"), "plot_number", AGE, HEIGHT])
    judged = consecutive_pairs(rows) if is_remeasured(rows) else rows
    level = unit_level(table, None)
    folds = choose_folds(table.with_rows(judged.assign(stand_number=judged["plot_number"])), [level], settings.seed)
    is_judged = measurements["plot_number"].isin(judged["plot_number"])
    offered = [
        Candidate(key, LABELS[key], CurveModel(fit_rows, measurements, is_judged), is_equation=True)
        for key, fit_rows in _fitters(table, settings).items()
    ]
    comparison = compare(judged, HEIGHT, select_candidates(offered, settings.models), folds, settings.seed, progress)
    curves = comparison.fitted if is_remeasured(rows) else {}
    kept = {key: keeps_class_percent(cast(SiteCurve, curve), rows, settings) for key, curve in curves.items()}
    outcome = {field.name: getattr(comparison, field.name) for field in fields(comparison)}
    return CurveComparison(**outcome, keeps_class_percent=kept)


def _fitters(table: CheckedTable, settings: SiteSettings) -> dict[str, Callable[[pd.DataFrame], SiteCurve]]:
    remeasured = is_remeasured(table.rows)
    forms = [SCHUMACHER] if settings.published else FORMS.values()
    fitters: dict[str, Callable[[pd.DataFrame], SiteCurve]] = {
        form.key: partial(_fit_form, form) for form in forms if remeasured or not is_polymorphic(form)
    }
    levels = [level for level in ("stand" if table.has("stand") else "plot", "stratum", "site") if table.has(level)]
    fitters[PAPERS_CURVE] = partial(fit_by_level, levels=levels)
    if typed := typed_curve.typed_curve(table.rows, settings):
        fitters[typed_curve.KEY] = lambda rows: typed
    return fitters


def _fit_form(form: Equation, rows: pd.DataFrame) -> SiteCurve:
    if is_polymorphic(form):
        return SiteCurve(form.fit(consecutive_pairs(rows).query("direction == 'forward'")))
    if len(form.parameters) > 2 and not _has_three_ages(rows[AGE]):
        raise FitError("two ages cannot tell its shape")
    return SiteCurve(form.fit(rows))


def _has_three_ages(ages: pd.Series) -> bool:
    return bool(ages.between(DISTINCT_AGES * ages.min(), ages.max() / DISTINCT_AGES).any())
