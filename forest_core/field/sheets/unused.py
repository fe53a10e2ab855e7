"""An unused column is a question where its header or its words suggest something that changes the answer."""

import re
from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd

from forest_core.field.wording import Text
from forest_core.findings import Choice
from forest_core.tables import roles
from forest_core.tables.checked import CheckedTable
from forest_core.tables.headers import numbered, words
from forest_core.tables.matching import LETTER_RANK, name_in, rank
from forest_core.tables.numbers import looks_numeric
from forest_core.tables.raw import RawTable
from forest_core.tables.schema import Field

HINTS = {
    "status": r"status|alive|\bdead|death|\bmort|muert|\bviv[ao]|surviv|sobreviv|superviv|situac|\bestado\b|qualidade"
    r"|calidad|quality|damage|\bdanos?\b|broken|quebr|sanidad|sanit|^cod(e|igo)?s?( ?\d)?$",
    "count": r"count\b|tally|freq|frecuen|quantidade|\bqtd|\bqnt|\bqty|cantidad|contagem|conteo|^n$"
    r"|^(n|no|nr|nb|num|number|numero) ?(trees|stems|arvores|arboles|ind|plantas|fustes|pies)|^(trees|stems|arvores)$",
    "basal_area_factor": r"\bbaf|\bfab\b|prism|relasc|bitterlich|^k$|^(fa[c]?tor)( k)?$|fa[c]?tor.*basal|basal.*factor",
    "stem": r"^(n |no |num )?(stem|fuste|tronco|haste|tallo|fork|bifurc\w*)( ?(id|no|number))?$",
    "date": r"^(?!.*plant).*(date|fecha|\bdata\b|year|\bano\b|\byr\b|census|censo|medicao|medicion|campa[nñ]|visit)",
    "species": r"genus|genero|clon|matgen|gencode|taxon|species|especie",
    "site": r"^(?!.*(index|indice|class)).*(\bsite|\bsitio|\bloca|\benv|ambiente|trial|ensaio|ensayo|experiment"
    r"|\bteste?\b|farm|fazenda|finca|predio|fundo|\bproje|proyecto|\bregi|\bblock|\bbloco|\bbloque)",
    "clone": r"clon|genotip|genotyp|matgen|ortet",
    "measuring_height": r"\b[hp]om\b|(height|altura|point|ponto|punto).*(measur|medi[cd])|(measur\w*).*(height|point)",
    "plot_area": r"\barea|superficie|\bsup\b|\bsize\b|tamanho|tamano",
}
FORKS = r"fork|bifurc|(stem|fuste|tronco|tallo) ?\d"
REMARKS = r"\bobs|remark|\bnot[ae]s?\b|comm?ent"
STATUS_WORDS = (
    r"\b(dead|died|snag|broken|fallen|felled|harvested|cut|missing|resprout\w*|mort[ao]s?|muert[ao]s?|seca|falha|falla"
    r"|quebrad[ao]s?|rot[ao]|caid[ao]|tombad[ao]|cortad[ao]|desbastad[ao]|ausente|rebrot\w*)\b"
)
MAX_AGE = 1000
MAX_CODES = 40
MAX_CODE_LETTERS = 3
MAX_READ_VALUES = 2000
PLOT_LABELS = ("site", "stratum", "stand", "block", "plot", "family")


def ask_about_unused_columns(
    table: CheckedTable, raw: RawTable, unmapped_roles: Collection[str], is_confirmed: bool
) -> CheckedTable:
    """A column that is settled without a question joins `ignore`, so that a recipe and a second file know it."""
    watched = [field for field in table.schema.fields if field.watched]
    ignored = [words(header) for header in table.answers.ignore]
    for header in (header for header in table.unused if words(header) not in ignored):
        values = pd.Series(raw.cells[header].unique(), dtype=str)
        fields = [field for field in watched if _suggests(field, header, values, table, raw)]
        open_fields = [field for field in fields if field.name not in unmapped_roles]
        if open_fields and not is_confirmed:
            table = _ask_about(table, raw, header, open_fields[0], tuple(values[values != ""][:5]))
        elif fields:
            answers = table.answers.model_copy(update={"ignore": (*table.answers.ignore, header)})
            table = replace(table, answers=answers)
            if open_fields:
                table = table.warn(Text.unused_as_in_recipe, header=header, role=open_fields[0].role.label)
    return _ask_whose_area(table) if "plot_area" not in unmapped_roles else table


def _ask_about(
    table: CheckedTable, raw: RawTable, header: str, field: Field, examples: tuple[str, ...]
) -> CheckedTable:
    is_too_small_for_a_year = (raw.numbers(header).values < MAX_AGE).any() if field.role is roles.DATE else False
    if is_too_small_for_a_year and "age" in table.schema:
        field = table.schema.field("age")
    mapped = [*map(str, table.columns.get(field.name, ())), *map(str, table.columns.get(f"{field.name}_end", ()))]
    use = Choice(field.name, (header, *mapped) if field.role is roles.SPECIES else (*mapped, header))
    choices = [use, Choice("ignore", (*table.answers.ignore, header))]
    values = {"header": header, "role": field.role.label, "examples": examples}
    is_weak = _is_hinted(REMARKS, header) and not _has_status_words(pd.Series(examples))
    return table.ask(Text.unused_column, field.name, choices, suggested=None if is_weak else use, **values)


def _suggests(field: Field, header: str, values: pd.Series, table: CheckedTable, raw: RawTable) -> bool:
    """`values` are the column's distinct cells."""
    filled = values[values != ""]
    if filled.empty:
        return False
    holds_numbers = looks_numeric(filled.head(MAX_READ_VALUES)).mean() > 0.5
    if field.name == table.schema.leader:
        return holds_numbers and _is_a_further_measurement(field, header, table)
    if field.role is roles.STATUS and len(values) > 1 and not holds_numbers and _has_status_words(filled):
        return True
    if field.role is roles.SPECIES and table.has("species"):
        return _is_hinted("genus|genero", header) and _varies_within(raw, header, table.headers_of("species"))
    if table.has(field.name):
        return False
    is_remark = _is_hinted(rf"^({REMARKS})" if holds_numbers else REMARKS, header)  # HeightObs is a measurement
    if field.role is roles.STATUS and is_remark and filled.str.len().max() <= MAX_CODE_LETTERS:
        return len(values) > 1
    is_named = rank(field, name_in(field, header), raw.headers) or _is_hinted(HINTS[field.name], header)
    return bool(is_named) and _could_matter(field, header, values, holds_numbers, table, raw)


def _could_matter(
    field: Field, header: str, values: pd.Series, holds_numbers: bool, table: CheckedTable, raw: RawTable
) -> bool:
    """Whether these values, under a header that suggests the role, could change a result."""
    plots = [label for name in PLOT_LABELS for label in table.headers_of(name)]
    match field.name:
        case "basal_area_factor" | "plot_area":
            return holds_numbers and not _has_plot_size(table)
        case "count":
            numbers = raw.numbers(header).values
            is_a_running_number = np.mean(np.diff(numbers) == 1) > 0.5
            return holds_numbers and np.nanmax(numbers) > 1 and not is_a_running_number
        case "measuring_height":
            return holds_numbers and len(values) > 1
        case "status" | "stem":
            return 1 < len(values) <= MAX_CODES
        case "date":
            return not table.has("age") and not table.has("interval") and _varies_within(raw, header, plots)
        case "site" if "family" not in table.schema:
            return _varies_within(raw, header, plots)
        case "clone":
            return _varies_within(raw, header, table.headers_of("family"))
    return len(values) > 1


def _is_a_further_measurement(field: Field, header: str, table: CheckedTable) -> bool:
    """DAP3 beside DAP1 and DAP2 is one. The same diameter in another unit is not."""
    if field.role == roles.DBH and (_is_hinted(FORKS, header) or rank(Field(roles.DBH_END), header, [])):
        return table.has("dbh")
    parts = numbered(header, field.role.units)
    ranked = rank(field, parts.name, []) if parts else None
    return table.has(field.name) and ranked is not None and ranked[0] < LETTER_RANK


def _ask_whose_area(table: CheckedTable) -> CheckedTable:
    """In a list of trees with no other size of its plots, a bare “Area” is the plot's as likely as the stand's."""
    if table.schema.row_is != "tree" or not table.has("area") or _has_plot_size(table):
        return table
    column = table.columns["area"][0]
    is_bare = words(column.header)[0] in ("area", "superficie") and len(words(column.header)) <= 2
    if not is_bare or (column.unit == "ha" and not column.is_assumed):
        return table
    choices = [Choice("plot_area", (f"{column.header}:{unit}",)) for unit in ("m2", "ha")]
    choices.append(Choice("area", (f"{column.header}:ha",)))
    return table.ask(Text.plot_or_stand_area, "plot_area", choices, suggested=choices[0], header=column.header)


def _has_plot_size(table: CheckedTable) -> bool:
    in_file = any(table.has(name) for name in ("plot_area", "expansion", "basal_area_factor"))
    return in_file or table.answers.plot_area_m2 is not None


def _is_hinted(pattern: str, header: str) -> bool:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", header)
    return re.search(pattern, " ".join(words(spaced))) is not None


def _has_status_words(values: pd.Series) -> bool:
    return any(re.search(STATUS_WORDS, " ".join(words(value))) for value in values.head(MAX_READ_VALUES))


def _varies_within(raw: RawTable, header: str, labels: Collection[str]) -> bool:
    cells = raw.cells[list(dict.fromkeys([*labels, header]))]
    distinct = cells[cells[header] != ""].drop_duplicates()
    return bool(distinct.duplicated(list(labels)).any()) if labels else len(distinct) > 1
