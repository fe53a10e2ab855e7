"""Column names as people should read them: `dbh_cm` becomes “DBH (cm)”."""

UNIT_SUFFIXES = {
    "m3_ha_year": "m³/ha/year",
    "g_cm3": "g/cm³",
    "t_ha": "t/ha",
    "kg": "kg",
    "t": "t",
    "m3_ha": "m³/ha",
    "m2_ha": "m²/ha",
    "trees_ha": "trees/ha",
    "cm_year": "cm/year",
    "per_ha": "per ha",
    "per_m3": "per m³",
    "m3": "m³",
    "m2": "m²",
    "cm": "cm",
    "mm": "mm",
    "m": "m",
    "ha": "ha",
    "months": "months",
    "years": "years",
    "percent": "%",
}
SPELLINGS = {
    word.lower(): word
    for word in [
        "DBH",
        "RMSE",
        "MAE",
        "BAL",
        "BLUP",
        "SOM",
        "LDA",
        "AIC",
        "BIC",
        "CV",
        "REML",
        "ANOVA",
        "ANFIS",
        "Pearson",
        "Spearman",
    ]
} | {
    "r2": "R²",
    "co2": "CO₂",
    "h2": "h²",
    "r": "r",
    "p": "p",
    "df": "df",
    "b0": "b0",
    "b1": "b1",
    "f": "F",
    "std": "standard",
}


WHOLE_NAMES = {
    "within_5_percent": "Within ±5% (% of trees)",
    "within_10_percent": "Within ±10% (% of trees)",
    "low": "95% from",
    "high": "95% to",
    "from_m": "Site index from (m)",
    "below_m": "Below (m)",
    "years_to_target": "Years to the target",
    "rmse_before_cm": "RMSE without it (cm)",
    "rmse_after_cm": "RMSE with it (cm)",
    "held_out_r2": "Held-out R²",
    "gap": "RMSE gap",
    "gap_low": "Gap from",
    "gap_high": "Gap to",
    "p_holm": "p (Holm)",
}


def _unit_suffix(name: str) -> str:
    return next((suffix for suffix in UNIT_SUFFIXES if name.endswith(f"_{suffix}")), "")


def unit_of(name: str) -> str:
    return UNIT_SUFFIXES.get(_unit_suffix(name), "")


def readable(name: str) -> str:
    """A user's own header, which stands after `role:`, and any name that is already text are left as they are."""
    role, colon, header = name.partition(":")
    if colon and role in ("stratum", "trait", "input", "carry"):
        return header
    if not (name.isidentifier() and name.islower()):
        return name
    if name in WHOLE_NAMES:
        return WHOLE_NAMES[name]
    return f"{quantity(name)} ({unit_of(name)})" if unit_of(name) else quantity(name)


def quantity(name: str) -> str:
    """What a column holds, without its unit: `dbh_cm` becomes “DBH”."""
    first, *rest = name.removesuffix(f"_{_unit_suffix(name)}").split("_")
    first = SPELLINGS[first] if first in SPELLINGS and first != "std" else SPELLINGS.get(first, first).capitalize()
    return " ".join([first, *(SPELLINGS.get(word, word) for word in rest)])


def unit_label(unit: str) -> str:
    """A unit that a column can be given in: `dm3` becomes dm³, and `girth_cm` girth, cm."""
    return unit.replace("girth_", "girth, ").replace("g_", "g/").replace("_", " ").translate(str.maketrans("23", "²³"))
