"""The fitted models, put to work on a list of standing trees."""

from functools import lru_cache

import pandas as pd

from forest_core.comparison.outcome import Comparison
from forest_core.comparison.uncertainty import FittedRange
from forest_core.increment.growth import Grower
from forest_core.increment.inputs import MEASURED_COLUMNS
from forest_core.increment.projection import Projection, grow_stand
from forest_core.increment.settings import IncrementSettings
from forest_core.increment.survival import Survival
from forest_core.tables.checked import CheckedTable


class Forecast:
    """Remembers its last answers, so that a change of tab or of years does not grow a century again."""

    def __init__(
        self, data: CheckedTable, standing: pd.DataFrame, comparison: Comparison, survival: Survival | None
    ) -> None:
        fitted_on = comparison.rows
        own = list(fitted_on.filter(regex="^input:"))
        blank = standing[own].isna().any(axis=1).sum()
        carried = standing["carried"].sum() if "carried" in standing else 0
        remarks = [
            (carried, f"Living trees with no DBH at the last visit start from their earlier one: {carried:,}."),
            (blank, f"Trees with a blank in {data.describe('input')} take the fitted trees' median: {blank:,}."),
        ]
        self._data, self._comparison, self._survival = data, comparison, survival
        self._remarks = tuple(text for count, text in remarks if count)
        self._standing = standing.fillna(fitted_on[own].median(numeric_only=True)).reset_index(drop=True)
        self._range = FittedRange.of(fitted_on, [*MEASURED_COLUMNS, "species", *own])
        self._grower = lru_cache(16)(self._new_grower)
        self._grow = lru_cache(4)(lambda grower, *settings: grow_stand(grower, self._standing, *settings))
        self._years_to_reach = lru_cache(4)(lambda grower, cm: grower.years_to_reach(self._standing, cm))

    def _new_grower(self, model: str, with_deaths: bool) -> Grower:
        return Grower(self._comparison.fitted[model], self._survival if with_deaths else None, self._range)

    def project(self, settings: IncrementSettings) -> Projection:
        model = self._comparison.chosen(settings.model)
        grower = self._grower(model, settings.with_deaths)
        by_year, end = self._grow(grower, settings.projection_years, settings.target_dbh_cm)
        return Projection(
            data=self._data,
            settings=settings,
            standing=self._standing,
            grower=grower,
            model_label=self._comparison.labels[model],
            by_year=by_year,
            end=end,
            years_to_target=self._years_to_reach(grower, settings.target_dbh_cm),
            remarks=self._remarks,
        )
