"""The taper comparison, from checked sections to a result."""

from collections.abc import Sequence
from dataclasses import replace

from forest_core.allometry.bark import Bark
from forest_core.allometry.matching import against, rival_among
from forest_core.allometry.sources import TREE_MODELS
from forest_core.allometry.taper_fitting import RESPONSE, relative_heights
from forest_core.allometry.tree_models import StemModel, TreeModel
from forest_core.analysis.definition import Analysis
from forest_core.analysis.files import FileKind
from forest_core.comparison.contest import compare
from forest_core.comparison.folds import choose_folds
from forest_core.inventory.analysis import APPLICATION
from forest_core.tables.checked import CheckedTable
from forest_core.taper.accuracy import Accuracy
from forest_core.taper.example import BREAST_HEIGHT_M, simulate_sections
from forest_core.taper.inventory import example_tree_list
from forest_core.taper.models import LABELS, candidates, tree_columns
from forest_core.taper.prepare import bark_basis, prepare
from forest_core.taper.published import published_scores
from forest_core.taper.result import TaperResult
from forest_core.taper.schema import SCHEMA
from forest_core.taper.settings import TaperSettings
from forest_core.threads import Progress, part_of


def fit(
    table: CheckedTable, settings: TaperSettings, progress: Progress, offered: Sequence[TreeModel] = ()
) -> TaperResult:
    current = rival_among(offered, StemModel, bark_basis(table), settings.current_coefficients)
    folds, share = choose_folds(table, ["tree"], settings.seed), 0.85 if settings.published else 1
    needed = table.rows if current else table.rows[["tree_number", *tree_columns(table), "section_height_m", RESPONSE]]
    comparison = compare(
        needed, RESPONSE, candidates(table, settings, current), folds, settings.seed, part_of(progress, 0, share)
    )
    sections = table.rows.assign(unit=folds.unit, relative_height=relative_heights(table.rows))
    comparison = replace(comparison, rows=sections)
    return TaperResult(
        data=table,
        settings=settings,
        comparison=comparison,
        current=current,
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
    application=replace(APPLICATION, file=replace(APPLICATION.file, simulate=example_tree_list)),
    model_kind=TREE_MODELS,
    against=against,
    example_settings={"breast_height_m": BREAST_HEIGHT_M},
)
