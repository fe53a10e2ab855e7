"""What the taper learners are told about each section."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from forest_core.allometry.taper_fitting import relative_heights
from forest_core.models.inputs import AsMeasured, Inputs


@dataclass(frozen=True)
class StemInputs(Inputs, kind="stem_inputs"):
    of_the_tree: tuple[str, ...]

    def __call__(self, table: pd.DataFrame) -> pd.DataFrame:
        z = relative_heights(table)
        return table[list(self.of_the_tree)].assign(
            z=z,
            butt=np.log(table["section_height_m"] + 0.3),  # these two stretch the ends, where a stem bends most
            tip=np.sqrt(1 - z),
            stoutness=table["dbh_cm"] / table["height_m"],
        )

    @property
    def columns(self) -> tuple[str, ...]:
        return (*self.of_the_tree, "section_height_m")


@dataclass(frozen=True)
class PapersInputs(AsMeasured, kind="papers_stem_inputs"):
    names: tuple[str, ...] = ("section_height_m", "dbh_cm", "height_m")

    def __call__(self, table: pd.DataFrame) -> pd.DataFrame:
        return super().__call__(table).assign(z=relative_heights(table))
