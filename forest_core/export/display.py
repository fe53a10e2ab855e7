"""A table dressed for reading, on the page and in the report. Downloads keep the plain names and full precision."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from forest_core.tables.names import readable

KEY_COLUMNS = ("model", "other_model", "method", "parameter", "scheme", "trait", "quantity")
# A new quantity in each row
MIXED_COLUMNS = ("estimate", "std_error", "bias_correction", "measured", "predicted", "reml", "anova")


def for_reading(table: pd.DataFrame, labels: Mapping[str, str]) -> tuple[pd.DataFrame, dict[str, str]]:
    """The table with readable headers and keys, and a format such as `,.2f` for each column of fractions."""
    shown = table.assign(
        **{name: table[name].astype(object).replace(dict(labels)) for name in KEY_COLUMNS if name in table}
    )
    headers = pd.Series([readable(str(name)) for name in table.columns], dtype=str)
    shown = shown.set_axis(headers.str.cat([" " * n for n in headers.groupby(headers).cumcount()]), axis=1)
    return shown, {
        header: number_format(values, "" if name == "std_error" and "plots" in table else str(name))
        for name, (header, values) in zip(table.columns, shown.items(), strict=True)
        if values.dtype.kind == "f"
    }


def number_format(values: pd.Series, name: str = "") -> str:
    """Three or four digits of the typical value, and no decimals that are always zero."""
    sizes = values[np.isfinite(values) & (values != 0)].abs()
    if name.endswith(MIXED_COLUMNS):
        return ".5g"
    if name == "p" or name.startswith("p_"):
        return ".2g"
    if name.endswith("_r2") or name.endswith(" m"):  # the latter heads a height class of a volume table
        return ".4f"
    typical = sizes.quantile(0.75) if len(sizes) else 1
    decimals = int(np.clip(2 - np.floor(np.log10(typical)), int(typical < 1000), 2 if name.endswith("percent") else 8))
    decimals = next((n for n in range(decimals) if np.allclose(sizes, sizes.round(n), rtol=1e-9)), decimals)
    return f",.{decimals}f" if sizes.max() >= 10_000 else f".{decimals}f"
