"""What the user can choose in a volume shootout."""

from typing import Literal

from forest_core.allometry.volume_equations import EQUATIONS
from forest_core.analysis.settings import breast_height_setting
from forest_core.forms import Numbers, setting
from forest_core.inventory.settings import FelledTreeSettings

SECTION_SETTINGS = ("under_bark", "add_stump", "add_tip", "breast_height_m")


class VolumeSettings(FelledTreeSettings):
    current_coefficients: Numbers = setting(
        (),
        "Your equation's coefficients",
        "b0, b1, … in order, for DBH in cm, height in m and volume in m³.",
        unset="None",
    )
    current_equation: str = setting(
        "schumacher_hall",
        "Your equation's form",
        "The one you use today joins the contest.",
        choices={key: equation.name for key, equation in EQUATIONS.items()},
    )
    volumes_are: Literal["over", "under"] | None = setting(
        None,
        "The file's volumes are",
        "A saved model says so, and an inventory needs it for mass.",
        choices={"over": "Over bark", "under": "Under bark"},
        unset="Not stated",
    )
    under_bark: bool = setting(False, "Sections: volume under bark", "Takes twice the bark off each diameter.")
    add_stump: bool = setting(False, "Sections: add the stump", "A cylinder below the lowest section.")
    add_tip: bool = setting(False, "Sections: add the tip", "A cone from the highest section to the total height.")
    breast_height_m: float = breast_height_setting()
