"""Species groups: the commonest species, and “other”."""

from collections.abc import Callable
from dataclasses import dataclass

import pandas as pd

from forest_core.errors import InputError
from forest_core.field.keys import label_columns
from forest_core.increment.settings import IncrementSettings
from forest_core.increment.wording import Text
from forest_core.models.stored import Stored
from forest_core.tables.checked import CheckedTable

OTHER, ALL_TREES, UNKNOWN = "other", "all trees", "unknown"
COMMONEST = 3
MIN_COMMON_TREES = 50
MAX_GROUPS = 20
MAX_CHOICES = 300


@dataclass(frozen=True, eq=False)
class SpeciesGroups(Stored, kind="species_groups"):
    group_of: dict[str, str]
    rest: str  # the group of every other species

    @classmethod
    def of(cls, survivors: pd.Series, in_file: pd.Series, settings: IncrementSettings) -> "SpeciesGroups":
        known = {name.lower(): name for name in in_file.unique()}
        joined = [_find_species(text.split("+"), known, "joined_species") for text in settings.joined_species]
        sharing = [name for names in joined for name in names]
        if len(set(sharing)) < len(sharing):
            raise InputError("A species stands twice in `joined_species`. Give each to one group.")
        counts = survivors[~survivors.isin([UNKNOWN, OTHER, *sharing])].value_counts().sort_index()
        common = counts[(counts >= MIN_COMMON_TREES) | (counts == len(survivors))].nlargest(COMMONEST).index
        # The list is split at commas, which a botanical name may hold.
        whole = known.get(", ".join(settings.species_groups).lower())
        alone = [whole] if whole else _find_species(settings.species_groups, known, "species_groups") or list(common)
        group_of = {name: name for name in alone} | {name: " + ".join(names) for names in joined for name in names}
        if len(set(group_of.values())) > MAX_GROUPS:
            raise InputError(f"At most {MAX_GROUPS} groups can have a model. Name fewer in `species_groups`.")
        return cls(group_of, OTHER if group_of else ALL_TREES)

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys([*self.group_of.values(), self.rest]))

    def assign(self, trees: pd.DataFrame) -> pd.DataFrame:
        return trees.assign(group=renamed(trees["species"], lambda name: self.group_of.get(name, self.rest)))


def renamed(species: pd.Series, new_name: Callable[[str], str | None]) -> pd.Series:
    """Asks once for each species, not for each of two million trees."""
    position, names = pd.factorize(species)
    return pd.Series([new_name(name) for name in names], dtype="str").take(position).set_axis(species.index)


def _find_species(names: "list[str] | tuple[str, ...]", known: dict[str, str], setting: str) -> list[str]:
    if absent := [name.strip() for name in names if name.strip().lower() not in known]:
        listed = "; ".join(sorted(known.values())[:30])
        raise InputError(f"`{setting}` names “{absent[0]}”, which no tree has. The species include: {listed}.")
    return [known[name.strip().lower()] for name in names]


def with_species(table: CheckedTable) -> CheckedTable:
    """A blank takes the tree's name from its other rows, or else counts as one unknown species."""
    rows = table.rows
    if not table.has("species"):
        return table.with_rows(rows.assign(species=UNKNOWN))
    species = rows["species"].mask(rows["species"] == "")
    if species.isna().any() and table.has("tree"):
        of_the_tree = species.groupby([rows[label] for label in label_columns(rows, "tree")]).transform("first")
        species = species.fillna(of_the_tree.where(rows["tree"] != ""))
    return table.note(Text.blank_species, species.isna()).assign(species=species.fillna(UNKNOWN))


def species_choices(table: CheckedTable) -> dict[str, str]:
    """Name -> label, the commonest first."""
    counts = table.rows["species"].value_counts() if table.has("species") else pd.Series()
    return {name: name for name in counts.index[:MAX_CHOICES] if name}
