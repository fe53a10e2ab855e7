"""Increment modeling, from checked rows to a result."""

from dataclasses import replace
from functools import partial
from typing import cast

import pandas as pd

from forest_core.analysis.definition import Analysis, Application
from forest_core.analysis.files import FileKind
from forest_core.comparison.contest import compare
from forest_core.comparison.folds import choose_folds
from forest_core.comparison.outcome import CURRENT, Candidate, Comparison
from forest_core.increment.example import simulate_remeasured_plots, simulate_tree_list
from forest_core.increment.models.candidates import LABELS, candidates, group_learners
from forest_core.increment.models.group_learner import FittedGroup
from forest_core.increment.models.inputs import AvailableInputs
from forest_core.increment.models.linear import RESPONSE
from forest_core.increment.models.survival import Survival
from forest_core.increment.models.sweeps import Sweeps, run_sweeps
from forest_core.increment.prepare import Census, prepare
from forest_core.increment.projection.tree_list import prepare_tree_list, project_tree_list
from forest_core.increment.published import published_scores
from forest_core.increment.result import IncrementResult
from forest_core.increment.saved import INCREMENT_MODELS, IncrementModel
from forest_core.increment.schema import SCHEMA, TREE_LIST
from forest_core.increment.settings import IncrementSettings
from forest_core.increment.summaries import response_curves
from forest_core.models.contract import Given
from forest_core.tables.checked import CheckedTable
from forest_core.tables.limits import MAX_ROWS_TO_APPLY
from forest_core.threads import Progress, in_parallel, part_of


def fit(
    census: CheckedTable, settings: IncrementSettings, progress: Progress, current: IncrementModel | None = None
) -> IncrementResult:
    assert isinstance(census, Census)
    survivors = census.survivors
    available = AvailableInputs.of(survivors, census.parts("input"))
    folds = choose_folds(census.with_rows(survivors), ["stand", "plot", "tree"], settings.seed)
    own = [Candidate(CURRENT, current.label_as_rival, Given(current.as_rival(census)), True)] if current else []
    compared = candidates(available, group_learners(survivors, available, settings, settings.published), settings, *own)
    share = 0.2 if settings.full_sweeps else 1
    comparison = compare(
        survivors, RESPONSE, compared, folds, settings.seed, part_of(progress, 0, share), is_size=False
    )

    by_group = {key: cast(dict, fit.by_group) for key, fit in comparison.fitted.items() if fit.by_group}
    sweeps = None
    if settings.full_sweeps and by_group:
        sweeps = run_sweeps(comparison.rows, available, list(by_group), settings, part_of(progress, share, 1))
    return IncrementResult(
        data=census,
        settings=settings,
        comparison=comparison,
        available=available,
        curves=response_curves(comparison),
        survival=Survival.of(census.starts),
        projectors={},
        current=current,
        sweeps=sweeps.table if sweeps else None,
        published_scores=_paper_tables(comparison, by_group, sweeps) if settings.published and by_group else None,
    )


def _paper_tables(
    comparison: Comparison, by_group: dict[str, dict[str, FittedGroup]], sweeps: Sweeps | None
) -> pd.DataFrame:
    """The paper reports its sweeps' winners. They were picked on all the trees, so they never enter the leaderboard."""
    trees, winners = comparison.rows, sweeps.winners if sweeps else {}
    fits = {key: dict(own) for key, own in by_group.items()}
    refits = in_parallel(lambda key: winners[key].fit(trees[trees["group"] == key[0]], comparison.seed), list(winners))
    for (group, key), refit in zip(winners, refits, strict=True):
        fits[key][group] = refit
    return published_scores(trees, fits)


APPLICATION = Application(
    FileKind(TREE_LIST, simulate_tree_list, MAX_ROWS_TO_APPLY),
    prepare_tree_list,
    project_tree_list,
    settings=("projection_years", "target_dbh_cm", "with_deaths"),
)
ANALYSIS: Analysis[IncrementSettings, IncrementResult] = Analysis(
    key="increment",
    file=FileKind(SCHEMA, simulate_remeasured_plots),
    settings=IncrementSettings,
    models=LABELS,
    prepare=prepare,
    fit=fit,
    application=APPLICATION,
    model_kind=INCREMENT_MODELS,
    without_a_fit=APPLICATION,
    against=lambda analysis, models: replace(analysis, fit=partial(fit, current=models[0])),
)
