"""The logs of an inventory added up: by product, DBH class, plot, stand and species."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from forest_core.allometry.stems import Stems
from forest_core.inventory.products.cut_trees import CutTrees
from forest_core.inventory.products.product import Product

WASTE, TOTAL = "Waste (tops and kerfs)", "Total"
PER_HECTARE = {
    "logs": "logs_per_ha",
    "volume_m3": "volume_m3_ha",
    "value": "value_per_ha",
    "board_feet": "board_feet_per_ha",
    "green_t": "green_t_ha",
}


@dataclass(frozen=True, eq=False)
class Assortments:
    cut: CutTrees
    live: pd.DataFrame  # with `row`, `dbh_cm`, and the `weight` of each in the forest's mean
    is_per_hectare: bool
    area_ha: float

    @property
    def products(self) -> list[str]:
        return list(self.cut.by_stem)

    def named(self, measure: str) -> str:
        return PER_HECTARE[measure] if self.is_per_hectare else measure

    def sums(self, weights: np.ndarray, groups: np.ndarray, count: int, with_balance: bool = False) -> pd.DataFrame:
        """Weighted sums of the live trees, by `group` (numbered from 0) and product; `with_balance` adds two rows."""

        def summed(of_trees: np.ndarray) -> np.ndarray:
            return np.bincount(groups, weights * np.nan_to_num(of_trees), count)

        tables = {
            product: pd.DataFrame({name: summed(values.to_numpy()[self.cut.stem]) for name, values in stems.items()})
            for product, stems in self.cut.by_stem.items()
        }
        names, parts = list(tables), list(tables.values())
        if with_balance:
            sold, whole_m3 = sum(parts[1:], parts[0]), summed(self.cut.above_stump_m3)
            waste = (0 * sold).assign(volume_m3=(whole_m3 - sold["volume_m3"]).clip(lower=0))
            names, parts = [*names, WASTE, TOTAL], [*parts, waste, sold + waste]
        table = pd.concat(
            part.assign(product=name)[["product", *part]] for name, part in zip(names, parts, strict=True)
        )
        table = table.sort_index(kind="stable").rename_axis("group").reset_index()
        return table.rename(columns=PER_HECTARE if self.is_per_hectare else {})

    @cached_property
    def totals(self) -> pd.DataFrame:
        """The products, the waste, and the total that they add up to."""
        table = self.sums(self.live["weight"].to_numpy(), np.zeros(len(self.live), int), 1, with_balance=True)
        volume = table[self.named("volume_m3")]
        table = table.drop(columns="group").assign(share_of_volume_percent=100 * volume / volume.iloc[-1])
        if self.is_per_hectare and self.area_ha > 0:
            table = table.assign(total_m3=volume * self.area_ha, total_value=table["value_per_ha"] * self.area_ha)
        products = self.cut.saw.settings.products
        notes = ["" if m3 > 0 else self._why_none(one) for one, m3 in zip(products, volume, strict=False)]
        return table.assign(note=[*notes, "", ""])

    @property
    def by_product(self) -> pd.DataFrame:
        return self.totals.iloc[:-2].drop(columns="note")

    def _why_none(self, product: Product) -> str:
        """From the thickest tree of those that it could come from."""
        trees = self.cut.distinct.iloc[np.unique(self.cut.stem[self.live["weight"] > 0])]
        if product.species:
            trees = trees[trees["sold_as"].str.lower().isin([name.lower() for name in product.species])]
        stems = self.cut.model.stems(trees.nlargest(200, "dbh_cm"))
        first_end_cm = stems.diameter_at(self.cut.saw.settings.stump_height_m + product.length_m)
        thickest_cm = np.nanmax(first_end_cm, initial=0)
        if thickest_cm < product.min_small_end_cm:
            return (
                f"No stem is thick enough: the largest butt log of {product.length_m:g} m has a small end of "
                f"{thickest_cm:.1f} cm, and this needs {product.min_small_end_cm:g} cm."
            )
        cause = "Products above it in the table" if self.cut.saw.settings.cutting == "priority" else "Dearer products"
        if product.max_small_end_cm:
            return f"{cause} take all that would fit, or the stems are too thick for it."
        return f"{cause} take all that would fit."

    def by_class(self, classes_cm: pd.Series) -> pd.DataFrame:
        groups, middles_cm = pd.factorize(classes_cm, sort=True)
        table = self.sums(self.live["weight"].to_numpy(), groups, len(middles_cm))
        return table.assign(group=middles_cm[table["group"]]).rename(columns={"group": "dbh_class_cm"})

    @cached_property
    def logs(self) -> pd.DataFrame:
        """Every log of every tree, in the file's order."""
        rows = self.live["row"].to_numpy()
        order = np.argsort(rows, stable=True)
        return self.cut.logs_of(order, rows[order])

    def one_tree(self, row: int) -> tuple[Stems, pd.DataFrame] | None:
        """The stem and the logs of the live tree in that row of the file."""
        found = np.flatnonzero((self.live["row"] == row) & np.isfinite(self.cut.above_stump_m3))
        return self.cut.one_stem(found[0]) if len(found) else None

    @property
    def large_tree_row(self) -> int:
        """A tree worth drawing: nine in ten are thinner."""
        by_size = np.argsort(self.live["dbh_cm"].to_numpy(), stable=True)
        return int(self.live["row"].iloc[by_size[len(by_size) * 9 // 10]])
