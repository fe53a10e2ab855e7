"""Where to cut each stem: by the products' priority, or for the highest value."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from forest_core.inventory.settings import CuttingSettings
from forest_core.inventory.stems import Stems

NO_LOG = -1
ROUNDING = 1e-9
MAX_TABLE_CELLS = 1_000_000  # stems × places to cut, held at once


@dataclass(frozen=True)
class Saw:
    """Lengths are whole millimetres, so that two ways to one place on the stem meet exactly."""

    settings: CuttingSettings

    @cached_property
    def lengths_mm(self) -> np.ndarray:
        return np.array([round(1000 * one.length_m) for one in self.settings.products])

    @cached_property
    def limits_cm(self) -> np.ndarray:
        return np.array([one.min_small_end_cm for one in self.settings.products]) - ROUNDING

    @cached_property
    def prices(self) -> np.ndarray:
        return np.array([one.price_per_m3 for one in self.settings.products])

    @property
    def kerf_mm(self) -> int:
        return round(10 * self.settings.kerf_cm)

    def height_m(self, above_stump_mm: np.ndarray) -> np.ndarray:
        return self.settings.stump_height_m + above_stump_mm / 1000

    def plan(self, stems: Stems) -> np.ndarray:
        """For each stem, the product of each log from the butt up, and then `NO_LOG`."""
        if self.settings.cutting == "priority":
            return self._by_priority(stems)
        places_mm = self._places_mm(stems.total_height_m.max())
        step = max(MAX_TABLE_CELLS // len(places_mm), 1)
        plans = [self._for_value(stems.take(slice(at, at + step)), places_mm) for at in range(0, len(stems), step)]
        width = max(plan.shape[1] for plan in plans)
        return np.vstack([np.pad(plan, [(0, 0), (0, width - plan.shape[1])], constant_values=NO_LOG) for plan in plans])

    def _by_priority(self, stems: Stems) -> np.ndarray:
        growing, start_mm = np.arange(len(stems)), np.zeros(len(stems), dtype=int)
        logs = []
        while len(growing):
            ends_m = self.height_m(start_mm[:, None] + self.lengths_mm)
            fits = stems.diameter_of(growing[:, None], ends_m) >= self.limits_cm
            has_log, product = fits.any(axis=1), fits.argmax(axis=1)
            growing, product = growing[has_log], product[has_log]
            start_mm = start_mm[has_log] + self.lengths_mm[product] + self.kerf_mm
            logs.append(np.full(len(stems), NO_LOG))
            logs[-1][growing] = product
        return np.column_stack(logs)

    def _places_mm(self, tallest_m: float) -> np.ndarray:
        """Every height above the stump at which some series of logs lets the next one start."""
        steps_mm = self.lengths_mm + self.kerf_mm
        reachable = np.zeros(round(1000 * tallest_m) + 2 * steps_mm.max() + 1, dtype=bool)
        reachable[0] = True
        for step_mm in steps_mm:
            for start in range(step_mm, len(reachable), step_mm):
                block = reachable[start : start + step_mm]
                block |= reachable[start - step_mm : start - step_mm + len(block)]
        return np.flatnonzero(reachable)

    def _for_value(self, stems: Stems, places_mm: np.ndarray) -> np.ndarray:
        """Dynamic programming from the tip down: the best that can be had above each place."""
        everyone = np.arange(len(stems))
        usable_m = np.nanmax(stems.height_at(self.limits_cm.min()), initial=0) + ROUNDING
        starts = np.searchsorted(self.height_m(places_mm + self.lengths_mm.min()), usable_m, side="right")
        after = np.searchsorted(places_mm, places_mm[:starts, None] + self.lengths_mm + self.kerf_mm)
        places_mm = places_mm[: after.max(initial=0) + 1]
        ends_m = self.height_m(places_mm - self.kerf_mm)[None]  # of the log that leads to each place
        small_end_cm, below_end_m3 = stems.diameter_at(ends_m).T.copy(), stems.volume_below(ends_m).T.copy()
        below_start_m3 = stems.volume_below(self.height_m(places_mm)[None]).T.copy()

        best, choice = np.zeros(below_end_m3.shape), np.full(below_end_m3.shape, NO_LOG)
        for place in reversed(range(starts)):
            worth = self.prices[:, None] * (below_end_m3[after[place]] - below_start_m3[place]) + best[after[place]]
            worth[small_end_cm[after[place]] < self.limits_cm[:, None]] = -1
            best[place] = worth.max(axis=0).clip(min=0)
            choice[place] = np.where(worth.max(axis=0) >= 0, worth.argmax(axis=0), NO_LOG)

        place_of, logs = np.zeros(len(stems), dtype=int), [choice[0]]
        while (cut := logs[-1] != NO_LOG).any():
            place_of[cut] = after[place_of[cut], logs[-1][cut]]
            logs.append(choice[place_of, everyone])
        return np.column_stack(logs)


def cut_stems(stems: Stems, settings: CuttingSettings) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The logs, by `stem` position and `product` number; and for each stem the parts that add up to all of it."""
    saw = Saw(settings)
    plan = saw.plan(stems)
    is_log = plan != NO_LOG
    steps_mm = np.where(is_log, saw.lengths_mm[plan] + saw.kerf_mm, 0)
    starts_mm = steps_mm.cumsum(axis=1) - steps_mm  # the plan's last column has no log, so it starts the top
    ends_m = saw.height_m(starts_mm + np.where(is_log, saw.lengths_mm[plan], 0))
    below_start_m3, below_end_m3 = stems.volume_below(saw.height_m(starts_mm)), stems.volume_below(ends_m)
    volumes_m3 = below_end_m3 - below_start_m3
    stem, product = np.nonzero(is_log)[0], plan[is_log]
    logs = {
        "stem": stem.astype(np.int32),  # there can be ten million logs
        "product": product.astype(np.int8),
        "start_m": saw.height_m(starts_mm[is_log]).round(3),
        "small_end_cm": stems.diameter_of(stem, ends_m[is_log]),
        "volume_m3": volumes_m3[is_log],
    }
    parts = {
        "stump_m3": below_start_m3[:, 0],
        "logs_m3": volumes_m3.sum(axis=1),
        "kerf_m3": (below_start_m3[:, 1:] - below_end_m3[:, :-1]).sum(axis=1),
        "top_m3": stems.volume_m3 - below_start_m3[:, -1],
    }
    return pd.DataFrame(logs), pd.DataFrame(parts)


def with_length_and_value(logs: pd.DataFrame, settings: CuttingSettings) -> pd.DataFrame:
    """These follow from the product, so they are added only when the logs are listed."""
    saw, product = Saw(settings), logs["product"].to_numpy()
    added = {"length_m": (saw.lengths_mm / 1000)[product], "value": logs["volume_m3"].to_numpy() * saw.prices[product]}
    return pd.DataFrame(dict(logs.items()) | added, copy=False)
