"""What the user can choose in the taper explorer."""

from forest_core.allometry.taper_equations import EQUATIONS
from forest_core.analysis.settings import breast_height_setting
from forest_core.forms import Numbers, setting
from forest_core.inventory.settings import FelledTreeSettings


class TaperSettings(FelledTreeSettings):
    breast_height_m: float = breast_height_setting("main")
    inflection_point: float = setting(
        0.3,
        "Inflection point of Kozak 1988",
        "The share of the height at which the butt swell gives way to the bole. Most species have 0.2 to 0.3.",
        ge=0.01,
        le=0.9,
    )
    current_equation: str = setting(
        "kozak_1988",
        "Your equation's form",
        "The one you use today joins the contest.",
        choices={key: equation.name for key, equation in EQUATIONS.items()},
    )
    current_coefficients: Numbers = setting(
        (), "Your equation's coefficients", "The a's, then the b's, for diameters in cm and heights in m.", unset="None"
    )
