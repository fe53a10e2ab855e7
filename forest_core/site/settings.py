"""What the user can choose in a site classification."""

import re
from typing import Any, Literal, Self

from pydantic import ValidationInfo, field_validator, model_validator

from forest_core.analysis.settings import Settings
from forest_core.forms import Numbers, setting
from forest_core.site.curves.models import FORMS

USUAL_INDEX_AGE_MONTHS = 72.0


class SiteSettings(Settings):
    model: str | None = setting(
        None,
        "Curve in use",
        "Your own curve if you typed one in, else the best one, or the paper's.",
        "results",
        holds_for=("current_coefficients",),
    )
    index_age_months: float | None = setting(
        None,
        "Index age (months)",
        "Site index is the dominant height at this age. Left empty it is 72 months, if your ages reach that.",
        "main",
        unset=f"{USUAL_INDEX_AGE_MONTHS:g}, if your ages reach it",
        ge=6,
        le=6000,
    )
    classes: int = setting(3, "Number of classes", "Class 1 is the best.", "main", ge=2, le=9)
    classify: Literal["plot", "stand"] | None = setting(
        None, "Classify each", "A stand is the mean of its plots.", unset="Plot, the finest unit"
    )
    current_coefficients: Numbers = setting(
        (),
        "Your curve's coefficients",
        "In the order of its formula, for heights in m. For Schumacher, b1 alone will do, such as -29.24.",
        unset="None",
    )
    current_equation: str = setting(
        "schumacher",
        "Your curve's form",
        "The formulas are under “How it works”.",
        choices={key: form.name for key, form in FORMS.items()},
    )
    current_age_unit: Literal["months", "years"] = setting(
        "months", "Your curve takes age in", "The unit of age that its coefficients were fitted with."
    )
    maps: int = setting(20, "Maps that vote", "More give steadier classes. As published uses one.", ge=1, le=100)
    epochs: int = setting(1000, "Epochs of each map", "The epoch with least validation error is kept.", ge=20, le=5000)
    class_limits_m: Numbers = setting(
        (),
        "Class limits (m)",
        "The site indices between classes, such as 25; 30. Empty gives equal widths.",
        "results",
        unset="Equal widths",
        holds_for=("index_age_months", "classes"),
    )

    @property
    def index_age(self) -> float:
        return self.index_age_months or USUAL_INDEX_AGE_MONTHS

    @field_validator("current_coefficients", "class_limits_m", mode="before")
    @classmethod
    def _read_decimal_commas(cls, value: Any, info: ValidationInfo) -> Any:
        """“-29,24” is one number and “3,7 -29,24” two, but “25,30” is two limits where two are wanted."""
        if not isinstance(value, str):
            return value
        text = value.strip().replace("−", "-")
        numbers = re.split(r",?\s+", text)
        wants_several = info.field_name == "class_limits_m" and info.data.get("classes") != 2
        if wants_several and re.fullmatch(r"\d,\d+|\d+,\d\d", text):
            return text
        return numbers if all(re.fullmatch(r"-?\d+([.,]\d+)?", number) for number in numbers) else text

    @model_validator(mode="after")
    def _limits_part_the_classes(self) -> Self:
        limits = self.class_limits_m
        if limits and not (len(set(limits)) == len(limits) == self.classes - 1 and min(limits) > 0):
            example = "; ".join(str(20 + 3 * number) for number in range(self.classes - 1))
            raise ValueError(
                f"{self.classes} classes need {self.classes - 1} different limits above zero, such as {example}, not "
                f"{'; '.join(f'{limit:g}' for limit in limits)}. Change `class_limits_m`, or `classes`"
            )
        return self
