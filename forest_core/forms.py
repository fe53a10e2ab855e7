"""Frozen, typed forms. One declaration gives a setting's widget, its `--set` flag and its entry in the recipe."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self, cast

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, ValidationInfo, field_validator

from forest_core.errors import InputError

Place = Literal["main", "more", "models", "results"]

REMEDIES = {
    "greater_than": "It must be more than {gt:g}",
    "greater_than_equal": "It must be {ge:g} or more",
    "less_than": "It must be less than {lt:,.10g}",
    "less_than_equal": "It must be {le:,.10g} or less",
    "float_parsing": "Give a number, such as 12.5",
    "finite_number": "Give a number, such as 12.5",
    "int_parsing": "Give a whole number",
    "int_from_float": "Give a whole number",
    "bool_parsing": "Give true or false",
    "literal_error": "Choose {expected}",
    "too_short": "Give at least {min_length}",
    "too_long": "Give at most {max_length}",
    "value_error": "{error}",
}


def with_decimal_point(value: Any) -> Any:
    """A typed number may have a decimal comma, unless that could part thousands too."""
    if not isinstance(value, str):
        return value
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", value.strip()):
        raise ValueError(f"Write {value.replace(',', '')} or {float(value.replace(',', '.')):g}, whichever is meant")
    return value.replace(",", ".").replace("−", "-")


def typed_number(label: str, text: str) -> float:
    """For a number that is no setting."""
    try:
        return _Number.parse({"number": text}).number
    except InputError as error:
        raise InputError(str(error).replace("Setting `number`", f"“{label}”")) from None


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
    unset: str = "Automatic",
    holds_for: tuple[str, ...] = (),
    **limits: Any,
) -> Any:
    """Declares a setting. `place` is where the page shows it; one shown among the results must need no refit.

    `choices` maps its values to their labels, and `unset` says what happens without a value. A value `holds_for` the
    other settings as they were when it was given. `limits` are Pydantic's.
    """
    extra: dict[str, Any] = {"place": place, "slider": slider, "unset": unset, "holds_for": list(holds_for)}
    if choices:
        extra |= {"enum": list(choices), "labels": list(choices.values())}
    return Field(default, title=title, description=description, json_schema_extra=extra, **limits)


class Form(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @field_validator("*", mode="before")
    @classmethod
    def _take_a_decimal_comma(cls, value: Any, info: ValidationInfo) -> Any:
        is_a_number = cls.model_fields[str(info.field_name)].annotation in (float, float | None)
        return with_decimal_point(value) if is_a_number else value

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
    def subjects_of(cls, name: str) -> list[str]:
        """The settings for which a value of this one was given."""
        return cls._extra(name)["holds_for"]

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
            raise InputError(_in_words(error.errors()[0])) from None


class _Number(Form):
    number: float = setting(0, "", "")


def _in_words(problem: Mapping[str, Any]) -> str:
    remedy = REMEDIES.get(problem["type"], "Give a value of another kind").format(**problem.get("ctx", {}))
    if not problem["loc"]:
        return f"{remedy}."
    name, *inner = problem["loc"]
    place = "".join(f", entry {part + 1}" if isinstance(part, int) else f", `{part}`" for part in inner)
    given = problem["input"]
    if problem["type"] == "missing" or (isinstance(given, str) and not given.strip()):
        return f"Setting `{name}`{place} cannot be empty. Fill it in."
    if not isinstance(given, str | int | float):
        return f"Setting `{name}`{place} cannot be used as it is. {remedy}."
    return f"Setting `{name}`{place} cannot be “{str(given)[:60]}”. {remedy}."
