"""Fitted things as plain numbers and text, and back. Only the dataclasses that name a `kind` can be made this way.

The kinds and their fields are the stored format of `model.json`. A new field needs a default, and none may be renamed.
"""

from dataclasses import MISSING, field, fields
from functools import cache, partial
from typing import Annotated, Any, ClassVar, get_type_hints

import numpy as np
import pandas as pd
from pydantic import AfterValidator, BaseModel, ConfigDict, GetPydanticSchema, PlainSerializer, create_model
from pydantic_core import core_schema

_KINDS: dict[str, Any] = {}


def stored_as(plain_type: Any, restore: Any, flatten: Any) -> GetPydanticSchema:
    """For `Annotated`: a field that stands in the file as `plain_type`."""
    in_the_file = Annotated[plain_type, AfterValidator(restore), PlainSerializer(flatten)]
    return GetPydanticSchema(lambda _, handler: handler.generate_schema(in_the_file))


def _array(dtype: type, values: list) -> np.ndarray:
    try:
        return np.array(values, dtype)
    except (TypeError, OverflowError):
        raise ValueError("it must hold only numbers") from None


Floats = Annotated[np.ndarray, stored_as(list, partial(_array, float), lambda array: array.tolist())]
Integers = Annotated[np.ndarray, stored_as(list, partial(_array, np.int32), lambda array: array.tolist())]
Labels = Annotated[pd.Index, stored_as(list[str], partial(pd.Index, dtype=str), lambda labels: list(labels))]
NamedFloats = Annotated[pd.Series, stored_as(dict[str, float], partial(pd.Series, dtype=float), lambda s: s.to_dict())]


def unstored(default: Any = None) -> Any:
    """A field that tells how the fit went, and that no prediction needs."""
    return field(default=default, repr=False, metadata={"is_stored": False})


class Stored:
    KIND: ClassVar[str] = ""

    def __init_subclass__(cls, kind: str = "") -> None:
        """A subclass with no kind of its own is stored as its parent is."""
        if kind:
            cls.KIND = kind
            _KINDS[kind] = cls

    def portable(self) -> "Stored":
        """Itself, unless it holds a library's object and has a twin of plain numbers."""
        return self

    @classmethod
    def __get_pydantic_core_schema__(cls, *_: Any) -> core_schema.CoreSchema:
        serializer = core_schema.plain_serializer_function_ser_schema(to_plain)
        return core_schema.no_info_plain_validator_function(partial(from_plain, cls), serialization=serializer)


def to_plain(thing: Stored) -> dict[str, Any]:
    thing = thing.portable()
    form = _form(_KINDS[thing.KIND])
    values = {name: getattr(thing, name) for name in form.model_fields}
    return {"kind": thing.KIND, **form.model_construct(**values).model_dump(warnings=False)}


def from_plain(expected: type[Stored], plain: Any) -> Any:
    """Raises `ValueError` unless this is a sound thing of the expected class."""
    kind = plain.get("kind") if isinstance(plain, dict) else None
    if not (isinstance(kind, str) and kind in _KINDS and issubclass(_KINDS[kind], expected)):
        raise ValueError("it is of no kind that belongs here")
    values = {name: value for name, value in plain.items() if name != "kind"}
    return _KINDS[kind](**vars(_form(_KINDS[kind]).model_validate(values)))


@cache
def _form(kind: Any) -> type[BaseModel]:
    hints = get_type_hints(kind, include_extras=True)
    declared: dict[str, Any] = {
        one.name: (hints[one.name], ... if one.default is MISSING else one.default)
        for one in fields(kind)
        if one.metadata.get("is_stored", True)
    }
    return create_model(kind.__name__, __config__=ConfigDict(extra="forbid"), **declared)
