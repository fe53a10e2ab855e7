"""The fitted models, put to work on a list of standing trees."""

from functools import lru_cache

import numpy as np
import pandas as pd

from forest_core.field.stand import quadratic_mean_cm
from forest_core.increment.projection.result import Projection
from forest_core.increment.projection.simulation import GrowthModel, Stand, State
from forest_core.increment.saved import IncrementModel
from forest_core.increment.settings import IncrementSettings
from forest_core.tables.checked import CheckedTable
from forest_core.threads import Progress, in_parallel, no_progress

TREES_AT_ONCE = 40_000


class Projector:
    """Remembers a small stand's steps, so that a change of years or target does not grow a century again."""

    def __init__(self, data: CheckedTable, standing: pd.DataFrame, model: IncrementModel) -> None:
        blank = standing[list(model.own_inputs)].isna().any(axis=1).sum()
        carried = standing["carried"].sum() if "carried" in standing else 0
        remarks = [
            (carried, f"Living trees with no DBH at the last visit start from their earlier one: {carried:,}."),
            (blank, f"Trees with a blank in {data.describe('input')} take the fitted trees' median: {blank:,}."),
        ]
        self._data, self._model = data, model
        self._remarks = tuple(text for count, text in remarks if count)
        self._standing = model.groups.assign(standing).fillna(model.usual_inputs).reset_index(drop=True)
        self._batches = _whole_plots(self._standing["visit"])
        self._last: Projection | None = None
        self._growth_model = lru_cache(self._new_growth_model)
        self._whole_stand = lru_cache(lambda growth_model: Stand(growth_model, self._standing))

    def _new_growth_model(self, with_deaths: bool) -> GrowthModel:
        return GrowthModel(self._model.growth, self._model.survival if with_deaths else None, self._model.known)

    def _grow(
        self, growth_model: GrowthModel, years: int, target_cm: float, progress: Progress
    ) -> tuple[pd.DataFrame, State, np.ndarray]:
        """The average plot year by year, the trees at the end, and their years to the target."""

        def grow(batch: np.ndarray) -> tuple[np.ndarray, ...]:
            stand = (
                self._whole_stand(growth_model)
                if len(self._batches) == 1
                else Stand(growth_model, self._standing.iloc[batch])
            )
            sums, end = stand.grow(years, target_cm)
            return sums, end.dbh_cm, end.trees_ha, end.extrapolated, stand.years_to_reach(target_cm)

        grown = in_parallel(grow, self._batches, progress, lambda _: "Growing the trees")
        sums, *by_tree = zip(*grown, strict=True)
        order = np.argsort(np.concatenate(self._batches), kind="stable")
        dbh_cm, trees_ha, extrapolated, years_to_target = (np.concatenate(parts)[order] for parts in by_tree)
        area_m2_ha, density_ha, at_target_ha = np.sum(sums, axis=0).T / self._standing["visit"].nunique()
        by_year = {
            "year": np.arange(years + 1),
            "basal_area_m2_ha": area_m2_ha,
            "density_trees_ha": density_ha,
            "mean_diameter_cm": quadratic_mean_cm(area_m2_ha, density_ha),
            "at_target_trees_ha": at_target_ha,
        }
        return pd.DataFrame(by_year), State(years, dbh_cm, trees_ha, extrapolated), years_to_target

    def project(self, settings: IncrementSettings, progress: Progress = no_progress) -> Projection:
        """The last one is kept, because the tab, the report and the tables each ask for it."""
        projection = self._last
        if projection is None or projection.settings != settings:
            projection = self._last = self._project(settings, progress)
        return projection

    def _project(self, settings: IncrementSettings, progress: Progress) -> Projection:
        growth_model = self._growth_model(settings.with_deaths)
        years, target_cm = settings.projection_years, settings.target_dbh_cm
        by_year, end, years_to_target = self._grow(growth_model, years, target_cm, progress)
        return Projection(
            data=self._data,
            settings=settings,
            standing=self._standing,
            growth_model=growth_model,
            models=(self._model,),
            groups=self._model.groups.names,
            by_year=by_year,
            end=end,
            years_to_target=years_to_target,
            remarks=self._remarks,
        )


def _whole_plots(visit: pd.Series) -> list[np.ndarray]:
    """The positions of each batch of trees. Plots do not shade each other, so a long list is grown in parts."""
    sizes = visit.value_counts().sort_index()
    batch = visit.map((sizes.cumsum() - sizes) // TREES_AT_ONCE)
    return [np.asarray(positions) for positions in batch.groupby(batch).indices.values()]
