"""The analyses by name. This loads no library, so the home page and `--help` are instant."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

if TYPE_CHECKING:
    from forest_core.analysis.attachments import ModelSource
    from forest_core.analysis.definition import Analysis
    from forest_core.tables.guessing import GivenColumns
    from forest_core.tables.reading import Source

OwnResult_co = TypeVar("OwnResult_co", covariant=True)


class Analyze(Protocol[OwnResult_co]):
    """`Entry.analyze`, with the type of one analysis' result."""

    def __call__(
        self,
        source: "Source",
        columns: "GivenColumns | None" = None,
        *,
        apply: "Source | None" = None,
        apply_columns: "GivenColumns | None" = None,
        using: "ModelSource | Sequence[ModelSource] | None" = None,
        current: "ModelSource | None" = None,
        plots: "Source | None" = None,
        **settings: Any,
    ) -> OwnResult_co: ...


@dataclass(frozen=True)
class Entry:
    key: str
    page: str
    title: str
    question: str
    needs: str
    paper: str = ""  # none for a page that puts the others to work

    def load(self) -> "Analysis":
        return import_module(f"forest_core.{self.key}.analysis").ANALYSIS

    def analyze(
        self,
        source: "Source",
        columns: "GivenColumns | None" = None,
        *,
        apply: "Source | None" = None,
        apply_columns: "GivenColumns | None" = None,
        using: "ModelSource | Sequence[ModelSource] | None" = None,
        current: "ModelSource | None" = None,
        plots: "Source | None" = None,
        **settings: Any,
    ) -> Any:
        """Runs the analysis on a path, bytes or a DataFrame. `columns` maps roles to `HEADER[:UNIT]`.

        `apply` and `apply_columns` name a second file to put the result to work on. `using` applies saved models with
        no fit, and `current` lets one join the contest. `plots` lists an inventory's plots or stands.
        Bad input raises `InputError`.
        """
        from forest_core.analysis.definition import GivenFile

        analysis = self.load().given(using, current, plots)
        second = None if apply is None else GivenFile(apply, apply_columns or {})
        return analysis.analyze(GivenFile(source, columns or {}), second, settings)


_ENTRIES = [
    Entry(
        "site",
        "site_classification",
        "Site classification",
        "Which of my stands grow on good land, and which on poor?",
        "One row per plot or stand and measurement, with age and dominant height.",
        "Enhancing site quality classification in eucalyptus plantations: "
        "a multivariate approach using self-organizing maps",
    ),
    Entry(
        "volume",
        "volume_shootout",
        "Volume shootout",
        "Which model gives the volume of my trees best, and how much wood is standing?",
        "One row per felled tree with DBH, height and volume, or one row per measured section.",
        "Support vector machine to estimate volume of eucalypt trees",
    ),
    Entry(
        "taper",
        "taper_explorer",
        "Taper explorer",
        "How thick is a stem at any height, and which logs will it give?",
        "One row per stem section, with tree, total height, section height and diameter.",
        "Stem profile estimation of Pinus densiflora in Korea using machine learning models: "
        "towards precision forestry",
    ),
    Entry(
        "increment",
        "increment_modeling",
        "Increment modeling",
        "How fast do my trees thicken, and what will the stand look like in some years?",
        "Trees measured at least twice, with plot, DBH, the dates or the interval, and the plot area.",
        "Machine learning for the estimation of diameter increment in mixed and uneven-aged forests",
    ),
    Entry(
        "breeding",
        "breeding_selection",
        "Breeding selection",
        "Which families and trees should I keep, and what will I gain?",
        "One row per tree of a progeny trial, with family, block, and DBH and height or any other trait.",
        "Application of neural networks to predict volume in eucalyptus",
    ),
    Entry(
        "inventory",
        "inventory",
        "Inventory",
        "How much wood stands in each of my stands, and how sure is that?",
        "One row per standing tree with its DBH, plot and plot size, and heights on some. Models are optional.",
    ),
]
CATALOG = {entry.key: entry for entry in _ENTRIES}
