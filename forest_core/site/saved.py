"""The curve, the limits and the maps of a classification, as they are kept for next year."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
import pandas as pd

from forest_core.analysis.attachments import ModelKind
from forest_core.analysis.definition import Analysis
from forest_core.analysis.model_file import read_model
from forest_core.analysis.saved import SavedModel
from forest_core.field.height_age import HEIGHT
from forest_core.models.stored import Floats, unstored
from forest_core.site import classes
from forest_core.site.curves.models import SiteCurve
from forest_core.site.som.ensemble import Ensemble


@dataclass(frozen=True, kw_only=True, eq=False)
class SiteModel(SavedModel, kind="site_model"):
    curve: SiteCurve
    index_age_months: float
    edges: Floats  # of the classes, ascending
    level: Literal["plot", "stand"]
    ensemble: Ensemble | None
    earlier: pd.DataFrame | None = unstored()  # the classes of the fitted file

    def classified(self, units: pd.DataFrame, votes: pd.DataFrame | None) -> pd.DataFrame:
        age = self.index_age_months
        return classes.with_votes(classes.with_guide_classes(units, self.curve, self.edges, age), votes, age)

    @property
    def predicts(self) -> str:
        limits = ", ".join(f"{limit:.1f}" for limit in self.edges[1:-1])
        maps = ", and the class of its maps" if self.ensemble else ""
        return f"the site index in m at {self.index_age_months:g} months, its class with limits at {limits} m{maps}"

    def trial(self) -> np.ndarray:
        units = self.known.across()
        units[HEIGHT] = self.curve.project(units["site_index_m"], self.index_age_months, units["age_months"])
        answers = [units[HEIGHT], classes.class_of(units["site_index_m"].to_numpy(), self.edges)]
        if self.ensemble:
            features = self.ensemble.features
            typical = features.in_own_units(np.linspace(-1, 1, len(units))[:, None] * np.ones(len(features.centre)))
            answers.append(self.ensemble.classify(units.assign(**typical.drop(columns=HEIGHT)))["som_class"])
        return np.concatenate([np.asarray(answer, dtype=float) for answer in answers])

    @property
    def fixed_settings(self) -> dict[str, Any]:
        return {"index_age_months": self.index_age_months, "classes": len(self.edges) - 1, "classify": self.level}


def against(analysis: Analysis, models: Sequence[SiteModel]) -> Analysis:
    """Its curve takes the place of a typed one."""
    curve = models[0].curve
    typed = {
        "current_equation": curve.fit.equation.key,
        "current_coefficients": tuple(curve.fit.estimates),
        "current_age_unit": "months" if curve.months_per_age_unit == 1 else "years",
    }
    return replace(analysis, fixed_settings=typed)


SITE_MODELS = ModelKind(SiteModel, lambda content, name: [read_model(content, SiteModel, ("site",))])
