"""The live trees cut into logs. Trees that are alike share one stem, which is cut once."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from forest_core.allometry.stems import Stems
from forest_core.allometry.tree_models import UNDER, StemModel
from forest_core.field.keys import distinct_rows
from forest_core.findings import refusal
from forest_core.inventory.products.cutting import Saw
from forest_core.inventory.settings import InventorySettings
from forest_core.inventory.wording import Text
from forest_core.tables.headers import folded
from forest_core.threads import Progress, in_parallel

STEMS_AT_ONCE = 5000
PARTS = ["stump_m3", "logs_m3", "kerf_m3", "top_m3"]


@dataclass(frozen=True, eq=False)
class CutTrees:
    model: StemModel
    saw: Saw
    distinct: pd.DataFrame  # the trees that differ, as the model takes them
    stem: np.ndarray  # for each live tree, which of those it is
    logs: pd.DataFrame  # in the order of the stems
    parts: pd.DataFrame  # of each stem; also `under_bark_m3`, if the model can take the bark off

    @classmethod
    def of(
        cls, model: StemModel, trees: pd.DataFrame, species: pd.Series, settings: InventorySettings, progress: Progress
    ) -> "CutTrees":
        is_over_bark = model.bark != UNDER
        saw = Saw(settings, model.bark_thickness if is_over_bark else None)
        if saw.scales_board_feet and is_over_bark and not saw.bark:
            raise refusal(Text.board_feet_need_bark)
        sold_as = species if any(one.species for one in settings.products) else ""
        distinct, stem = distinct_rows(trees.assign(sold_as=sold_as), [*model.needs, "sold_as"])
        is_wanted = _is_wanted(distinct["sold_as"], settings)[:, saw.options["product"]]

        def cut(start: int) -> tuple[pd.DataFrame, pd.DataFrame]:
            part = slice(start, start + STEMS_AT_ONCE)
            stems = model.stems(distinct.iloc[part])
            logs, parts = saw.cut(stems, is_wanted[part])
            if saw.bark:
                peeled = saw.bark.peel(stems)
                parts["under_bark_m3"] = peeled.volume_m3 - peeled.volume_below(settings.stump_height_m)
            return logs.assign(stem=logs["stem"] + start), parts

        starts = range(0, len(distinct), STEMS_AT_ONCE)
        logs, parts = zip(*in_parallel(cut, starts, progress, lambda _: "Cutting the stems into logs"), strict=True)
        return cls(model, saw, distinct, stem, pd.concat(logs, ignore_index=True), pd.concat(parts, ignore_index=True))

    @cached_property
    def above_stump_m3(self) -> np.ndarray:
        """Of each live tree."""
        return self.parts[PARTS[1:]].to_numpy().sum(axis=1)[self.stem]

    @cached_property
    def by_stem(self) -> dict[str, pd.DataFrame]:
        """Product -> each stem's number of logs of it, their volume and value, and any tonnes and board feet."""
        logs, density = self.saw.described(self.logs), self.saw.settings.green_density_t_m3
        measures = ["volume_m3", "value", *logs.filter(["board_feet"])]
        tables = {}
        for product in logs["product"].cat.categories:
            own = logs.loc[logs["product"] == product, ["stem", *measures]]
            sums = {"logs": np.bincount(own["stem"], minlength=len(self.parts)).astype(float)}
            sums |= {name: np.bincount(own["stem"], own[name], len(self.parts)) for name in measures}
            tables[product] = pd.DataFrame(sums | ({"green_t": density * sums["volume_m3"]} if density else {}))
        return tables

    def one_stem(self, position: int) -> tuple[Stems, pd.DataFrame]:
        """Of the live tree at that position, with its logs."""
        stem = self.stem[position]
        return self.model.stems(self.distinct.iloc[[stem]]), self.saw.described(self.logs[self.logs["stem"] == stem])

    def logs_of(self, positions: np.ndarray, rows: np.ndarray) -> pd.DataFrame:
        """Every log of the live trees at these positions, under their `rows` in the file."""
        per_stem = np.bincount(self.logs["stem"], minlength=len(self.parts))
        stem = self.stem[positions]
        counts, first = per_stem[stem], (per_stem.cumsum() - per_stem)[stem]
        place = np.repeat((first - (counts.cumsum() - counts)).astype(np.int32), counts)
        place += np.arange(len(place), dtype=np.int32)
        columns = {name: values.to_numpy()[place] for name, values in self.logs.drop(columns="stem").items()}
        return self.saw.described(
            pd.DataFrame({"row": np.repeat(rows.astype(np.int32), counts), **columns}, copy=False)
        )


def _is_wanted(species: pd.Series, settings: InventorySettings) -> np.ndarray:
    """Stems × products."""
    number, names = pd.factorize(species)
    present = [folded(name) for name in names]
    for one in settings.products:
        if absent := [name for name in one.species if folded(name) not in present]:
            raise refusal(
                Text.species_of_no_tree, product=one.product, name=absent[0], known=tuple(filter(None, names))
            )
    wanted = [[not one.species or name in map(folded, one.species) for one in settings.products] for name in present]
    return np.array(wanted)[number]
