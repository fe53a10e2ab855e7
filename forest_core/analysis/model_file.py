"""`model.json`: a fitted model as plain numbers. Opening one never runs code."""

import hashlib
import math
from dataclasses import replace
from importlib import import_module
from typing import Any, Literal, TypeVar

import numpy as np
from pydantic import BaseModel, ValidationError
from pydantic_core import from_json, to_json

from forest_core import __version__
from forest_core.analysis.saved import SavedModel
from forest_core.analysis.wording import Text
from forest_core.findings import refusal
from forest_core.models.stored import from_plain, to_plain
from forest_core.tables.limits import MAX_MODEL_MB, MEGABYTE

MODEL_FILE = "model.json"
FORMAT, VERSION = "forest-workbench-model", 1
MODULES_OF_KINDS = ("corrections", "groups", "kernels", "trees", "network.training", "anfis.training")
TRIAL_TOLERANCE = 1e-6  # another processor may round otherwise
DAMAGE = (ValueError, TypeError, LookupError, ArithmeticError)  # what numbers of the wrong shape or kind can raise

OwnModel = TypeVar("OwnModel", bound=SavedModel)


class _Envelope(BaseModel):
    """A stored format: a change that an older file would not survive needs a new version and a migration."""

    format: Literal["forest-workbench-model"]
    format_version: int
    app_version: str
    analysis: str
    about: dict[str, Any]  # for its readers
    trial: list[float]
    sha256: str  # of `model`, so that a changed digit shows
    model: Any


def model_bytes(analysis_key: str, model: SavedModel) -> bytes:
    plain = to_plain(model)
    envelope = {
        "format": FORMAT,
        "format_version": VERSION,
        "app_version": __version__,
        "analysis": analysis_key,
        "about": _about(model),
        "trial": model.trial().tolist(),
        "sha256": _digest(plain),
    }
    head = _json(envelope, indent=2).removesuffix(b"\n}")  # indented, a forest's numbers would take a line each
    return head + b',\n  "model": ' + _json(plain) + b"\n}\n"


def _about(model: SavedModel) -> dict[str, Any]:
    origin = model.origin
    return {
        "model": origin.label,
        "predicts": model.predicts,
        "from": [*model.known.spans, *model.known.labels],
        "range": model.known.spans,
        "judged_on": origin.judged_on,
        "held_out_scores": origin.held_out_scores,
        "simulated": origin.is_simulated,
    }


def _json(plain: Any, indent: int | None = None) -> bytes:
    return to_json(plain, indent=indent, inf_nan_mode="strings")


def _digest(plain: Any) -> str:
    """Of the numbers and not of their spelling, which can change with the library that writes them."""
    digest = hashlib.sha256()

    def take(value: Any) -> None:
        if isinstance(value, dict):
            value = [part for item in value.items() for part in item]
        if not isinstance(value, list | tuple):
            digest.update(_spelt(value))
        elif all(type(item) in (int, float) for item in value) and np.isfinite(numbers := np.array(value, "<f8")).all():
            digest.update(numbers.tobytes())
        else:
            for item in value:
                take(item)

    take(plain)
    return digest.hexdigest()


def _spelt(value: Any) -> bytes:
    if isinstance(value, int | float) and not isinstance(value, bool):
        return np.array(value, "<f8").tobytes() if math.isfinite(value) else _json(value).strip(b'"')
    return str(value).encode()


def is_model_file(content: bytes) -> bool:
    """Whether it is JSON rather than a table."""
    return content[:100].lstrip(b"\xef\xbb\xbf \t\r\n").startswith((b"{", b"["))


def read_model(content: object, expected: type[OwnModel], analyses: tuple[str, ...]) -> OwnModel:
    """`analyses` are those whose models can be used here."""
    if not isinstance(content, bytes):
        raise refusal(Text.not_a_model)
    envelope = _read_envelope(content)
    for module in MODULES_OF_KINDS:
        import_module(f"forest_core.models.{module}")
    if envelope.analysis not in analyses:
        raise refusal(Text.model_of_another_analysis, analysis=envelope.analysis[:40], wanted=" or ".join(analyses))
    try:
        if _digest(envelope.model) != envelope.sha256:
            raise ValueError
        with np.errstate(all="ignore"):
            model = from_plain(expected, envelope.model)
            trial = model.trial()
            _ = model.summary
        is_same = np.allclose(trial, np.reshape(envelope.trial, trial.shape), rtol=TRIAL_TOLERANCE, equal_nan=True)
    except DAMAGE:
        raise refusal(Text.damaged_model) from None
    if not is_same:
        raise refusal(Text.model_predicts_otherwise)
    return replace(model, digest=envelope.sha256)


def _read_envelope(content: bytes) -> _Envelope:
    if len(content) > MAX_MODEL_MB * MEGABYTE:
        raise refusal(Text.model_too_large, limit_mb=MAX_MODEL_MB)
    try:
        plain = from_json(content.removeprefix(b"\xef\xbb\xbf"))
    except ValueError:
        raise refusal(Text.damaged_model if FORMAT.encode() in content[:200] else Text.not_a_model) from None
    if not isinstance(plain, dict) or plain.get("format") != FORMAT:
        is_recipe = isinstance(plain, dict) and "columns" in plain and "settings" in plain
        raise refusal(Text.recipe_for_a_model if is_recipe else Text.not_a_model)
    if type(version := plain.get("format_version")) is int and version > VERSION:
        raise refusal(Text.newer_model, version=version, app_version=__version__)
    try:
        envelope = _Envelope.model_validate(plain)
    except ValidationError:
        raise refusal(Text.damaged_model) from None
    if envelope.format_version != VERSION:
        raise refusal(Text.damaged_model)
    return envelope
