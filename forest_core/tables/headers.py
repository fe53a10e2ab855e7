"""What a header says: a name, and perhaps a unit and a number."""

import re
import unicodedata
from collections.abc import Container
from functools import lru_cache
from typing import NamedTuple

UNIT_SPELLINGS = {
    "cm": "cm centimeters centimetres centimetros",
    "mm": "mm millimeters millimetres milimetros",
    "dm": "dm",
    "m": "m meters metres metros",
    "in": "in inch inches pol",
    "ft": "ft feet pes pies",
    "m2": "m2",
    "m3": "m3",
    "dm3": "dm3 l liters litres litros",
    "ft3": "ft3 cuft",
    "g_cm3": "gcm3 tm3",
    "kg_m3": "kgm3",
    "ha": "ha hectares hectareas",
    "acre": "ac acre acres",
    "months": "month months mo mes meses",
    "years": "year years yr yrs y ano anos",
    "per_ha": "perha m3ha m3ha1 m2ha m2ha1 nha nha1 ha1 treesha stemsha arvha arbha indha treesperha stemsperha",
    "per_acre": "peracre ft3ac ft3acre ft2ac ft2acre treesac treesacre treesperacre",
}
UNIT_OF_WORD = {word: unit for unit, words in UNIT_SPELLINGS.items() for word in words.split()}
IMPERIAL_UNITS = {"in", "ft", "ft3", "acre", "per_acre"}
NUMBER = re.compile(r"(?<!\bm)(?<!\bdm)(?<!\bft)(?<![0-9])[0-9]+(?:[.,][0-9]+)?", re.IGNORECASE)  # but not m2 or ft3
FIRST_YEAR, LAST_YEAR = 1700, 2200
FILLER_WORDS = {"de", "da", "do", "del", "of", "the", "em", "en"}
NEEDLESS_WORDS = re.compile(  # “Nº Parcela” is the plot, and “Volume total com casca” the volume
    r"^(n|no|nr|num|numero|id|cod|codigo|tree) (?=\w{3})|(?<=\w{3}) (no|nr|number|id|code)$"
    r"|\b(total|com casca|con corteza|over bark|outside bark|c c|cc|ob)\b"
)


def words(text: str) -> list[str]:
    """Lower case, without accents or punctuation: “Volume (m³/ha)” gives volume, m3, ha."""
    text = text[:200].replace('(")', " in").replace("(')", " ft")
    unaccented = "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    return [word for word in re.findall(r"[^\W_]+", unaccented.lower()) if word not in FILLER_WORDS]


def unit_named(text: str) -> str | None:
    return UNIT_OF_WORD.get("".join(words(text)))


@lru_cache(4096)
def readings(header: str) -> dict[str, str | None]:
    """Each way to read the header as a name followed by a unit, the one with no unit first."""
    found: dict[str, str | None] = {}
    for parts in (words(header), NEEDLESS_WORDS.sub("", " ".join(words(header))).split()):
        found.setdefault("".join(parts), None)
        for cut in range(len(parts) - 1, 0, -1):
            if unit := UNIT_OF_WORD.get("".join(parts[cut:])):
                found["".join(parts[: cut - (cut > 1 and parts[cut - 1] == "in")])] = unit
    return found


class Numbered(NamedTuple):
    """A header such as “DAP 3 anos (cm)”: the name “DAP (cm)”, the number 3, and that number's unit, years."""

    name: str
    number: float
    unit: str | None

    @property
    def is_year(self) -> bool:
        return FIRST_YEAR <= self.number <= LAST_YEAR


def numbered(header: str, own_units: Container[str] = ()) -> Numbered | None:
    """The header without its number. A unit after the number is the number's, unless it is among `own_units`."""
    text = header[:200].replace("_", " ")
    matches = list(NUMBER.finditer(text))
    if not matches:
        return None
    numbers = [float(match[0].replace(",", ".")) for match in matches]
    years = [number for number in numbers if FIRST_YEAR <= number <= LAST_YEAR]
    if years:
        return Numbered(NUMBER.sub(" ", text).strip(), years[0], None)
    before = text[: matches[0].start()]
    after = words(text[matches[0].end() :])
    unit = UNIT_OF_WORD.get(after[0]) if after else None
    if unit and unit not in own_units:
        return Numbered(" ".join([before, *after[1:]]).strip(), numbers[0], unit)
    return Numbered(" ".join([before, *after]).strip(), numbers[0], None)


def folded(label: str) -> str:
    """A spelling that two files share: in one case, and with 007 and 7.0 as the 7 that a spreadsheet makes of them."""
    return re.sub(r"^0*(\d+)([.,]0)?$", r"\1", " ".join(label.casefold().split()))
