"""Fits every candidate on the same folds."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from time import thread_time

import numpy as np
import pandas as pd

from forest_core.comparison.folds import Folds
from forest_core.comparison.outcome import Candidate, Comparison
from forest_core.errors import FitError, InputError
from forest_core.models.contract import Fitted
from forest_core.threads import Progress, in_parallel, no_progress

FINAL = None
SMALLEST_ROWS = 100


@dataclass(frozen=True)
class _Attempt:
    seconds: float  # of processor time, so that waiting for other fits does not count
    predicted: np.ndarray | None = None
    fitted: Fitted | None = None  # only the final fit is kept, because forests are large
    failure: str = ""


def select_candidates(offered: Sequence[Candidate], keys: Sequence[str] | None) -> list[Candidate]:
    """Those that the user asked for, or all."""
    available = [candidate.key for candidate in offered]
    if absent := [key for key in keys or () if key not in available]:
        raise InputError(
            f"Model {', '.join(absent)} does not run with these columns and this method. "
            f"Set `models` to some of: {', '.join(available)}."
        )
    return [candidate for candidate in offered if not keys or candidate.key in keys]


def fit_seed(seed: int, key: str, fold: object) -> int:
    """A model's numbers must not depend on which others run, or in what order."""
    return zlib.crc32(f"{seed} {key} {fold}".encode()) % 2**31


def fit_candidate(candidate: Candidate, rows: pd.DataFrame, seed: int, fold: object) -> Fitted:
    """Raises `FitError` where the rows do not suit the model. Any other error is a bug."""
    try:
        return candidate.model.fit(rows, fit_seed(seed, candidate.key, fold))
    except np.linalg.LinAlgError:
        raise FitError("the rows vary too little to tell its terms apart") from None


def compare(
    rows: pd.DataFrame,
    response: str,
    candidates: Sequence[Candidate],
    folds: Folds,
    seed: int,
    progress: Progress = no_progress,
    is_size: bool = True,
) -> Comparison:
    """`is_size` says that the response cannot be negative, so a model that says otherwise is not recommended."""
    rows = rows.assign(unit=folds.unit)
    held_out = {fold: folds.fold == fold for fold in folds.labels}
    smallest = rows.nsmallest(SMALLEST_ROWS, response)

    def attempt(job: tuple[Candidate, object]) -> _Attempt:
        candidate, fold = job
        started = thread_time()
        training, judged = (rows, smallest) if fold is FINAL else (rows[~held_out[fold]], rows[held_out[fold]])
        try:
            fitted = fit_candidate(candidate, training, seed, fold)
            predicted = fitted.predict(judged)
            if not (np.abs(predicted) < 1e100).all():
                raise FitError("some predictions are not finite")
        except FitError as error:
            return _Attempt(thread_time() - started, failure=str(error))
        return _Attempt(thread_time() - started, predicted, fitted if fold is FINAL else None)

    jobs = [(candidate, fold) for candidate in candidates for fold in [*held_out, FINAL]]
    attempts = iter(in_parallel(attempt, jobs, progress, lambda job: f"Fitting {job[0].label}"))
    predictions, fitted, failures, seconds, negative = {}, {}, {}, {}, set()
    for key in [candidate.key for candidate in candidates]:
        *by_fold, final = tries = [next(attempts) for _ in range(len(held_out) + 1)]
        seconds[key] = sum(one.seconds for one in tries)
        if final.fitted is None or any(one.failure for one in tries):
            failures[key] = next(one.failure for one in reversed(tries) if one.failure)
            continue
        fitted[key], predictions[key] = final.fitted, np.empty(len(rows))
        for mask, one in zip(held_out.values(), by_fold, strict=True):
            predictions[key][mask] = one.predicted
        if is_size and any(np.any(np.asarray(one.predicted) < 0) for one in tries):
            negative.add(key)
    if not fitted:
        reasons = "; ".join(f"{candidate.label}: {failures[candidate.key]}" for candidate in candidates[:4])
        raise InputError(f"No model could be fitted ({reasons}). Check the columns, or add rows that vary more.")
    return Comparison(
        rows=rows,
        response=response,
        candidates={candidate.key: candidate for candidate in candidates},
        folds=folds,
        held_out=pd.DataFrame(predictions, index=rows.index),
        fitted=fitted,
        failures=failures,
        negative=frozenset(negative),
        seconds=seconds,
        seed=seed,
    )
