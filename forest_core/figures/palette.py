"""Colours that colour-blind readers can tell apart, on light and dark pages. Most are Okabe and Ito's."""

from forest_core.comparison.outcome import Comparison

GREEN, BLUE, ORANGE, VERMILION = "#009E73", "#1F7FC4", "#E69F00", "#D55E00"
PINK, SKY, OLIVE, VIOLET = "#CC79A7", "#56B4E9", "#A3A13A", "#8F6FD8"
GREY = "#868E89"
SERIES = [BLUE, ORANGE, GREEN, PINK, SKY, VERMILION, VIOLET, OLIVE, GREY]

LEARNER_COLOURS = {
    "svr": PINK,
    "anfis": PINK,
    "network": VERMILION,
    "random_forest": GREEN,
    "xgboost": ORANGE,
    "blend": OLIVE,
}
EQUATION_COLOURS = [BLUE, SKY, VIOLET, "#5B7C99", "#3FB3B8", "#6C7BE0", "#A58B6F", "#97A9C9", "#8A5FA8", "#4E8F9E"]


def series_colour(position: int) -> str:
    """For strata, species groups and other things without a colour of their own."""
    return SERIES[position % len(SERIES)]


def model_colour(comparison: Comparison, key: str) -> str:
    """A learner has the same colour on every page; equations take the cool ones in turn."""
    if key in LEARNER_COLOURS:
        return LEARNER_COLOURS[key]
    position = [other for other in comparison.candidates if other not in LEARNER_COLOURS].index(key)
    return EQUATION_COLOURS[position % len(EQUATION_COLOURS)]


def faded(colour: str, opacity: float = 0.2) -> str:
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"
