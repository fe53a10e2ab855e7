"""Library learners behind the `Trainer` contract. Each gets one thread, which keeps it reproducible."""

from dataclasses import dataclass

import numpy as np
from sklearn.ensemble import RandomForestRegressor
from sklearn.svm import NuSVR
from xgboost import XGBRegressor


@dataclass(frozen=True)
class NuSvr:
    cost: float = 1.0
    nu: float = 0.5
    sharpness: float = 1.0  # the RBF kernel's gamma, in units of 1 / total variance of the inputs

    def train(self, inputs: np.ndarray, response: np.ndarray, units: np.ndarray, seed: int) -> NuSVR:
        gamma = self.sharpness / max(inputs.var(axis=0).sum(), 1e-12)
        return NuSVR(C=self.cost, nu=self.nu, gamma=gamma, tol=0.01, cache_size=50).fit(inputs, response)


@dataclass(frozen=True)
class Forest:
    trees: int = 100
    inputs_per_split: int | float = 1 / 3  # a count, or a share
    min_leaf_rows: int = 5
    max_rows_per_tree: int = 4000  # bounds the forest's memory

    def train(self, inputs: np.ndarray, response: np.ndarray, units: np.ndarray, seed: int) -> RandomForestRegressor:
        return RandomForestRegressor(
            self.trees,
            max_features=self.inputs_per_split,
            min_samples_leaf=self.min_leaf_rows,
            max_samples=min(len(inputs), self.max_rows_per_tree),
            random_state=seed,
        ).fit(inputs, response)


@dataclass(frozen=True)
class Boosting:
    rounds: int = 150
    depth: int = 3
    learning_rate: float = 0.05
    min_leaf_rows: int = 10
    row_share: float = 0.7
    bins: int = 64

    def train(self, inputs: np.ndarray, response: np.ndarray, units: np.ndarray, seed: int) -> XGBRegressor:
        return XGBRegressor(
            n_estimators=self.rounds,
            max_depth=self.depth,
            learning_rate=self.learning_rate,
            min_child_weight=self.min_leaf_rows,
            subsample=self.row_share,
            max_bin=self.bins,
            random_state=seed,
            n_jobs=1,
        ).fit(inputs, response)
