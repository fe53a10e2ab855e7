"""Library learners behind the `Trainer` contract. Each gets one thread, which keeps it reproducible."""

import json
from dataclasses import dataclass

import numpy as np
from sklearn.ensemble import RandomForestRegressor
from sklearn.svm import NuSVR
from xgboost import XGBRegressor

from forest_core.models.contract import Trained
from forest_core.models.kernels import KernelSum
from forest_core.models.trees import Tree, TreeSum


@dataclass(frozen=True)
class NuSvr:
    cost: float = 1.0
    nu: float = 0.5
    sharpness: float = 1.0  # the RBF kernel's gamma, in units of 1 / total variance of the inputs

    def train(self, inputs: np.ndarray, response: np.ndarray, units: np.ndarray, seed: int) -> KernelSum:
        gamma = self.sharpness / max(inputs.var(axis=0).sum(), 1e-12)
        fit = NuSVR(C=self.cost, nu=self.nu, gamma=gamma, tol=0.01, cache_size=50).fit(inputs, response)
        return KernelSum(fit.support_vectors_, fit.dual_coef_[0], fit.intercept_[0], gamma)


@dataclass(frozen=True)
class Forest:
    trees: int = 100
    inputs_per_split: int | float = 1 / 3  # a count, or a share
    min_leaf_rows: int = 5
    max_rows_per_tree: int = 4000  # bounds the forest's memory

    def train(self, inputs: np.ndarray, response: np.ndarray, units: np.ndarray, seed: int) -> "TrainedForest":
        forest = RandomForestRegressor(
            self.trees,
            max_features=self.inputs_per_split,
            min_samples_leaf=self.min_leaf_rows,
            max_samples=min(len(inputs), self.max_rows_per_tree),
            random_state=seed,
        )
        return TrainedForest(forest.fit(inputs, response))


@dataclass(frozen=True, eq=False)
class TrainedForest(Trained):
    forest: RandomForestRegressor

    def predict(self, inputs: np.ndarray) -> np.ndarray:
        return self.forest.predict(inputs)

    def portable(self) -> TreeSum:
        trees = [
            Tree.of(tree.children_left, tree.children_right, tree.feature, tree.threshold, tree.value[:, 0, 0])
            for tree in (estimator.tree_ for estimator in self.forest.estimators_)
        ]
        return TreeSum(tuple(trees), weight=1 / len(trees))


@dataclass(frozen=True)
class Boosting:
    rounds: int = 150
    depth: int = 3
    learning_rate: float = 0.05
    min_leaf_rows: int = 10
    row_share: float = 0.7
    bins: int = 64

    def train(self, inputs: np.ndarray, response: np.ndarray, units: np.ndarray, seed: int) -> "TrainedBoosting":
        boosted = XGBRegressor(
            n_estimators=self.rounds,
            max_depth=self.depth,
            learning_rate=self.learning_rate,
            min_child_weight=self.min_leaf_rows,
            subsample=self.row_share,
            max_bin=self.bins,
            random_state=seed,
            n_jobs=1,
        )
        return TrainedBoosting(boosted.fit(inputs, response))


@dataclass(frozen=True, eq=False)
class TrainedBoosting(Trained):
    boosted: XGBRegressor

    def predict(self, inputs: np.ndarray) -> np.ndarray:
        return self.boosted.predict(inputs)

    def portable(self) -> TreeSum:
        """XGBoost works in single precision, and goes left below a threshold but not at it."""
        described = json.loads(self.boosted.get_booster().save_raw("json"))["learner"]
        trees = []
        for tree in described["gradient_booster"]["model"]["trees"]:
            left, right, splits = (
                np.array(tree[name]) for name in ("left_children", "right_children", "split_indices")
            )
            values = np.array(tree["split_conditions"], np.float32)  # thresholds, and at the leaves their outputs
            trees.append(Tree.of(left, right, splits, np.nextafter(values, np.float32(-np.inf)), values))
        return TreeSum(tuple(trees), start=float(self.boosted.intercept_[0]), is_single_precision=True)
