"""The classical rivals: the group's mean, and a linear model with a shrunken intercept for each species."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.optimize import minimize_scalar

from forest_core.errors import FitError
from forest_core.increment.models.inputs import Inputs
from forest_core.increment.wording import input_label
from forest_core.models.contract import Fitted, Model
from forest_core.models.learners import Encoding
from forest_core.models.stored import Floats, NamedFloats

RESPONSE = "increment_cm_year"
NUMBER_RIDGE, CATEGORY_RIDGE = 1e-4, 2.0  # in rows: collinear inputs stay solvable, and a rare category modest


@dataclass(frozen=True)
class GroupMean(Model):
    def fit(self, table: pd.DataFrame, seed: int = 0) -> "FittedGroupMean":
        groups = table.groupby("group")[RESPONSE]
        return FittedGroupMean(groups.mean(), groups.sem(), table[RESPONSE].mean())


@dataclass(frozen=True, eq=False)
class FittedGroupMean(Fitted, kind="group_means"):
    means: NamedFloats
    std_errors: NamedFloats
    overall: float

    def predict(self, table: pd.DataFrame) -> np.ndarray:
        return self.means.reindex(table["group"]).fillna(self.overall).to_numpy()

    @property
    def needs(self) -> tuple[str, ...]:
        return ("group",)

    def coefficients(self) -> pd.DataFrame:
        table = (
            pd.DataFrame({"estimate": self.means, "std_error": self.std_errors}).rename_axis("stratum").reset_index()
        )
        return table.assign(parameter="Mean")


@dataclass(frozen=True)
class Linear(Model):
    """A mixed model with species as the random effect, by REML on sums per species, so thousands of them are cheap."""

    inputs: Inputs

    def fit(self, table: pd.DataFrame, seed: int = 0) -> "FittedLinear":
        values = self.inputs(table)
        encoding = Encoding.of(values)
        columns = np.column_stack([np.ones(len(table)), encoding.encode(values), table[RESPONSE]])
        terms, numbers = columns.shape[1] - 1, len(encoding.mean)
        if (spare_rows := len(table) - terms) < 2:
            raise FitError(f"{len(table)} trees are too few for {terms} coefficients")
        by_species = pd.DataFrame(columns).groupby(table["species"].array)
        sums, counts = by_species.sum().to_numpy(), by_species.size()
        ridge = np.diag([0, *[NUMBER_RIDGE] * numbers, *[CATEGORY_RIDGE] * (terms - 1 - numbers), 1e-12])
        products, sizes = columns.T @ columns + ridge, counts.to_numpy()

        def absorbed(ratio: float) -> np.ndarray:
            """[X y]' V⁻¹ [X y], where `ratio` is the species' variance over the residual one."""
            return products - (sums.T * (ratio / (1 + ratio * sizes))) @ sums

        def deviance(ln_ratio: float) -> float:
            ln_pivots = 2 * np.log(np.diag(np.linalg.cholesky(absorbed(np.exp(ln_ratio)))))
            return np.log1p(np.exp(ln_ratio) * sizes).sum() + ln_pivots[:-1].sum() + spare_rows * ln_pivots[-1]

        ratio = np.exp(minimize_scalar(deviance, bounds=(-12, 6), method="bounded").x) if len(sizes) > 1 else 0.0
        system = absorbed(ratio)
        inverse = np.linalg.inv(system[:-1, :-1])
        weights = inverse @ system[:-1, -1]
        variance = max(system[-1, -1] - weights @ system[:-1, -1], 0) / spare_rows
        effects = ratio / (1 + ratio * sizes) * (sums[:, -1] - sums[:, :-1] @ weights)
        return FittedLinear(self.inputs, encoding, weights, variance * inverse, pd.Series(effects, counts.index))


@dataclass(frozen=True, eq=False)
class FittedLinear(Fitted, kind="linear_growth"):
    inputs: Inputs
    encoding: Encoding
    weights: Floats  # the intercept, then one for each encoded input
    covariance: Floats
    species_effects: NamedFloats

    @property
    def _terms(self) -> list[tuple[str, str]]:
        """The input behind each weight after the intercept, and its category if it has them."""
        categories = [(name, label) for name, labels in self.encoding.categories.items() for label in labels]
        return [*((name, "") for name in self.encoding.mean.index), *categories]

    def predict(self, table: pd.DataFrame) -> np.ndarray:
        return self.weights[0] + self.effect(table, self.inputs.names)

    def effect(self, table: pd.DataFrame, names: Sequence[str]) -> np.ndarray:
        """What the species and these inputs add. An unseen species is an average one."""
        position, species = pd.factorize(table["species"].array)
        effect = self.species_effects.reindex(species, fill_value=0.0).to_numpy()[position]
        if not names:
            return effect
        wanted = [name in names for name, _ in self._terms]
        return effect + self.encoding.encode(self.inputs(table)) @ (self.weights[1:] * wanted)

    @property
    def needs(self) -> tuple[str, ...]:
        return (*self.inputs.columns, "species")

    def coefficients(self) -> pd.DataFrame:
        """In the inputs' own units."""
        numbers = slice(1, len(self.encoding.mean) + 1)
        unscale = np.eye(len(self.weights))
        unscale[numbers, numbers] = np.diag(1 / self.encoding.spread)
        unscale[0, numbers] = -self.encoding.mean / self.encoding.spread
        names = [f"{input_label(name)} = {label}".removesuffix(" = ") for name, label in self._terms]
        shared = {
            "stratum": "",
            "parameter": ["Intercept", *names],
            "estimate": unscale @ self.weights,
            "std_error": np.sqrt(np.diag(unscale @ self.covariance @ unscale.T)),
        }
        effects = self.species_effects if len(self.species_effects) > 1 else self.species_effects[:0]
        species = {"stratum": effects.index, "parameter": "Species effect", "estimate": effects.to_numpy()}
        return pd.concat([pd.DataFrame(shared), pd.DataFrame(species)], ignore_index=True)
