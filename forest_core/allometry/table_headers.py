"""What the headers and words of a table of equations mean, in English, Portuguese and Spanish."""

import re

from forest_core.allometry.tree_models import AS_GIVEN, BIOMASS, HEIGHT, OVER, UNDER, VOLUME
from forest_core.allometry.wording import Text
from forest_core.findings import refusal
from forest_core.tables.headers import words
from forest_core.tables.roles import DIAMETER, LENGTH, M3_PER_FT3

TAPER = "taper"
KEY_MARK = "by "  # in front of a header, it makes a key of any column
NAMES = {
    "name": "name key id code nome nombre codigo equationname equationid",
    "response": "response predicts variable quantity resposta respuesta variavel",
    "formula": "formula equation expression equacao ecuacion expressao expresion",
    "form": "form forma modelo equationform",
    "coefficients": "coefficients coeficientes",
    "unit": "unit units unidade unidad volumeunit",
    "dbh_unit": "dbhunit diameterunit unidadedap unidaddap",
    "height_unit": "heightunit unidadealtura unidadaltura",
    "bark": "bark barkbasis casca corteza",
    "part": "part parte stempart",
    "source": "source citation reference fonte fuente referencia",
    "bias_correction": "biascorrection correctionfactor fatorcorrecao factorcorreccion",
    "breast_height_m": "breastheightm",
    "inflection_point": "inflectionpoint",
    "lowest_section_m": "lowestsectionm",
    "simulated": "simulated",
    "model": "model",  # which model of a fit it is
}
MEANINGS = {name: meaning for meaning, names in NAMES.items() for name in names.split()}
ENDS = {"from": r"from|min|minimum|minim[ao]|desde|inicial", "to": r"to|max|maximum|maxim[ao]|ate|hasta|final"}
MEASURES = {"age": r"age|idade|edad", "dbh": r"dbh|dap|d", "height": r"height|altura|ht|h", "year": r"year|ano"}
AGE_UNITS = {"months": r"months?|meses", "years": r"years?|anos"}

RESPONSES = {
    BIOMASS: r"biomas|\bmass\b|\bmas+a\b|\bagb\b",
    TAPER: r"taper|afilamento|ahusamiento|diamet",
    VOLUME: r"volum",
    HEIGHT: r"height|altura|hipsom",
}
BARKS = {
    OVER: r"\b(over|outside|with|com|con|cc|ob)\b",
    UNDER: r"\b(under|inside|without|sem|sin|sc|ub|ib)\b",
    AS_GIVEN: r"as given",
}
DBH_UNITS = {unit: float(DIAMETER[unit]) for unit in ("cm", "mm", "in")} | {"m": 100.0}
HEIGHT_UNITS = {unit: float(LENGTH[unit]) for unit in ("m", "dm", "ft")}
UNITS = {
    VOLUME: {"m3": 1.0, "dm3": 0.001, "ft3": M3_PER_FT3},
    BIOMASS: {"kg": 1.0, "t": 1000.0, "g": 0.001, "lb": 0.45359237},
    TAPER: DBH_UNITS,
    HEIGHT: HEIGHT_UNITS,
}


def meaning_of(header: str) -> str:
    """Such as `formula` or `age_years_from`; empty for a key, a coefficient or a remark."""
    if header.startswith(KEY_MARK):
        return ""
    parts = words(header)
    if meaning := MEANINGS.get("".join(parts)):
        return meaning

    def named(patterns: dict[str, str]) -> list[str]:
        return [name for name, pattern in patterns.items() if any(re.fullmatch(pattern, part) for part in parts)]

    ends, measures, units = named(ENDS), named(MEASURES), named(AGE_UNITS)
    if "age" in measures and not (ends and units):
        raise refusal(Text.unclear_ages, header=header)
    if not (ends and measures):
        return ""
    return f"age_{units[0]}_{ends[0]}" if "age" in measures else f"{measures[0]}_{ends[0]}"


def key_header(column: str) -> str:
    """The header under which a stratum is written as a key. Its own might be read as a name, a form or a unit."""
    header = column.removeprefix("stratum:")
    return KEY_MARK + header if _is_taken(header) else header


def _is_taken(header: str) -> bool:
    parts = words(header)
    return (
        "".join(parts) in MEANINGS or is_coefficient(header) or any(re.fullmatch(MEASURES["age"], one) for one in parts)
    )


def is_coefficient(header: str) -> bool:
    return bool(re.fullmatch(r"[abck]\d{0,2}", coefficient_name(header)))


def coefficient_name(header: str) -> str:
    return "".join(words(header.replace("β", "b"))).replace("beta", "b")
