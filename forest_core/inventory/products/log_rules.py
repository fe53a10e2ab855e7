"""Board feet in a log, unrounded."""

from collections.abc import Callable

import numpy as np

CM_PER_INCH, M_PER_FOOT = 2.54, 0.3048
BOLT_FEET = 4


def doyle(inches: np.ndarray, feet: np.ndarray) -> np.ndarray:
    return np.maximum(inches - 4, 0) ** 2 * feet / 16


def scribner_formula(inches: np.ndarray, feet: np.ndarray) -> np.ndarray:
    return np.maximum(0.79 * inches**2 - 2 * inches - 4, 0) * feet / 16


def international(inches: np.ndarray, feet: np.ndarray) -> np.ndarray:
    """Bolts of four feet, each half an inch thicker than the last. A shorter last bolt counts by its length."""
    total = np.zeros(np.broadcast(inches, feet).shape)
    for bolt in range(int(np.ceil(np.max(feet, initial=0) / BOLT_FEET))):
        thickness, share = inches + bolt / 2, np.clip(feet / BOLT_FEET - bolt, 0, 1)
        total += share * 0.905 * np.maximum(0.22 * thickness**2 - 0.71 * thickness, 0)
    return total


LOG_RULES: dict[str, Callable[[np.ndarray, np.ndarray], np.ndarray]] = {
    rule.__name__: rule for rule in (international, doyle, scribner_formula)
}
LOG_RULE_NAMES = {"international": "International ¼", "doyle": "Doyle", "scribner_formula": "Scribner's formula"}


def board_feet(rule: str, small_end_under_bark_cm: np.ndarray, length_m: np.ndarray) -> np.ndarray:
    return LOG_RULES[rule](small_end_under_bark_cm / CM_PER_INCH, length_m / M_PER_FOOT)
