"""The settings that every analysis has. What the user says about a file is in `tables/answers.py`."""

from collections.abc import Mapping
from typing import Any, Literal

from forest_core.errors import InputError
from forest_core.forms import Form, Names, Place, setting


class RunSettings(Form):
    @classmethod
    def without_refit(cls) -> list[str]:
        """Those that a finished result can take other values of."""
        return cls.names_at("results")

    @classmethod
    def overlay(cls, saved: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
        """A recipe's values under these changes. One that was meant for what has changed must be given again."""

        def changes_value(name: str) -> bool:
            return name in changes and cls.parse({name: changes[name]}) != cls.parse({name: saved.get(name) or ""})

        for name in cls.model_fields:
            if (
                saved.get(name)
                and name not in changes
                and (other := next(filter(changes_value, cls.subjects_of(name)), ""))
            ):
                raise InputError(
                    f"The recipe's `{name}` was meant for another `{other}`. Set `{name}` too, or clear it."
                )
        return {**saved, **changes}


def seed_setting() -> Any:
    return setting(0, "Random seed", "The same seed always gives the same result.", ge=0, lt=2**31)


class Settings(RunSettings):
    """Of an analysis that compares models."""

    method: Literal["recommended", "published"] = setting(
        "recommended", "Method", "As published switches to the paper's models and adds its own scores.", "main"
    )
    models: Names = setting((), "Models to compare", "Leave empty to compare them all.", unset="All")
    model: str | None = setting(None, "Model in use", "The recommended model, unless you choose another.", "results")
    seed: int = seed_setting()

    @property
    def published(self) -> bool:
        return self.method == "published"


def breast_height_setting(place: Place = "more") -> Any:
    description = "1.3 m in most countries, 1.2 m in Korea, 1.37 m in the US."
    return setting(1.3, "Breast height (m)", description, place, ge=0.5, le=2)
