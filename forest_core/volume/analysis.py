"""The volume shootout, from checked rows to a result."""

from collections.abc import Sequence
from dataclasses import replace

from forest_core.allometry.matching import against, rival_among
from forest_core.allometry.sources import TREE_MODELS
from forest_core.allometry.tree_models import TreeModel
from forest_core.analysis.definition import Analysis
from forest_core.analysis.files import FileKind
from forest_core.comparison.contest import compare
from forest_core.comparison.folds import choose_folds
from forest_core.inventory.analysis import APPLICATION
from forest_core.tables.checked import CheckedTable
from forest_core.threads import Progress
from forest_core.volume.example import simulate_felled_trees
from forest_core.volume.inventory import example_tree_list
from forest_core.volume.models import LABELS, candidates
from forest_core.volume.prepare import bark_basis, one_row_per_tree, prepare
from forest_core.volume.result import VolumeResult
from forest_core.volume.schema import SCHEMA
from forest_core.volume.settings import VolumeSettings
from forest_core.volume.shared_equation import shared_equation_test


def fit(
    table: CheckedTable, settings: VolumeSettings, progress: Progress, offered: Sequence[TreeModel] = ()
) -> VolumeResult:
    trees = one_row_per_tree(table)
    current = rival_among(offered, TreeModel, bark_basis(table, settings), settings.current_coefficients)
    folds = choose_folds(trees, ["stand", "plot", "tree"], settings.seed)
    comparison = compare(trees.rows, "volume_m3", candidates(trees, settings, current), folds, settings.seed, progress)
    by_stratum = next((fit for fit in comparison.fitted.values() if len(fit.equations) > 1), None)
    strata_test = shared_equation_test(trees.rows, by_stratum) if by_stratum else None
    return VolumeResult(data=table, settings=settings, comparison=comparison, current=current, strata_test=strata_test)


ANALYSIS: Analysis[VolumeSettings, VolumeResult] = Analysis(
    key="volume",
    file=FileKind(SCHEMA, simulate_felled_trees),
    settings=VolumeSettings,
    models=LABELS,
    prepare=prepare,
    fit=fit,
    application=replace(APPLICATION, file=replace(APPLICATION.file, simulate=example_tree_list)),
    model_kind=TREE_MODELS,
    against=against,
)
