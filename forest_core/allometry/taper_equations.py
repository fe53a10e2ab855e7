"""The taper equations. A record in `EQUATIONS` adds one to the contest, the explorer and the downloads."""

from itertools import product
from typing import Any

import numpy as np
from numpy import cos, exp, log, pi, sin, sqrt
from scipy.optimize import least_squares

from forest_core.allometry.taper_fitting import Point, Terms, solve_exponential, solve_linear, stacked, taper_equation
from forest_core.errors import FitError
from forest_core.models.equations import Equation, catalogue
from forest_core.models.least_squares import weighted_sum

MOST_AT_THE_TIP = 0.25  # of the DBH, for typed coefficients
UPPER_JOINS, LOWER_JOINS = (0.5, 0.65, 0.8, 0.9), (0.03, 0.06, 0.12, 0.25)


def _exponential(terms: Terms, parameters: str, factors: str = "", dbh_power: int = 0, **record: Any) -> Equation:
    """d = D^dbh_power × exp(b · terms). The `factors` are the coefficients whose logarithms stand in that sum."""
    is_factor = np.isin(parameters.split(), factors.split())

    def curve(at: Point, estimates: np.ndarray) -> np.ndarray:
        return at.D**dbh_power * exp(weighted_sum(terms(at), np.where(is_factor, log(estimates), estimates)))

    def solve(at: Point, diameters_cm: np.ndarray) -> np.ndarray:
        weights = solve_exponential(stacked(terms(at)), diameters_cm, at.D**dbh_power)
        return np.where(is_factor, exp(weights), weights)

    return taper_equation(parameters=tuple(parameters.split()), curve=curve, solve=solve, **record)


def _kozak_1988(at: Point) -> list[Any]:
    D, H, _, z, _, p = at
    root = sqrt(z)
    ln_x = log((1 - root) / (1 - sqrt(p)))
    return [1, log(D), D, *(ln_x * term for term in (z**2, log(z + 0.001), root, exp(z), D / H))]


def _kozak_2004(at: Point) -> list[Any]:
    D, H, _, z, hb, _ = at
    q = 1 - np.cbrt(z)
    x = q / (1 - np.cbrt(hb / H))
    ln_x = log(x)
    exponent = ((z**2) ** 2, exp(-D / H), exp(0.1 * ln_x), 1 / D, exp(q * log(H)), x)
    return [1, log(D), log(H), *(ln_x * term for term in exponent)]


def _bi_2000(at: Point) -> list[Any]:
    D, H, _, z, hb, _ = at
    s = sin(pi * z / 2)
    ln_base = log(log(s) / log(sin(pi / 2 * np.where(hb < H, hb / H, np.nan))))
    return [ln_base * term for term in (1, s, cos(3 * pi * z / 2), s / z, D, z * sqrt(D), z * sqrt(H))]


def _segments(z: np.ndarray, upper_join: float, lower_join: float) -> list[np.ndarray]:
    return [z - 1, z**2 - 1, np.maximum(upper_join - z, 0) ** 2, np.maximum(lower_join - z, 0) ** 2]


def _max_burkhart(at: Point, estimates: np.ndarray) -> np.ndarray:
    return at.D * sqrt(np.maximum(weighted_sum(_segments(at.z, *estimates[:2]), estimates[2:]), 0))


def _solve_max_burkhart(at: Point, diameters_cm: np.ndarray) -> np.ndarray:
    """With its two joins fixed the equation is linear in (d/D)², so a grid of joins gives the start."""
    weight = at.D**2 / diameters_cm  # turns an error in (d/D)² into one in d

    def residuals(estimates: np.ndarray) -> np.ndarray:
        return _max_burkhart(at, estimates) - diameters_cm

    def slopes(estimates: np.ndarray) -> np.ndarray:
        joins = [2 * estimates[4 + join] * np.maximum(estimates[join] - at.z, 0) for join in (0, 1)]
        fitted = _max_burkhart(at, estimates)
        return (stacked([*joins, *_segments(at.z, *estimates[:2])]) * np.where(fitted > 0, at.D**2 / fitted / 2, 0)).T

    starts = [
        np.r_[upper, lower, solve_linear(stacked(_segments(at.z, upper, lower)) * weight, diameters_cm)]
        for upper, lower in product(UPPER_JOINS, LOWER_JOINS)
        if at.z.min() < lower and upper < at.z.max()
    ]
    if not starts:
        raise FitError("it needs sections from both the butt and the upper half of the stem")
    start = min(starts, key=lambda estimates: np.sum(residuals(estimates) ** 2))
    bounds = [0, 0, *[-np.inf] * 4], [1, 1, *[np.inf] * 4]
    return least_squares(residuals, start, slopes, bounds, x_scale="jac", ftol=1e-7, max_nfev=60).x


EQUATIONS = catalogue(
    _exponential(
        _kozak_1988,
        "a0 a1 a2 b1 b2 b3 b4 b5",
        factors="a0 a2",
        key="kozak_1988",
        name="Kozak 1988",
        formula=(
            r"d = a_0 D^{a_1} a_2^D X^c, \quad X = \frac{1 - \sqrt z}{1 - \sqrt p}",
            r"c = b_1 z^2 + b_2 \ln(z + 0.001)",
            r"{} + b_3 \sqrt z + b_4 e^z + b_5 D/H",
        ),
    ),
    _exponential(
        _kozak_2004,
        "a0 a1 a2 b1 b2 b3 b4 b5 b6",
        factors="a0",
        key="kozak_2004",
        name="Kozak 2004",
        formula=(
            r"d = a_0 D^{a_1} H^{a_2} X^c",
            r"Q = 1 - z^{1/3}, \quad X = \frac{Q}{1 - (h_b/H)^{1/3}}",
            r"c = b_1 z^4 + b_2 e^{-D/H} + b_3 X^{0.1}",
            r"{} + b_4/D + b_5 H^Q + b_6 X",
        ),
    ),
    taper_equation(
        key="max_burkhart",
        name="Max-Burkhart",
        formula=(
            r"(d/D)^2 = b_1 (z - 1) + b_2 (z^2 - 1)",
            r"{} + b_3 \max(a_1 - z, 0)^2 + b_4 \max(a_2 - z, 0)^2",
        ),
        parameters=("a1", "a2", "b1", "b2", "b3", "b4"),
        curve=_max_burkhart,
        solve=_solve_max_burkhart,
    ),
    taper_equation(
        key="schopfer",
        name="Schöpfer",
        formula=(r"d/D = b_0 + b_1 z + b_2 z^2", r"{} + b_3 z^3 + b_4 z^4 + b_5 z^5"),
        parameters=("b0", "b1", "b2", "b3", "b4", "b5"),
        curve=lambda at, estimates: at.D * np.polyval(estimates[::-1], at.z),
        solve=lambda at, diameters_cm: solve_linear(np.vander(at.z, 6, increasing=True).T, diameters_cm / at.D),
        relative=True,
    ),
    _exponential(
        _bi_2000,
        "b0 b1 b2 b3 b4 b5 b6",
        dbh_power=1,
        key="bi_2000",
        name="Bi 2000",
        formula=(
            r"d/D = \left[\frac{\ln s}{\ln \sin(\pi h_b / 2H)}\right]^c",
            r"s = \sin(\pi z / 2)",
            r"c = b_0 + b_1 s + b_2 \cos(3 \pi z / 2)",
            r"{} + b_3 s/z + b_4 D + b_5 z \sqrt D + b_6 z \sqrt H",
        ),
    ),
    _exponential(
        lambda at: [1, log(at.D), log(at.H - at.h), log(at.H)],
        "b0 b1 b2 b3",
        factors="b0",
        key="demaerschalk",
        name="Demaerschalk",
        formula=(r"d = b_0 D^{b_1} (H - h)^{b_2} H^{b_3}",),
    ),
)
