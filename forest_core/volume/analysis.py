"""The volume shootout, from checked rows to a result."""

from forest_core.analysis.definition import Analysis, Application
from forest_core.analysis.files import FileKind
from forest_core.comparison.contest import compare
from forest_core.comparison.folds import choose_folds
from forest_core.inventory.prepare import TREE_LIST, prepare_tree_list
from forest_core.models.strata import FittedPerStratum
from forest_core.tables.checked import CheckedTable
from forest_core.tables.limits import MAX_ROWS_TO_APPLY
from forest_core.threads import Progress
from forest_core.volume.example import simulate_felled_trees
from forest_core.volume.inventory import apply_to_tree_list, example_tree_list
from forest_core.volume.models import LABELS, candidates
from forest_core.volume.prepare import one_row_per_tree, prepare
from forest_core.volume.result import VolumeResult
from forest_core.volume.schema import SCHEMA
from forest_core.volume.settings import VolumeSettings
from forest_core.volume.shared_equation import shared_equation_test


def fit(table: CheckedTable, settings: VolumeSettings, progress: Progress) -> VolumeResult:
    trees = one_row_per_tree(table)
    folds = choose_folds(trees, ["stand", "plot", "tree"], settings.seed)
    comparison = compare(trees.rows, "volume_m3", candidates(trees, settings), folds, settings.seed, progress)
    by_stratum = next((fit for fit in comparison.fitted.values() if isinstance(fit, FittedPerStratum)), None)
    strata_test = shared_equation_test(trees.rows, by_stratum) if by_stratum else None
    return VolumeResult(data=table, settings=settings, comparison=comparison, strata_test=strata_test)


ANALYSIS: Analysis[VolumeSettings, VolumeResult] = Analysis(
    key="volume",
    file=FileKind(SCHEMA, simulate_felled_trees),
    settings=VolumeSettings,
    models=LABELS,
    prepare=prepare,
    fit=fit,
    application=Application(
        FileKind(TREE_LIST, example_tree_list, MAX_ROWS_TO_APPLY), prepare_tree_list, apply_to_tree_list
    ),
)
