"""The height-age curves as equations to fit. One entry in `FORMS` adds one to the contest, page and downloads."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from forest_core.errors import FitError
from forest_core.field import height_age
from forest_core.field.height_age import AGE, FROM_AGE, FROM_HEIGHT, HEIGHT
from forest_core.models.contract import Fitted
from forest_core.models.equations import Equation, FittedEquation, catalogue
from forest_core.models.least_squares import Nonlinear, linear_equation
from forest_core.models.stored import unstored


def is_polymorphic(form: Equation) -> bool:
    """Such a curve gives a plot's height from its own height at another age, so each site has a shape of its own."""
    return FROM_HEIGHT in form.inputs


@dataclass(frozen=True, eq=False)
class SiteCurve(Fitted, kind="site_curve"):
    """A family of curves, one through every height and age."""

    fit: FittedEquation
    months_per_age_unit: float = 1
    unit_fits: pd.DataFrame | None = unstored()  # of the paper's curve: `level`, `b0`, `b1` and `r2` by `unit_number`

    def project(self, height_m: Any, from_age_months: Any, to_age_months: Any) -> np.ndarray:
        height, start, end = np.broadcast_arrays(np.atleast_1d(height_m), from_age_months, to_age_months)
        start, end = start / self.months_per_age_unit, end / self.months_per_age_unit
        if is_polymorphic(self.fit.equation):
            return self.fit.predict(pd.DataFrame({FROM_HEIGHT: height, FROM_AGE: start, AGE: end}))
        with np.errstate(all="ignore"):
            guide_at_start, guide_at_end = (self.fit.predict(pd.DataFrame({AGE: age})) for age in (start, end))
            return height_age.anamorphic(height, guide_at_start, guide_at_end)

    def site_index_m(self, rows: pd.DataFrame, index_age_months: float) -> np.ndarray:
        return self.project(rows[HEIGHT], rows[AGE], index_age_months)

    def predict(self, table: pd.DataFrame) -> np.ndarray:
        """From the plot's other measurement, or from age alone where there is none."""
        if FROM_AGE in table:
            return self.project(table[FROM_HEIGHT], table[FROM_AGE], table[AGE])
        return self.fit.predict(table)

    @property
    def needs(self) -> tuple[str, ...]:
        return self.fit.needs

    @property
    def equations(self) -> dict[str, FittedEquation]:
        return self.fit.equations

    @property
    def in_words(self) -> str:
        named = self.fit.named_estimates.items()
        unit = "months" if self.months_per_age_unit == 1 else "years"
        return f"{', '.join(f'{name} = {value:.6g}' for name, value in named)}, for height h in m and age t in {unit}."

    def rising(self, rows: pd.DataFrame) -> "SiteCurve":
        """Itself, unless it says that the typical plot of `rows` does not grow."""
        height_m, age_months = rows[HEIGHT].median(), rows[AGE].median()
        if not self.project(height_m, age_months, 1.1 * age_months)[0] > height_m:
            raise FitError("the fitted curve does not rise with age")
        return self


def _ages(rows: pd.DataFrame) -> np.ndarray:
    return rows[AGE].to_numpy()


def _bailey_clutter_start(rows: pd.DataFrame) -> Sequence[float]:
    return [*SCHUMACHER.fit(rows).estimates, 1]


def _asymptote_m(rows: pd.DataFrame) -> float:
    return 1.3 * rows[HEIGHT].quantile(0.99)


def _rate(rows: pd.DataFrame) -> float:
    return 1 / rows[AGE].median()


def _polymorphic(
    key: str, name: str, exponent_latex: str, project: Callable[..., np.ndarray], **starts: Callable[..., float]
) -> Equation:
    return Equation(
        key=f"{key}_polymorphic",
        name=f"{name}, polymorphic",
        formula=f"h_2 = a\\,(h_1/a)^{{{exponent_latex}}}",
        response=HEIGHT,
        inputs=(FROM_HEIGHT, FROM_AGE, AGE),
        parameters=("a", *starts),
        curve=lambda pairs, b: project(pairs[FROM_HEIGHT].to_numpy(), pairs[FROM_AGE].to_numpy(), _ages(pairs), *b),
        solve=Nonlinear(lambda pairs: [_asymptote_m(pairs), *(start(pairs) for start in starts.values())]),
    )


SCHUMACHER = linear_equation(
    key="schumacher",
    name="Schumacher",
    formula=r"\ln h = b_0 + b_1/t",
    response=HEIGHT,
    inputs=(AGE,),
    parameters=("b0", "b1"),
    terms=lambda rows: [1.0, 1 / _ages(rows)],
    logarithmic=True,
)
FORMS = catalogue(
    SCHUMACHER,
    Equation(
        key="chapman_richards",
        name="Chapman-Richards",
        formula=r"h = a\,(1 - e^{-kt})^c",
        response=HEIGHT,
        inputs=(AGE,),
        parameters=("a", "k", "c"),
        curve=lambda rows, b: height_age.chapman_richards(_ages(rows), *b),
        solve=Nonlinear(lambda rows: [_asymptote_m(rows), _rate(rows), 1]),
    ),
    Equation(
        key="bailey_clutter",
        name="Bailey-Clutter",
        formula=r"\ln h = b_0 + b_1 t^{-c}",
        response=HEIGHT,
        inputs=(AGE,),
        parameters=("b0", "b1", "c"),
        curve=lambda rows, b: height_age.bailey_clutter(_ages(rows), *b),
        solve=Nonlinear(_bailey_clutter_start, logarithmic=True),
    ),
    _polymorphic("schumacher", "Schumacher", "t_1/t_2", height_age.schumacher_polymorphic),
    _polymorphic(
        "bailey_clutter", "Bailey-Clutter", "(t_1/t_2)^c", height_age.bailey_clutter_polymorphic, c=lambda pairs: 0.8
    ),
    _polymorphic(
        "chapman_richards",
        "Chapman-Richards",
        r"\ln(1 - e^{-k t_2}) / \ln(1 - e^{-k t_1})",
        height_age.chapman_richards_polymorphic,
        k=_rate,
    ),
)
