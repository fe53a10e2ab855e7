"""Frozen, typed forms. One declaration gives a setting's widget, its `--set` flag and its entry in the recipe."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self, cast

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, ValidationInfo, field_validator

from forest_core.errors import InputError

Place = Literal["main", "more", "results"]


def listed(value: Any) -> list[str]:
    """The items of a list or of its text. Semicolons between the items leave commas free to be decimal marks."""
    if isinstance(value, str):
        return [item.strip() for item in value.split(";" if ";" in value else ",") if item.strip()]
    return [str(item) for item in value] if hasattr(value, "__iter__") else [str(value)]


Names = Annotated[tuple[str, ...], BeforeValidator(listed)]
Numbers = Annotated[
    tuple[float, ...], BeforeValidator(lambda value: [item.replace(",", ".") for item in listed(value)])
]


def setting(
    default: Any,
    title: str,
    description: str,
    place: Place = "more",
    choices: Mapping[str, str] | None = None,
    slider: bool = False,
    **limits: Any,
) -> Any:
    """Declares a setting. `place` is where the page shows it; one shown among the results must need no refit.

    `choices` maps its values to their labels, and `limits` are Pydantic's.
    """
    extra: dict[str, Any] = {"place": place, "slider": slider}
    if choices:
        extra |= {"enum": list(choices), "labels": list(choices.values())}
    return Field(default, title=title, description=description, json_schema_extra=extra, **limits)


class Form(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @field_validator("*")
    @classmethod
    def _is_among_choices(cls, value: Any, info: ValidationInfo) -> Any:
        choices = cls.choices_of(str(info.field_name))
        if choices and value is not None and value not in choices:
            raise ValueError(f"Choose one of: {', '.join(choices)}")
        return value

    @classmethod
    def _extra(cls, name: str) -> dict[str, Any]:
        return cast(dict[str, Any], cls.model_fields[name].json_schema_extra)

    @classmethod
    def choices_of(cls, name: str) -> dict[str, str]:
        """Value -> label; empty for a setting that is no choice."""
        extra = cls._extra(name)
        return dict(zip(extra.get("enum", ()), extra.get("labels", ()), strict=True))

    @classmethod
    def names_at(cls, place: Place) -> list[str]:
        return [name for name in cls.model_fields if cls._extra(name)["place"] == place]

    @classmethod
    def parse(cls, values: Mapping[str, Any]) -> Self:
        """The form with these values. An empty text clears a setting: to no items for codes, else to its default."""
        if unknown := [name for name in values if name not in cls.model_fields]:
            raise InputError(f"Unknown setting “{unknown[0]}”. The settings are: {', '.join(cls.model_fields)}.")
        cleared = [name for name, value in values.items() if isinstance(value, str) and not value.strip()]
        kept = {name: value for name, value in values.items() if name not in cleared or name.endswith("_codes")}
        try:
            return cls.model_validate(kept)
        except ValidationError as error:
            problem = error.errors()[0]
            message = problem["msg"].removeprefix("Value error, ").rstrip(".")
            name, *inner = problem["loc"] or [""]
            place = "".join(f", item {part + 1}" if isinstance(part, int) else f", `{part}`" for part in inner)
            value = "empty" if problem["type"] == "missing" else f"“{str(problem['input'])[:60]}”"
            where = f"Setting `{name}`{place} cannot be {value}. " if name else ""
            raise InputError(f"{where}{message}.") from None
