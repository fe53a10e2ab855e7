"""The taper comparison, from checked sections to a result."""

from dataclasses import replace

from forest_core.analysis.definition import Analysis, Application
from forest_core.analysis.files import FileKind
from forest_core.comparison.contest import compare
from forest_core.comparison.folds import choose_folds
from forest_core.inventory.prepare import TREE_LIST, prepare_tree_list
from forest_core.tables.checked import CheckedTable
from forest_core.tables.limits import MAX_ROWS_TO_APPLY
from forest_core.taper.accuracy import Accuracy
from forest_core.taper.bark import Bark
from forest_core.taper.departures import relative_heights
from forest_core.taper.example import BREAST_HEIGHT_M, simulate_sections
from forest_core.taper.fitting import RESPONSE
from forest_core.taper.inventory import apply_to_tree_list, example_tree_list
from forest_core.taper.models import LABELS, candidates, tree_columns
from forest_core.taper.prepare import prepare
from forest_core.taper.published import published_scores
from forest_core.taper.result import TaperResult
from forest_core.taper.schema import SCHEMA
from forest_core.taper.settings import TaperSettings
from forest_core.threads import Progress, part_of


def fit(table: CheckedTable, settings: TaperSettings, progress: Progress) -> TaperResult:
    folds, share = choose_folds(table, ["tree"], settings.seed), 0.85 if settings.published else 1
    needed = table.rows[["tree_number", *tree_columns(table), "section_height_m", RESPONSE]]  # labels slow each fold
    offered = candidates(table, settings)
    comparison = compare(needed, RESPONSE, offered, folds, settings.seed, part_of(progress, 0, share))
    sections = table.rows.assign(unit=folds.unit, relative_height=relative_heights(table.rows))
    comparison = replace(comparison, rows=sections)
    return TaperResult(
        data=table,
        settings=settings,
        comparison=comparison,
        accuracy=Accuracy(comparison),
        bark=Bark.of(table.rows),
        published=published_scores(comparison, part_of(progress, share, 1)) if settings.published else None,
    )


ANALYSIS: Analysis[TaperSettings, TaperResult] = Analysis(
    key="taper",
    file=FileKind(SCHEMA, simulate_sections),
    settings=TaperSettings,
    models=LABELS,
    prepare=prepare,
    fit=fit,
    application=Application(
        FileKind(TREE_LIST, example_tree_list, MAX_ROWS_TO_APPLY), prepare_tree_list, apply_to_tree_list
    ),
    example_settings={"breast_height_m": BREAST_HEIGHT_M},
)
