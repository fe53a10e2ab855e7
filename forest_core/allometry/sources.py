"""Where tree models come from: a `model.json`, a table of equations, or the published ones that are shipped."""

from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from forest_core.allometry import stem_inputs  # noqa: F401  a model file may hold its kinds
from forest_core.allometry.table_files import read_equations
from forest_core.allometry.table_headers import TAPER, key_header
from forest_core.allometry.tree_models import VOLUME, TreeModel
from forest_core.analysis.attachments import ModelKind
from forest_core.analysis.model_file import is_model_file, read_model
from forest_core.analysis.result import ComparedResult
from forest_core.comparison.outcome import CURRENT
from forest_core.models.contract import POOLED
from forest_core.models.equations import FittedEquation
from forest_core.tables.reading import read_table

SHIPPED_FILE = Path(__file__).with_name("published_equations.csv")


@cache
def shipped_equations() -> pd.DataFrame:
    return pd.read_csv(SHIPPED_FILE, dtype=str, keep_default_na=False)


@cache
def shipped_keys() -> dict[str, str]:
    """Key -> label. The key of a set takes all its equations, each for its own species."""
    table, keys = shipped_equations(), {}
    for name, equations in table.groupby("set", sort=False):
        gives = "biomass" if equations["unit"].iloc[0] == "kg" else "volume"
        if len(equations) > 1:
            keys[str(name)] = f"{equations['title'].iloc[0]}: {gives}, matched by species"
        keys |= {one.key: f"{one.title}: {gives}, {one.trees}" for one in equations.itertuples()}
    return keys


def example_table() -> pd.DataFrame:
    """A template: made-up equations with each kind of key, as a formula and as a named form."""
    columns = ["name", "project", "clone", "age_years_from", "age_years_to", "response", "unit", "bark"]
    columns += ["formula", "form", "b0", "b1", "b2", "dbh_from", "dbh_to"]
    rows = [
        ["Any tree", "", "", None, None, "volume", "m3", "over", "0.000037*D^2*H", "", None, None, None, 4, 30],
        ["North", "North", "", None, None, "volume", "m3", "over", "", "Schumacher-Hall", -9.95, 1.87, 1.02, 5, 28],
        [
            "North, young",
            "North",
            "",
            0,
            4,
            "volume",
            "dm3",
            "over",
            "exp(b0+b1*ln(D^2*H))",
            "",
            -2.9,
            0.96,
            None,
            3,
            20,
        ],
        ["Clone 7", "", "7", None, None, "volume", "m3", "over", "0.000039*D^2*H", "", None, None, None, 4, 30],
        ["Wood", "", "", None, None, "volume", "m3", "under", "0.000032*D^2*H", "", None, None, None, 4, 30],
    ]
    return pd.DataFrame(rows, columns=columns).assign(source="Made up for this example", simulated="yes")


def open_tree_models(content: bytes | pd.DataFrame, name: str) -> list[TreeModel]:
    if isinstance(content, bytes) and is_model_file(content):
        return [read_model(content, TreeModel, ("volume", "taper"))]
    return read_equations(read_table(content), name)


def open_shipped(key: str) -> list[TreeModel]:
    table = shipped_equations()
    chosen = table[(table["key"] == key) | (table["set"] == key)]
    label = chosen["title"].iloc[0] if len(chosen) > 1 else f"{chosen['title'].item()} ({chosen['trees'].item()})"
    models = open_tree_models(chosen.drop(columns=["set", "title", "trees", "region"]), key)
    origins = [replace(model.origin, label=label) for model in models]
    return [
        replace(one, origin=origin, is_one_of_a_set=len(chosen) == 1)
        for one, origin in zip(models, origins, strict=True)
    ]


TREE_MODELS = ModelKind(TreeModel, open_tree_models, shipped_keys, open_shipped)


def equation_table(result: ComparedResult, trees: pd.DataFrame, **shared: object) -> pd.DataFrame | None:
    """The equation in use, or else the best one, as a table of equations. `trees` are those that were fitted."""
    fits = result.comparison.fitted
    if not (key := next((key for key in (result.model, *result.comparison.eligible) if fits[key].equations), "")):
        return None
    source = "As you typed it" if key == CURRENT else ""
    return equation_rows(fits[key].equations, trees, result.data.parts("stratum"), result.labels[key], source, **shared)


def equation_rows(
    equations: dict[str, FittedEquation],
    trees: pd.DataFrame,
    strata: list[str],
    name: str,
    source: str,
    **shared: object,
) -> pd.DataFrame:
    """`strata` are the columns that key the equations. The pooled one comes last, with no keys."""
    rows = []
    of_stratum = trees.groupby("stratum").indices if len(equations) > 1 else {}
    for stratum in sorted(equations, key=lambda stratum: stratum == POOLED):
        fit, own = equations[stratum], trees.iloc[of_stratum.get(stratum, np.s_[:])]
        row: dict[str, object] = {"name": f"{name}: {stratum}" if stratum else name}
        if len(equations) > 1:
            row |= {key_header(column): own[column].iloc[0] if stratum else "" for column in strata}
        if fit.equation.expression:
            row |= {"response": VOLUME, "unit": "m3", "formula": fit.expression()}
        else:
            row |= {"response": TAPER, "unit": "cm", "form": fit.equation.key}
            row |= {**fit.named_estimates, **fit.equation.constants}
        for measure, column in {"dbh": "dbh_cm", "height": "height_m"}.items():
            if column in fit.needs:
                row |= {f"{measure}_from": own[column].min(), f"{measure}_to": own[column].max()}
        rows.append(row | shared | {"source": source or f"Fitted to {len(own):,} trees in Forest Workbench"})
    return pd.DataFrame(rows)
