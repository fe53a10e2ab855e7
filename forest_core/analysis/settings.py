"""The settings that every analysis has. What the user says about a file is in `tables/answers.py`."""

from typing import Any, Literal

from forest_core.forms import Form, Names, Place, setting


class Settings(Form):
    method: Literal["recommended", "published"] = setting(
        "recommended", "Method", "As published switches to the paper's models and adds its own scores.", "main"
    )
    models: Names = setting((), "Models to compare", "Leave empty to compare them all.")
    model: str | None = setting(None, "Model in use", "The recommended model, unless you choose another.", "results")
    seed: int = setting(0, "Random seed", "The same seed always gives the same result.", ge=0, lt=2**31)

    @property
    def published(self) -> bool:
        return self.method == "published"


def breast_height_setting(place: Place = "more") -> Any:
    description = "1.3 m in most countries, 1.2 m in Korea, 1.37 m in the US."
    return setting(1.3, "Breast height (m)", description, place, ge=0.5, le=2)
