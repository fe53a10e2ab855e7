"""Whether one model's lead over another is more than chance. Units, not rows, are the evidence."""

from itertools import combinations

import numpy as np
import pandas as pd
from scipy import stats
from statsmodels.stats.multitest import multipletests

LEVEL = 0.05
TOO_FEW_UNITS = 5
BOOTSTRAP_UNITS = range(20, 5001)  # with fewer it names false winners, and with more the t interval is as good
RESAMPLES = 1000


def gap_intervals(squared_errors: pd.DataFrame, unit: np.ndarray, best: str, seed: int) -> pd.DataFrame:
    """The 95% interval of each model's RMSE minus that of the best, paired over units."""
    by_unit = squared_errors.groupby(unit)
    sums, sizes = by_unit.sum(), by_unit.size().to_numpy()
    count = len(sums)
    if count < TOO_FEW_UNITS:
        limits = np.full((2, sums.shape[1]), np.nan)
    elif count in BOOTSTRAP_UNITS:
        random = np.random.default_rng(seed)
        draws = np.array([np.bincount(random.integers(count, size=count), minlength=count) for _ in range(RESAMPLES)])
        rmse = np.sqrt(draws @ sums.to_numpy() / (draws @ sizes)[:, None])
        limits = np.quantile(rmse - rmse[:, [sums.columns.get_loc(best)]], [LEVEL / 2, 1 - LEVEL / 2], axis=0)
    else:
        standard_error = sums.sub(sums[best], axis=0).std().to_numpy() * np.sqrt(count) / sizes.sum()
        margin = stats.t.ppf(1 - LEVEL / 2, count - 1) * standard_error
        mse = squared_errors.mean()
        limits = np.sqrt(np.clip([mse - margin, mse + margin], 0, None)) - np.sqrt(mse[best])
    return pd.DataFrame({"gap_low": limits[0], "gap_high": limits[1]}, index=sums.columns)


def wilcoxon_pairs(errors: pd.DataFrame) -> pd.DataFrame:
    """Signed-rank tests between the columns, Holm-corrected. Empty where no pair could reach significance."""
    pairs = list(combinations(errors.columns, 2))
    if not pairs or len(pairs) * 2.0 ** (1 - len(errors)) > LEVEL:
        return pd.DataFrame(columns=["model", "other_model", "median_difference", "p", "p_holm", "significant"])
    differences = [(errors[first] - errors[second]).to_numpy() for first, second in pairs]
    method = "exact" if len(errors) <= 25 else "asymptotic"
    p = [stats.wilcoxon(difference, method=method).pvalue if difference.any() else 1.0 for difference in differences]
    significant, p_holm, *_ = multipletests(p, LEVEL, method="holm")
    return pd.DataFrame(pairs, columns=["model", "other_model"]).assign(
        median_difference=[np.median(difference) for difference in differences],
        p=p,
        p_holm=p_holm,
        significant=significant,
    )
