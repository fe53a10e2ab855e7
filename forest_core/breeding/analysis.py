"""The breeding selection, from checked rows to a result."""

import pandas as pd

from forest_core.analysis.definition import Analysis
from forest_core.analysis.files import FileKind
from forest_core.breeding.example import simulate_progeny_trial
from forest_core.breeding.genetics.parameters import estimate_genetics
from forest_core.breeding.genetics.trait_analysis import TraitAnalysis
from forest_core.breeding.measurements import survival_percent
from forest_core.breeding.prepare import prepare, relationship
from forest_core.breeding.result import BreedingResult
from forest_core.breeding.schema import SCHEMA
from forest_core.breeding.settings import BreedingSettings
from forest_core.breeding.traits import VOLUME, Trait, can_fit_a_curve, has_value, traits_of
from forest_core.breeding.volume.comparison import VolumeFromDbh, compare_volume_models
from forest_core.breeding.volume.fewer_heights import simulate_fewer_heights
from forest_core.breeding.volume.models import LABELS
from forest_core.errors import FitError, InputError
from forest_core.tables.checked import CheckedTable
from forest_core.threads import Progress, in_parallel, part_of

CONTEST_SHARE = 0.7  # of the progress bar


def fit(table: CheckedTable, settings: BreedingSettings, progress: Progress) -> BreedingResult:
    traits = traits_of(table, settings)

    def trees_of(trait: Trait) -> pd.DataFrame:
        return table.rows[has_value(table.rows, trait)]

    contested = [trait for trait in traits if trait.column == VOLUME and can_fit_a_curve(trees_of(trait))]
    volumes: dict[Trait, VolumeFromDbh] = {}
    for done, trait in enumerate(contested):
        start, end = (CONTEST_SHARE * count / len(contested) for count in (done, done + 1))
        volumes[trait] = compare_volume_models(trees_of(trait), settings, part_of(progress, start, end))

    def analysis(trait: Trait) -> TraitAnalysis | FitError:
        volume = volumes.get(trait)
        trees = volume.fill(trees_of(trait)) if volume else trees_of(trait)
        try:
            genetics = estimate_genetics(trait, trees[~trees["control"]], relationship(table, settings))
        except FitError as error:
            return error
        fewer_heights = simulate_fewer_heights(volume, len(genetics.trees)) if volume else None
        return TraitAnalysis(genetics, trees[trees["control"]], survival_percent(table, trait), volume, fewer_heights)

    rest = part_of(progress, CONTEST_SHARE * bool(contested), 1)
    outcomes = dict(zip(traits, in_parallel(analysis, traits, rest, lambda one: f"Analysing {one.label}"), strict=True))
    analyses = {trait.key: one for trait, one in outcomes.items() if isinstance(one, TraitAnalysis)}
    failures = {
        trait.key: f"{trait.label} cannot be analysed. {one}"
        for trait, one in outcomes.items()
        if isinstance(one, FitError)
    }
    if not analyses:
        design = " and ".join(
            str(table.describe(role)) for role in ("family", "block", "provenance") if table.has(role)
        )
        raise InputError(f"{next(iter(failures.values()))} Check the trait's column, and {design}.")
    return BreedingResult(data=table, settings=settings, analyses=analyses, failures=failures)


ANALYSIS = Analysis(
    key="breeding",
    file=FileKind(SCHEMA, simulate_progeny_trial),
    settings=BreedingSettings,
    models=LABELS,
    prepare=prepare,
    fit=fit,
)
