"""Can the strata share one equation?"""

from typing import NamedTuple

import pandas as pd
from scipy import stats

from forest_core.models.contract import POOLED, Fitted


class SharedEquationTest(NamedTuple):
    strata: int
    f: float
    df_numerator: int
    df_denominator: int
    p: float


def shared_equation_test(trees: pd.DataFrame, by_stratum: Fitted) -> SharedEquationTest | None:
    """The F test of one equation against one per stratum, among the strata large enough to have their own."""
    own = {stratum: fit for stratum, fit in by_stratum.equations.items() if stratum != POOLED}
    if len(own) < 2:
        return None
    equation = next(iter(own.values())).equation
    sizes, terms = trees["stratum"].value_counts(), len(equation.parameters)
    tested = trees[trees["stratum"].isin(list(own))]
    pooled_sse = equation.fit(tested).sigma ** 2 * (len(tested) - terms)
    separate_sse = sum(fit.sigma**2 * (sizes[stratum] - terms) for stratum, fit in own.items())
    df_numerator, df_denominator = (len(own) - 1) * terms, len(tested) - len(own) * terms
    f = (pooled_sse - separate_sse) / df_numerator / (separate_sse / df_denominator)
    return SharedEquationTest(len(own), f, df_numerator, df_denominator, stats.f.sf(f, df_numerator, df_denominator))
