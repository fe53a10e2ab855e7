"""The figures on repeated trials in docs/breeding.md: python -m tests.breeding.repeated_trials"""

import pandas as pd

from forest_core.threads import limit_blas
from tests.breeding.trials import select, trial

TRUE_H2 = 4 * 0.12 / 1.22


def judged(seed, families):
    """One simulated trial's estimates against its own true values."""
    trees = trial(seed, families, survival=0.85)
    selection = select(trees)
    h2 = selection.genetics.ratios["h2_individual"]
    found = {"h2": h2.estimate, "h2_covered": h2.low <= TRUE_H2 <= h2.high}
    if not selection.can_rank:
        return found
    truth, table, gain = trees.groupby("family")["truth"].first(), selection.families, selection.gains.loc["replant"]
    lead = (truth - truth.mean())[table.index]
    return found | {
        "gain": gain["gain"],
        "true_gain": lead[selection.kept].mean(),
        "gain_covered": gain["low"] <= lead[selection.kept].mean() <= gain["high"],
        "families_covered": lead.between(table["low"], table["high"]).mean(),
    }


def averages(trials, families):
    return pd.DataFrame([judged(seed, families) for seed in range(trials)], dtype=float).mean()


if __name__ == "__main__":
    limit_blas()
    print(pd.DataFrame({families: averages(400, families) for families in (20, 100)}))
    empty = [select(trial(seed, variances=(0, 0, 0.2), survival=0.85)) for seed in range(1000)]
    print("False claims by REML:", sum(one.is_established for one in empty))
    print("False claims by ANOVA:", sum(one.genetics.anova.p <= 0.05 for one in empty))
