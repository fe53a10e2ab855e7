"""How far the total would move with each other contender of the fit."""

from contextlib import suppress

import numpy as np
import pandas as pd

from forest_core.allometry.matching import match_model
from forest_core.errors import InputError
from forest_core.inventory.quantities import Amount
from forest_core.inventory.trees.bound_model import BoundModel
from forest_core.models.splits import sample_rows
from forest_core.tables.checked import CheckedTable

SAMPLE_TREES = 3000  # enough for a ratio between two totals


def totals_by_model(table: CheckedTable, volume: Amount, weights: pd.Series, seed: int) -> pd.Series:
    """Each model's weighted total as a multiple of that of the model in use; on a sample, when the list is long."""
    counted = np.flatnonzero(weights > 0)
    chosen = counted[sample_rows(len(counted), SAMPLE_TREES, seed)]
    sample, own = table.with_rows(table.rows.loc[weights.index[chosen]]), volume.bound.model
    totals = {}
    for rival in own.rivals or (own,):
        with suppress(InputError):  # it needs what this list lacks
            _, rival, matching = match_model(rival, sample, sample.rows["is_live"])
            if "height_m" not in rival.needs or sample.rows["height_m"].notna().all():
                amounts = BoundModel.of(rival, matching, sample.rows).amounts()
                totals[rival.origin.key] = np.nansum(weights.to_numpy()[chosen] * amounts)
    return pd.Series(totals or {own.origin.key: 1.0}) / totals.get(own.origin.key, 1.0)
