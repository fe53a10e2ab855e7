"""The seven membership shapes of a fuzzy system, each with the derivatives that training needs."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from forest_core.models.stored import Floats, Stored

NARROWEST = 0.02  # in standard deviations of the input; a vertical edge would have no gradient

Ramp = Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]
"""Height and slope of an edge that rises from its foot at 0 to its shoulder at 1."""

Curve = tuple[np.ndarray, list[np.ndarray]]
"""Degrees of membership, and their derivative by each parameter."""


@dataclass(frozen=True)
class Shape:
    parameter_names: tuple[str, ...]
    curve: Callable[..., Curve]
    start: Callable[[np.ndarray, np.ndarray], list[np.ndarray]]
    """Parameters from centres and their spacing, such that neighbours cross at about one half."""
    repair: Callable[[np.ndarray], np.ndarray]
    """Valid parameters close to those that a gradient step has reached."""


@dataclass(frozen=True)
class Memberships(Stored, kind="memberships"):
    shape: str
    parameters: Floats
    """Indexed by input, membership and parameter."""

    @classmethod
    def spanning(cls, shape: str, lowest: np.ndarray, highest: np.ndarray, count: int) -> "Memberships":
        """`count` evenly spaced memberships over the range of each input."""
        spacing = np.where(highest > lowest, highest - lowest, 1.0)[:, None] / (count - 1)
        centres = lowest[:, None] + spacing * np.arange(count)
        return cls(shape, np.stack(np.broadcast_arrays(*SHAPES[shape].start(centres, spacing)), axis=-1))

    @property
    def parameter_names(self) -> tuple[str, ...]:
        return SHAPES[self.shape].parameter_names

    def degrees(self, inputs: np.ndarray) -> np.ndarray:
        """For rows of inputs, the degrees indexed by input, membership and row."""
        return self.curves(inputs)[0]

    def curves(self, inputs: np.ndarray) -> Curve:
        values = np.ascontiguousarray(inputs.T)[:, None]
        return SHAPES[self.shape].curve(values, *self.parameters.transpose(2, 0, 1)[..., None])

    def moved(self, step: np.ndarray) -> "Memberships":
        return replace(self, parameters=SHAPES[self.shape].repair(self.parameters + step))


def _straight(t: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    height = t.clip(0, 1)
    return height, height == t


def _spline(t: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    from_middle = t.clip(0, 1) - 0.5
    distance = np.abs(from_middle)
    return 0.5 + 2 * from_middle * (1 - distance), 2 - 4 * distance


def _half_gaussian(t: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The foot lies two standard deviations from the shoulder."""
    below = np.maximum(1 - t, 0)
    height = np.exp(-2 * below**2)
    return height, 4 * below * height


def _logistic(t: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """As steep at its middle as the straight edge."""
    height = 0.5 + 0.5 * np.tanh(2 * t - 1)
    return height, 4 * height * (1 - height)


def _plateau(ramp: Ramp, x: np.ndarray, *corners: np.ndarray) -> Curve:
    """A rising edge times a falling one."""
    left_foot, left_shoulder, right_shoulder, right_foot = corners
    left_scale, right_scale = 1 / (left_shoulder - left_foot), 1 / (right_shoulder - right_foot)
    left, right = (x - left_foot) * left_scale, (x - right_foot) * right_scale
    (rise, rise_slope), (fall, fall_slope) = ramp(left), ramp(right)
    by_left, by_right = fall * rise_slope * -left_scale, rise * fall_slope * -right_scale
    by_left_shoulder, by_right_shoulder = by_left * left, by_right * right
    return rise * fall, [by_left - by_left_shoulder, by_left_shoulder, by_right_shoulder, by_right - by_right_shoulder]


def _triangle(x: np.ndarray, left_foot: np.ndarray, peak: np.ndarray, right_foot: np.ndarray) -> Curve:
    degrees, (by_left, by_rise, by_fall, by_right) = _plateau(_straight, x, left_foot, peak, peak, right_foot)
    return degrees, [by_left, by_rise + by_fall, by_right]


def _gaussian(x: np.ndarray, centre: np.ndarray, width: np.ndarray) -> Curve:
    z = (x - centre) / width
    degrees = np.exp(-0.5 * z**2)
    by_centre = degrees * z / width
    return degrees, [by_centre, by_centre * z]


def _bell(x: np.ndarray, centre: np.ndarray, width: np.ndarray, steepness: np.ndarray) -> Curve:
    """1 / (1 + |z|^(2 steepness)), written with tanh so that it cannot overflow."""
    z = np.where(x == centre, 1e-12, (x - centre) / width)
    log_distance = np.log(np.abs(z))
    degrees = 0.5 - 0.5 * np.tanh(steepness * log_distance)
    slope = 2 * degrees * (1 - degrees)
    by_width = slope * (steepness / width)
    return degrees, [by_width / z, by_width, -slope * log_distance]


def _in_order(corners: np.ndarray) -> np.ndarray:
    gaps = NARROWEST * np.arange(corners.shape[-1])
    return np.maximum.accumulate(corners - gaps, axis=-1) + gaps


def _positive_after_centre(parameters: np.ndarray) -> np.ndarray:
    return np.concatenate([parameters[..., :1], np.maximum(parameters[..., 1:], NARROWEST)], axis=-1)


def _with_edges(ramp: Ramp, shoulder: float, foot: float) -> Shape:
    return Shape(
        ("left_foot", "left_shoulder", "right_shoulder", "right_foot"),
        partial(_plateau, ramp),
        lambda centre, spacing: [centre + offset * spacing for offset in (-foot, -shoulder, shoulder, foot)],
        _in_order,
    )


SHAPES = {
    "triangular": Shape(
        ("left_foot", "peak", "right_foot"),
        _triangle,
        lambda centre, spacing: [centre - spacing, centre, centre + spacing],
        _in_order,
    ),
    "trapezoidal": _with_edges(_straight, shoulder=0.15, foot=0.85),
    "bell": Shape(
        ("centre", "width", "steepness"),
        _bell,
        lambda centre, spacing: [centre, spacing / 2, np.array(2.0)],
        _positive_after_centre,
    ),
    "gaussian": Shape(
        ("centre", "width"),
        _gaussian,
        lambda centre, spacing: [centre, spacing / np.sqrt(8 * np.log(2))],
        _positive_after_centre,
    ),
    "two_sided_gaussian": _with_edges(_half_gaussian, shoulder=0.1, foot=0.8),
    "pi": _with_edges(_spline, shoulder=0.05, foot=0.95),
    "sigmoid": _with_edges(_logistic, shoulder=0.2, foot=0.8),
}
