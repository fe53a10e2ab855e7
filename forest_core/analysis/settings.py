"""Frozen, typed settings. One declaration gives the form's widget, the `--set` flag and the recipe's entry."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, TypeVar, cast

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, ValidationInfo, field_validator

from forest_core.errors import InputError

Form = TypeVar("Form", bound=BaseModel)
Place = Literal["main", "more", "results"]


def _listed(value: Any) -> list[str]:
    """Semicolons between the items leave commas free to be decimal marks."""
    if isinstance(value, str):
        return [item.strip() for item in value.split(";" if ";" in value else ",") if item.strip()]
    return [str(item) for item in value] if hasattr(value, "__iter__") else [str(value)]


Names = Annotated[tuple[str, ...], BeforeValidator(_listed)]
Numbers = Annotated[
    tuple[float, ...], BeforeValidator(lambda value: [item.replace(",", ".") for item in _listed(value)])
]


def setting(
    default: Any,
    title: str,
    description: str,
    place: Place = "more",
    choices: Mapping[str, str] | None = None,
    **limits: Any,
) -> Any:
    """`place` is where the page shows it; one shown among the results must need no refit.

    `choices` (key -> label) is for keys that come from a table, where a `Literal` would list them a second time.
    `limits` are Pydantic's, and `slider=True`.
    """
    extra: dict[str, Any] = {"place": place} | (
        {"enum": list(choices), "labels": list(choices.values())} if choices else {}
    )
    extra["slider"] = limits.pop("slider", False)
    return Field(default, title=title, description=description, json_schema_extra=extra, **limits)


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    method: Literal["recommended", "published"] = setting(
        "recommended", "Method", "As published switches to the paper's models and adds its own scores.", "main"
    )
    models: Names = setting((), "Models to compare", "Leave empty to compare them all.")
    model: str | None = setting(None, "Model in use", "The recommended model, unless you choose another.", "results")
    seed: int = setting(0, "Random seed", "The same seed always gives the same result.", ge=0, lt=2**31)

    @field_validator("*")
    @classmethod
    def _is_among_choices(cls, value: Any, info: ValidationInfo) -> Any:
        choices = cls._extra(str(info.field_name)).get("enum")
        if choices and value is not None and value not in choices:
            raise ValueError(f"Choose one of: {', '.join(choices)}")
        return value

    @classmethod
    def _extra(cls, name: str) -> dict[str, Any]:
        return cast(dict[str, Any], cls.model_fields[name].json_schema_extra)

    @classmethod
    def names_at(cls, place: Place) -> list[str]:
        return [name for name in cls.model_fields if cls._extra(name)["place"] == place]

    @property
    def published(self) -> bool:
        return self.method == "published"


def dead_codes_setting(place: Place = "main") -> Any:
    return setting(None, "Codes of dead or missing trees", "Status codes are never guessed.", place)


def breast_height_setting(place: Place = "more") -> Any:
    description = "1.3 m in most countries, 1.2 m in Korea, 1.37 m in the US."
    return setting(1.3, "Breast height (m)", description, place, ge=0.5, le=2)


def parse_settings(form: type[Form], values: Mapping[str, Any]) -> Form:
    """An empty text clears a setting: to no items for a list, else to its default."""
    if unknown := [name for name in values if name not in form.model_fields]:
        raise InputError(f"Unknown setting “{unknown[0]}”. The settings are: {', '.join(form.model_fields)}.")
    cleared = [name for name, value in values.items() if isinstance(value, str) and not value.strip()]
    kept = {name: value for name, value in values.items() if name not in cleared or name.endswith("_codes")}
    try:
        return form.model_validate(kept)
    except ValidationError as error:
        problem = error.errors()[0]
        message = problem["msg"].removeprefix("Value error, ").rstrip(".")
        name, *inner = problem["loc"] or [""]
        place = "".join(f", item {part + 1}" if isinstance(part, int) else f", `{part}`" for part in inner)
        value = "empty" if problem["type"] == "missing" else f"“{str(problem['input'])[:60]}”"
        where = f"Setting `{name}`{place} cannot be {value}. " if name else ""
        raise InputError(f"{where}{message}.") from None
