"""An inventory whose stems are cut into products."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np
import pandas as pd

from forest_core.analysis.result import Headline
from forest_core.field.keys import in_label_order, label_columns
from forest_core.inventory.calibration import distinct_trees
from forest_core.inventory.cutting import cut_stems, with_length_and_value
from forest_core.inventory.result import Inventory
from forest_core.inventory.settings import EXAMPLE_PRODUCTS, CuttingSettings
from forest_core.inventory.stems import Stems
from forest_core.threads import Progress, in_parallel

STEMS_AT_ONCE = 5000


@dataclass(frozen=True, kw_only=True, eq=False)
class Assortments(Inventory):
    MAIN_TABLE = "products"

    settings: CuttingSettings
    stems_of: Callable[[pd.DataFrame], Stems]
    stem: np.ndarray  # for each live tree, which of the distinct stems it has
    stem_logs: pd.DataFrame  # in the order of the stems
    stem_parts: pd.DataFrame

    @property
    def products(self) -> list[str]:
        return [one.product for one in self.settings.products]

    def _sums(self, weights: np.ndarray, groups: np.ndarray) -> pd.DataFrame:
        """Weighted logs, volume and value of the live trees, by `group` (numbered from 0) and product."""
        parts = []
        for number, one in enumerate(self.settings.products):
            logs = self.stem_logs.loc[self.stem_logs["product"] == number, ["stem", "volume_m3"]]
            count, volume_m3 = (
                np.bincount(groups, weights * np.bincount(logs["stem"], each, len(self.stem_parts))[self.stem])
                for each in (None, logs["volume_m3"])
            )
            sums = {"logs": count, "volume_m3": volume_m3, "value": volume_m3 * one.price_per_m3}
            parts.append(pd.DataFrame({"product": one.product, **sums}))
        table = pd.concat(parts).sort_index(kind="stable").rename_axis("group").reset_index()
        per_ha = {"logs": "logs_per_ha", "volume_m3": "volume_m3_ha", "value": "value_per_ha"}
        return table.rename(columns=per_ha if self.per_area else {})

    @cached_property
    def by_product(self) -> pd.DataFrame:
        table = self._sums(self.weights[self.live.index].to_numpy(), np.zeros(len(self.live), int)).drop(
            columns="group"
        )
        table["share_of_volume_percent"] = 100 * table[f"volume_m3{self.per_area}"] / self.volume_m3
        if self.per_area and (area_ha := self.totals["area_ha"].iloc[-1]) > 0:
            return table.assign(total_m3=table["volume_m3_ha"] * area_ha, total_value=table["value_per_ha"] * area_ha)
        return table

    @cached_property
    def by_dbh_class(self) -> pd.DataFrame:
        groups, classes_cm = pd.factorize(self.dbh_classes_cm, sort=True)
        table = self._sums(self.weights[self.live.index].to_numpy(), groups)
        return table.assign(group=classes_cm[table["group"]]).rename(columns={"group": "dbh_class_cm"})

    @cached_property
    def by_plot(self) -> pd.DataFrame:
        live = self.data.rows.loc[self.live.index, ["plot_number", "expansion_trees_ha", "count"]]
        per_ha = live["expansion_trees_ha" if self.per_area else "count"].to_numpy()
        sums = self._sums(per_ha, live["plot_number"].to_numpy()).set_index(["group", "product"])
        every_plot = pd.MultiIndex.from_product([self.plots.index, self.products], names=["group", "product"])
        sums = sums.reindex(every_plot, fill_value=0.0).reset_index("product")
        return in_label_order(self.plots[label_columns(self.plots)]).join(sums).reset_index(drop=True)

    @cached_property
    def logs(self) -> pd.DataFrame:
        """Every log of every tree, in the file's order."""
        row = self.data.rows["row"][self.live.index].to_numpy()
        order = np.argsort(row, stable=True)
        per_stem = np.bincount(self.stem_logs["stem"], minlength=len(self.stem_parts))
        counts, first = per_stem[self.stem[order]], (per_stem.cumsum() - per_stem)[self.stem[order]]
        position = np.repeat((first - (counts.cumsum() - counts)).astype(np.int32), counts)
        position += np.arange(len(position), dtype=np.int32)
        columns = {name: values.to_numpy()[position] for name, values in self.stem_logs.drop(columns="stem").items()}
        rows = np.repeat(row[order].astype(np.int32), counts)
        return self._named(pd.DataFrame({"row": rows, **columns}, copy=False))

    def _named(self, logs: pd.DataFrame) -> pd.DataFrame:
        names = pd.Categorical.from_codes(logs["product"], self.products)
        return with_length_and_value(logs, self.settings).assign(product=names)

    def one_tree(self, row: int) -> tuple[Stems, pd.DataFrame] | None:
        """The stem and the logs of the live tree in that row of the file."""
        found = np.flatnonzero(self.data.rows["row"][self.live.index] == row)
        if not len(found):
            return None
        stem = self.stems_of(self.live.iloc[found[:1]])
        return stem, self._named(self.stem_logs[self.stem_logs["stem"] == self.stem[found[0]]])

    @property
    def large_tree_row(self) -> int:
        """A tree worth drawing: nine in ten are thinner."""
        by_size = np.argsort(self.live["dbh_cm"].to_numpy(), stable=True)
        return int(self.data.rows["row"][self.live.index[by_size[len(by_size) * 9 // 10]]])

    def _tree_rows(self) -> pd.DataFrame:
        stem = np.full(len(self.data.rows), -1)  # a gap has none
        stem[self.live.index] = self.stem
        return super()._tree_rows().assign(**{name: np.r_[m3, 0][stem] for name, m3 in self.stem_parts.items()})

    @property
    def answer(self) -> str:
        in_logs_percent = self.by_product["share_of_volume_percent"].sum()
        return f"{super().answer} Logs take {in_logs_percent:.0f}% of the wood."

    @property
    def headlines(self) -> list[Headline]:
        *figures, marked = super().headlines
        value = self.by_product["value_per_ha" if self.per_area else "value"].sum()
        label = "Value of logs per ha" if self.per_area else "Value of logs"
        return [*figures[:2], Headline(label, f"{value:,.0f}", "In the currency of the prices."), marked]

    @property
    def notes(self) -> list[str]:
        bark = "under" if self.settings.logs_under_bark else "over"
        notes = [*super().notes, f"Volumes count from the stump up, {bark} bark. Logs allow for no sweep or rot."]
        if self.settings.products == EXAMPLE_PRODUCTS:
            notes.append("The products and their prices are examples. Replace them with your own.")
        return notes

    def own_tables(self) -> dict[str, pd.DataFrame]:
        return super().own_tables() | {
            "products": self.by_product,
            "products_by_dbh_class": self.by_dbh_class,
            "products_by_plot": self.by_plot,
            "logs": self.logs,
        }


def cut_into_products(
    inventory: Inventory, stems_of: Callable[[pd.DataFrame], Stems], settings: CuttingSettings, progress: Progress
) -> Assortments:
    distinct, stem = distinct_trees(inventory.live, inventory.calibration.model.needs)

    def cut(start: int) -> tuple[pd.DataFrame, pd.DataFrame]:
        logs, parts = cut_stems(stems_of(distinct.iloc[start : start + STEMS_AT_ONCE]), settings)
        return logs.assign(stem=logs["stem"] + start), parts

    starts = range(0, len(distinct), STEMS_AT_ONCE)
    logs, parts = zip(*in_parallel(cut, starts, progress, lambda _: "Cutting the stems into logs"), strict=True)
    return Assortments(
        **{field.name: getattr(inventory, field.name) for field in fields(inventory)},
        stems_of=stems_of,
        stem=stem,
        stem_logs=pd.concat(logs, ignore_index=True),
        stem_parts=pd.concat(parts, ignore_index=True),
    )
