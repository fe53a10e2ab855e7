"""What the data step hands to the later steps of a page."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from forest_core.analysis.definition import Analysis
from forest_core.export.recipe import Recipe
from forest_core.tables.checked import CheckedTable
from pages.components.record import FileRecord


@dataclass(frozen=True, eq=False)
class Work:
    analysis: Analysis
    record: FileRecord
    table: CheckedTable
    below_the_file: Any  # the container for questions and findings, which need the settings first
    is_example: bool
    recipe: Recipe
    defaults: Mapping[str, Any]  # where the settings start: from a recipe, or as the example needs them
    second_answers: Mapping[str, Any]  # likewise
    scope: str  # starts each setting's key; it changes, and so resets them, with another kind of file or a recipe
