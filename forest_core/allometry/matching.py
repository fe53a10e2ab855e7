"""A file's trees in the terms of a model from elsewhere: its names for the strata and inputs, and its spellings."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from forest_core.allometry.equation_table import ANY_ENDING, NO_EQUATION
from forest_core.allometry.tree_models import AS_GIVEN, BARK_WORDS, VOLUME, TreeModel
from forest_core.allometry.wording import Text
from forest_core.analysis.definition import Analysis
from forest_core.analysis.second_file import input_sources
from forest_core.analysis.wording import Text as RunText
from forest_core.findings import refusal
from forest_core.models.contract import Fitted
from forest_core.tables.checked import CheckedTable
from forest_core.tables.conversion import join_labels
from forest_core.tables.headers import folded, words
from forest_core.tables.matching import in_spelling_of, label_kind
from forest_core.tables.names import readable

Table = TypeVar("Table", bound=CheckedTable)
Rival = TypeVar("Rival", bound=TreeModel)

MEASURES = ["dbh_cm", "height_m", "section_height_m", "age_months", "date_year", "wood_density_g_cm3"]
WORKED_OUT = ("height_m", "dominant_height_m")  # an inventory fills these in
NAMED_ROLES = ("site", "stand", "plot")  # their numbers are like any others, so only a header can match them


@dataclass(frozen=True, eq=False)
class Matching:
    sources: dict[str, str]  # the model's column -> the file's
    strata: dict[str, pd.Index]  # as the model has them

    def translate(self, rows: pd.DataFrame) -> pd.DataFrame:
        """A stratum that the file lacks is blank, and so is one that the model never saw."""
        trees = rows.filter([*MEASURES, "dominant_height_m", "tree_number"])
        for name, source in self.sources.items():
            trees[name] = in_spelling_of(self.strata[name], rows[source]) if name in self.strata else rows[source]
        trees = trees.assign(**{name: "" for name in self.strata if name not in self.sources})
        return trees.assign(stratum=join_labels(trees[name] for name in self.strata)) if self.strata else trees

    def columns_for(self, needs: tuple[str, ...]) -> tuple[str, ...]:
        own = [name for name in needs if name != "stratum" and name not in self.strata and name not in self.sources]
        return tuple(dict.fromkeys([*own, *self.sources.values()]))


@dataclass(frozen=True, eq=False)
class Translated(Fitted):
    """A model from elsewhere, as it takes the rows of this file."""

    fitted: Fitted
    matching: Matching

    def predict(self, table: pd.DataFrame) -> np.ndarray:
        return self.fitted.predict(self.matching.translate(table))

    @property
    def needs(self) -> tuple[str, ...]:
        return self.matching.columns_for(self.fitted.needs)


def match_model(model: TreeModel, table: Table, is_live: pd.Series) -> tuple[Table, TreeModel, Matching]:
    """The table with what was found, and the model without the equations that no tree of it can have."""
    sources = _strata_sources(model, table)
    if model.table:
        table, model = _with_keys_of(table, model, sources, is_live)
    elif len(sources) < len(model.strata) and any(name.startswith("stratum") for name in model.needs):
        table = table.warn(Text.strata_not_found, model=model.label, known=_headers(model.strata))
    if any(name in model.own_inputs for name in model.needs) and table.has("input"):
        sources |= input_sources(table, model.own_inputs)
    matching = Matching(sources, model.strata)
    for name in matching.columns_for(model.needs):
        needs: dict[str, Any] = {"model": model.label, "name": readable(name)}
        if name in WORKED_OUT:
            continue
        if name not in table.rows:
            raise table.refusal(Text.input_not_found, **needs)
        if (is_blank := is_live & table.rows[name].isna()).any():
            raise table.refusal(Text.input_missing, is_blank, **needs)
    return table, model, matching


def against(analysis: Analysis, models: Sequence[TreeModel]) -> Analysis:
    return replace(analysis, fit=partial(analysis.fit, offered=models))


def rival_among(offered: Sequence[TreeModel], kind: type[Rival], bark: str, typed: Sequence[float]) -> Rival | None:
    """Of all that a table gives, the model that can be set against felled trees of this bark."""
    if not offered:
        return None
    if typed:
        raise refusal(RunText.two_current_models)
    alike = [model for model in offered if type(model) is kind and model.response == VOLUME]
    if not alike:
        raise refusal(Text.wrong_response, model=offered[0].label, predicts=offered[0].predicts)
    suited = [model for model in alike if model.bark == bark] or [one for one in alike if AS_GIVEN in (one.bark, bark)]
    if not suited:
        raise refusal(
            Text.other_bark, model=alike[0].label, its_bark=BARK_WORDS[alike[0].bark], own_bark=BARK_WORDS[bark]
        )
    if len(suited) > 1:
        raise refusal(Text.which_bark, model=alike[0].label)
    return suited[0].for_every_species()


def as_rival(model: TreeModel, table: CheckedTable, fitted: Fitted | None = None) -> Translated:
    """The model, or that part of it which is `fitted`, ready to be scored on these felled trees."""
    table, matched, matching = match_model(model, table, pd.Series(True, table.rows.index))
    if "height_m" in matched.needs and not table.has("height"):
        raise table.refusal(Text.input_not_found, model=model.label, name=readable("height_m"))
    if matched.table and (lacks := matched.table.choose(matching.translate(table.rows)) == NO_EQUATION).any():
        raise table.refusal(Text.felled_trees_unmatched, lacks, model=model.label)
    return Translated(matched.table or fitted or matched.fitted, matching)


def _with_keys_of(
    table: Table, model: TreeModel, sources: dict[str, str], is_live: pd.Series
) -> tuple[Table, TreeModel]:
    """A column of the table of equations that no tree has is a remark, unless its header names a kind of key."""
    assert model.table
    absent = [name for name in model.strata if name not in sources]
    remarks = [name for name in absent if not label_kind(name.removeprefix("stratum:"))]
    if remarks:
        table = table.note(Text.remarks_of_a_table, model=model.label, headers=_headers(remarks))
    if lacking := [name for name in absent if name not in remarks]:
        table = table.warn(Text.keys_not_found, model=model.label, headers=_headers(lacking))
    strata = {name: labels for name, labels in model.strata.items() if name not in remarks}
    trees = Matching(sources, strata).translate(table.rows[is_live])
    for name in (name for name in strata if name in sources):
        table = _with_labels_checked(table, model.label, name.removeprefix("stratum:"), strata[name], trees[name])
    equations = model.table.without_keys(remarks).for_labels_of(trees)
    if not equations.entries:
        wanted = tuple(label for labels in strata.values() for label in labels[:6])
        raise table.refusal(Text.no_tree_matches, model=model.label, headers=_headers(strata), wanted=wanted)
    return table, replace(model.with_table(equations), strata=strata)


def _with_labels_checked(table: Table, model: str, header: str, keys: pd.Index, labels: pd.Series) -> Table:
    """A label that no key covers falls to a wider equation, which must not happen for a hyphen."""
    known, found = {folded(key) for key in keys}, {folded(label): label for label in labels.unique() if label}
    starts = tuple(key.removesuffix(ANY_ENDING) for key in known if key.endswith(ANY_ENDING))
    unkeyed = [label for name, label in found.items() if name not in known and not f"{name} ".startswith(starts)]
    unused = {_letters_and_digits(key): key for key in keys if folded(key) not in found and any(map(str.isalpha, key))}
    for label in unkeyed:
        if key := unused.get(_letters_and_digits(label)):
            raise table.refusal(Text.key_spelt_otherwise, model=model, header=header, key=key, label=label)
    return table.note(Text.labels_with_no_key, model=model, header=header, labels=tuple(unkeyed)) if unkeyed else table


def _letters_and_digits(label: str) -> str:
    return "".join(words(label))


def _headers(columns: "dict[str, pd.Index] | list[str]") -> tuple[str, ...]:
    return tuple(name.removeprefix("stratum:") for name in columns)


def _strata_sources(model: TreeModel, table: CheckedTable) -> dict[str, str]:
    """The model's column -> this file's: the one of the same name or kind, or else with the same labels."""
    headers = {name: name.removeprefix("stratum:") for name in table.parts("stratum")}
    headers |= {role: table.headers_of(role)[0] for role in ("species", *NAMED_ROLES) if role in table.columns}
    labels = {column: {folded(label) for label in table.rows[column].unique()} for column in headers if model.strata}

    def likeness(known: str, column: str) -> tuple[int, int]:
        one, other = known.removeprefix("stratum:"), headers[column]
        kinds = label_kind(one), column if column in ("species", *NAMED_ROLES) else label_kind(other)
        is_named_alike = 2 if words(one) == words(other) else kinds[0] == kinds[1] != ""
        keys = {folded(label) for label in model.strata[known]}
        shared = labels[column] & keys
        is_remark = model.table and not kinds[0] and not (shared or any(key.endswith(ANY_ENDING) for key in keys))
        if is_remark or (not is_named_alike and (column in NAMED_ROLES or _are_other_numbers(model, kinds, shared))):
            return 0, 0
        return is_named_alike, len(shared)

    sources: dict[str, str] = {}
    pairs = {(known, column): likeness(known, column) for known in model.strata for column in headers}
    for known, column in sorted(pairs, key=pairs.__getitem__, reverse=True):
        if any(pairs[known, column]) and known not in sources and column not in sources.values():
            sources[known] = column
    return sources


def _are_other_numbers(model: TreeModel, kinds: tuple[str, str], shared: set[str]) -> bool:
    """Stratum 1 is not species 1, and a table's keys may be numbers of anything."""
    is_genetic = not {"clone", "species"}.isdisjoint(kinds)
    return all(map(str.isdigit, shared)) and (is_genetic or model.table is not None)
