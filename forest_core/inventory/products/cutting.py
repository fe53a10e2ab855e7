"""Where to cut each stem: by the products' priority, or for the highest value."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from forest_core.allometry.bark import Bark
from forest_core.allometry.stems import Stems
from forest_core.inventory.products.log_rules import board_feet
from forest_core.inventory.settings import InventorySettings

NO_LOG = -1
ROUNDING = 1e-9
MAX_TABLE_CELLS = 1_000_000  # stems × places to cut, held at once


@dataclass(frozen=True)
class Saw:
    """Each length of each product is one `option`, in order of priority.

    Lengths are whole millimetres, so that two ways to one place on the stem meet exactly.
    """

    settings: InventorySettings
    bark: Bark | None = None  # to take off for board feet, where the stems are over bark

    @cached_property
    def options(self) -> pd.DataFrame:
        tonnes_per_m3 = self.settings.green_density_t_m3 or 0
        return pd.DataFrame(
            {
                "product": number,
                "length_mm": length_mm,
                "least_cm": one.min_small_end_cm - ROUNDING,
                "most_cm": (one.max_small_end_cm or np.inf) + ROUNDING,
                "price_per_m3": (one.price_per_m3 or 0.0) + tonnes_per_m3 * (one.price_per_tonne or 0),
                "price_per_board_foot": (one.price_per_mbf or 0) / 1000,
            }
            for number, one in enumerate(self.settings.products)
            for length_mm in one.lengths_mm(self.settings.length_step_m)
        )

    @cached_property
    def lengths_mm(self) -> np.ndarray:
        return self.options["length_mm"].to_numpy()

    @property
    def scales_board_feet(self) -> bool:
        return any(one.price_per_mbf is not None for one in self.settings.products)

    @property
    def kerf_mm(self) -> int:
        return round(10 * self.settings.kerf_cm)

    def height_m(self, above_stump_mm: np.ndarray) -> np.ndarray:
        return self.settings.stump_height_m + above_stump_mm / 1000

    def board_feet(self, length_mm: np.ndarray, small_end_cm: np.ndarray, relative_height: np.ndarray) -> np.ndarray:
        under_bark_cm = self.bark.under(small_end_cm, relative_height) if self.bark else small_end_cm
        return board_feet(self.settings.log_rule, under_bark_cm, length_mm / 1000)

    def plan(self, stems: Stems, is_wanted: np.ndarray) -> np.ndarray:
        """For each stem, the option of each log from the butt up, and then `NO_LOG`. `is_wanted`: stems × options."""
        least_cm = np.where(is_wanted, self.options["least_cm"], np.inf)
        if self.settings.cutting == "priority":
            return self._by_priority(stems, least_cm)
        places_mm = self._places_mm(stems.total_height_m.max())
        step = max(MAX_TABLE_CELLS // len(places_mm), 1)
        parts = [slice(start, start + step) for start in range(0, len(stems), step)]
        plans = [self._for_value(stems.take(part), least_cm[part].T, places_mm) for part in parts]
        width = max(plan.shape[1] for plan in plans)
        return np.vstack([np.pad(plan, [(0, 0), (0, width - plan.shape[1])], constant_values=NO_LOG) for plan in plans])

    def _by_priority(self, stems: Stems, least_cm: np.ndarray) -> np.ndarray:
        growing, start_mm = np.arange(len(stems)), np.zeros(len(stems), dtype=int)
        most_cm, logs = self.options["most_cm"].to_numpy(), []
        while len(growing):
            small_end_cm = stems.diameter_of(growing[:, None], self.height_m(start_mm[:, None] + self.lengths_mm))
            fits = (least_cm[growing] <= small_end_cm) & (small_end_cm <= most_cm)
            has_log, option = fits.any(axis=1), fits.argmax(axis=1)
            growing, option = growing[has_log], option[has_log]
            start_mm = start_mm[has_log] + self.lengths_mm[option] + self.kerf_mm
            logs.append(np.full(len(stems), NO_LOG))
            logs[-1][growing] = option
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

    def _for_value(self, stems: Stems, least_cm: np.ndarray, places_mm: np.ndarray) -> np.ndarray:
        """Dynamic programming from the tip down: the best that can be had above each place."""
        most_cm, per_m3, per_board_foot = (
            self.options[[name]].to_numpy() for name in ("most_cm", "price_per_m3", "price_per_board_foot")
        )
        usable_m = np.nanmax(stems.height_at(self.options["least_cm"].min()), initial=0) + ROUNDING
        starts = np.searchsorted(self.height_m(places_mm + self.lengths_mm.min()), usable_m, side="right")
        after = np.searchsorted(places_mm, places_mm[:starts, None] + self.lengths_mm + self.kerf_mm)
        places_mm = places_mm[: after.max(initial=0) + 1]
        ends_m = self.height_m(places_mm - self.kerf_mm)[None]  # of the log that leads to each place
        small_end_cm, below_end_m3 = stems.diameter_at(ends_m).T.copy(), stems.volume_below(ends_m).T.copy()
        below_start_m3 = stems.volume_below(self.height_m(places_mm)[None]).T.copy()

        best, choice = np.zeros(below_end_m3.shape), np.full(below_end_m3.shape, NO_LOG)
        for place in reversed(range(starts)):
            ends, ends_cm = after[place], small_end_cm[after[place]]
            worth = per_m3 * (below_end_m3[ends] - below_start_m3[place]) + best[ends]
            if self.scales_board_feet:
                relative_height = (ends_m.T[ends] / stems.total_height_m).clip(0, 1)
                worth += per_board_foot * self.board_feet(self.lengths_mm[:, None], ends_cm, relative_height)
            worth[(ends_cm < least_cm) | (ends_cm > most_cm)] = -1
            best[place] = worth.max(axis=0).clip(min=0)
            choice[place] = np.where(worth.max(axis=0) >= 0, worth.argmax(axis=0), NO_LOG)

        everyone, place_of, logs = np.arange(len(stems)), np.zeros(len(stems), dtype=int), [choice[0]]
        while (cut := logs[-1] != NO_LOG).any():
            place_of[cut] = after[place_of[cut], logs[-1][cut]]
            logs.append(choice[place_of, everyone])
        return np.column_stack(logs)

    def cut(self, stems: Stems, is_wanted: np.ndarray | None = None) -> tuple[pd.DataFrame, pd.DataFrame]:
        """The logs, by `stem` position and `option`; and for each stem the parts that add up to all of it."""
        plan = self.plan(stems, np.ones((len(stems), len(self.options)), bool) if is_wanted is None else is_wanted)
        is_log = plan != NO_LOG
        steps_mm = np.where(is_log, self.lengths_mm[plan] + self.kerf_mm, 0)
        starts_mm = steps_mm.cumsum(axis=1) - steps_mm  # the plan's last column has no log, so it starts the top
        ends_m = self.height_m(starts_mm + np.where(is_log, self.lengths_mm[plan], 0))
        below_start_m3, below_end_m3 = stems.volume_below(self.height_m(starts_mm)), stems.volume_below(ends_m)
        volumes_m3 = below_end_m3 - below_start_m3

        stem, option = np.nonzero(is_log)[0], plan[is_log]
        logs = {
            "stem": stem.astype(np.int32),  # there can be ten million logs
            "option": option.astype(np.int8),
            "start_m": self.height_m(starts_mm[is_log]).round(3),
            "small_end_cm": stems.diameter_of(stem, ends_m[is_log]),
            "volume_m3": volumes_m3[is_log],
        }
        if self.scales_board_feet:
            relative_height = ends_m[is_log] / stems.total_height_m[stem]
            logs["board_feet"] = self.board_feet(self.lengths_mm[option], logs["small_end_cm"], relative_height)
        parts = {
            "stump_m3": below_start_m3[:, 0],
            "logs_m3": volumes_m3.sum(axis=1),
            "kerf_m3": (below_start_m3[:, 1:] - below_end_m3[:, :-1]).sum(axis=1),
            "top_m3": stems.volume_m3 - below_start_m3[:, -1],
        }
        return pd.DataFrame(logs), pd.DataFrame(parts)

    def described(self, logs: pd.DataFrame) -> pd.DataFrame:
        """With `product`, `length_m` and `value`. These follow from the option, so they are added only when needed."""

        def of_logs(name: str) -> np.ndarray:
            return self.options[name].to_numpy()[logs["option"].to_numpy()]

        value = logs["volume_m3"].to_numpy() * of_logs("price_per_m3")
        if self.scales_board_feet:
            value += logs["board_feet"].to_numpy() * of_logs("price_per_board_foot")
        names = [one.product for one in self.settings.products]
        product = pd.Categorical.from_codes(of_logs("product"), names)
        columns = dict(logs.items()) | {"option": product, "length_m": of_logs("length_mm") / 1000, "value": value}
        return pd.DataFrame(columns, copy=False).rename(columns={"option": "product"})
