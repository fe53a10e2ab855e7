"""What a learner is told about each row: numbers, and text for categories."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np
import pandas as pd

from forest_core.models.stored import Stored


class Inputs(Stored, ABC):
    @abstractmethod
    def __call__(self, table: pd.DataFrame) -> pd.DataFrame: ...

    @property
    @abstractmethod
    def columns(self) -> tuple[str, ...]:
        """Those that it reads."""


@dataclass(frozen=True)
class AsMeasured(Inputs, kind="as_measured"):
    names: tuple[str, ...]

    def __call__(self, table: pd.DataFrame) -> pd.DataFrame:
        return table[list(self.names)]

    @property
    def columns(self) -> tuple[str, ...]:
        return self.names


class SizesInLogs(AsMeasured, kind="sizes_in_logs"):
    def __call__(self, table: pd.DataFrame) -> pd.DataFrame:
        inputs = super().__call__(table).assign(dbh_cm=np.log(table["dbh_cm"]))
        if "height_m" not in self.names:
            return inputs
        # Slenderness tells most about form, and trees of rules cannot build it from its two parts.
        slenderness = table["height_m"] / table["dbh_cm"]
        return inputs.assign(height_m=np.log(table["height_m"]), slenderness=np.log(slenderness))
