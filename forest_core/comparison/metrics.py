"""Each score, defined once. An error is predicted − observed, so a positive bias is an overestimate."""

import numpy as np


def percent_errors(observed: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    return 100 * (predicted - observed) / observed


def rmse(observed: np.ndarray, predicted: np.ndarray) -> float:
    return float(np.sqrt(np.mean((predicted - observed) ** 2)))


def scores(observed: np.ndarray, predicted: np.ndarray) -> dict[str, float]:
    error = predicted - observed
    with np.errstate(divide="ignore", invalid="ignore"):  # a constant has no correlation
        return {
            "rmse": rmse(observed, predicted),
            "rmse_percent": 100 * rmse(observed, predicted) / observed.mean(),
            "mae": np.abs(error).mean(),
            "bias": error.mean(),
            "bias_percent": 100 * error.mean() / observed.mean(),
            "r2": 1 - (error**2).mean() / observed.var(),
            "r": np.mean((observed - observed.mean()) * predicted) / (observed.std() * predicted.std()),
        }
