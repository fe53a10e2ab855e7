"""Which curve to use: the error on held-out plots decides, and class stability breaks a tie."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from forest_core.comparison.outcome import CURRENT, Comparison
from forest_core.field.height_age import last_of_each_plot
from forest_core.site.classes import class_of, equal_edges
from forest_core.site.curves.models import SiteCurve
from forest_core.site.settings import SiteSettings


@dataclass(frozen=True, eq=False)
class CurveComparison(Comparison):
    keeps_class_percent: dict[str, float]  # empty without remeasured plots

    @cached_property
    def recommended(self) -> str:
        if self.keeps_current:
            return CURRENT
        tied = filter(self._ties, self.eligible)
        return str(max(tied, key=lambda key: self.keeps_class_percent.get(key, 0)))

    @property
    def _choice(self) -> str:
        if self.recommended == self.best:
            return super()._choice
        kept = self.keeps_class_percent
        return (
            f"Use {self.labels[self.recommended]}. On {self.folds.unit_count:,} held-out {self.folds.unit_name} its "
            f"error ties with the lowest, that of {self.labels[self.best]}, and more of them keep their class: "
            f"{kept[self.recommended]:.1f}% against {kept[self.best]:.1f}%."
        )


def keeps_class_percent(curve: SiteCurve, rows: pd.DataFrame, settings: SiteSettings) -> float:
    """From one measurement to the next. The classes are of equal width, so typed limits never change the curve."""
    edges = equal_edges(curve.site_index_m(last_of_each_plot(rows), settings.index_age), settings)
    changes = np.diff(class_of(curve.site_index_m(rows, settings.index_age), edges))
    return float(100 * np.mean(changes[np.diff(rows["plot_number"]) == 0] == 0))
