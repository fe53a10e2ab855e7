"""The tabs of the breeding selection. A table shows the trait that is selected for, and its download every trait."""

from dataclasses import replace

import pandas as pd

from forest_core.breeding import conclusions
from forest_core.breeding.genetics.trait_analysis import TraitAnalysis
from forest_core.breeding.result import BreedingResult
from forest_core.breeding.volume.comparison import VolumeFromDbh
from forest_core.breeding.volume.fewer_heights import FewerHeights
from forest_core.figures import breeding as figures
from forest_core.figures import breeding_volume as volume_figures
from forest_core.figures.breeding_ranks import ranks_on_predictions, ranks_on_sites, ranks_on_traits
from forest_core.views import comparison
from forest_core.views.blocks import (
    Blocks,
    Charts,
    Controls,
    Download,
    Downloads,
    Fold,
    Pick,
    Table,
    Tabs,
    Text,
    aside,
)

FAMILY_COLUMNS = ["rank", "family", "provenance", "selected", "genetic_value", "low", "high", "accuracy", "mean"]


def tabs(result: BreedingResult) -> Tabs:
    analysis = result.volume_analysis
    volume, fewer_heights = (analysis.volume, analysis.fewer_heights) if analysis else (None, None)
    return {
        "Families": _families(result),
        "Trees": _trees(result),
        "Sites and traits": _rank_changes(result) if result.has_rankings_to_compare else None,
        "Volume from DBH": _volume_models(result, analysis, volume) if analysis and volume else None,
        "Fewer heights": _fewer_heights(result, analysis, fewer_heights) if analysis and fewer_heights else None,
        "Genetics": _genetics(result),
    }


def _of_one_trait(result: BreedingResult, table: Table) -> Table:
    return replace(table, saved=lambda: result.tables[table.stem])


def _download(result: BreedingResult, label: str, stem: str) -> Download:
    return Download(label, stem, lambda: result.tables[stem])


def _in_unit(result: BreedingResult) -> str:
    return f"Values are in {result.trait.unit or 'the unit of ' + result.trait.label}."


def _families(result: BreedingResult) -> Blocks:
    selection, in_unit = result.selection, _in_unit(result)
    if selection.can_rank:
        yield figures.ranked_families(result)
        yield figures.gain_against_share(result)
        reading = f"{in_unit} An orchard must get no outside pollen." if selection.has_orchard else in_unit
        gains = Table(selection.gains.reset_index(), "gains", "The gain depends on what you plant", reading)
        yield _of_one_trait(result, gains)
    basis = "h² × the family's lead" if result.settings.published else "the family's BLUP"
    if result.data.has("provenance"):
        basis += ", plus its provenance"
    reading = f"The genetic value is {basis}. Accuracy is the BLUP's correlation with the truth. {in_unit}"
    columns = [*FAMILY_COLUMNS, "trees", "survival_percent"]
    yield _of_one_trait(result, Table(result.families(result.trait.key), "families", "Every family", reading, columns))
    if len(result.analysis.control_trees):
        reading = f"The lead is over the trial's trees in the same blocks. {in_unit}"
        yield _of_one_trait(result, Table(result.analysis.controls, "controls", "Controls", reading))


def _trees(result: BreedingResult) -> Blocks:
    selection, trees = result.selection, result.selected_trees
    if trees.empty:
        yield aside("With no genetic variance, no tree can be called better than another.")
        return
    yield Controls(["trees_to_keep", "max_per_family"])
    if not selection.is_established:
        yield Text("Family differences are not established, so this list may be no better than a random one.")
    files = [_download(result, "Every tree's breeding value", "breeding_values")]
    if selection.has_orchard:
        yield figures.gain_against_diversity(result)
        files.append(_download(result, "Gain under each cap", "gain_by_cap"))
    yield Table(
        trees,
        "selected_trees",
        f"For the field crew: {len(trees):,} trees of {trees['family'].nunique():,} families",
        "The breeding value joins the tree's own size with its family's, so a fine tree of a family that is not kept "
        f"can be listed. {_in_unit(result)}",
        [name for name, values in trees.items() if values.dtype != bool or values.any()],
    )
    yield Downloads(files)


def _rank_changes(result: BreedingResult) -> Blocks:
    if pairs := {pair: " and ".join(pair) for pair in result.pairs_of_sites}:
        yield Pick("sites", "Sites", pairs, lambda pair: [ranks_on_sites(result, pair)])
    if (site_pairs := result.analysis.site_pairs) is not None:
        yield _of_one_trait(result, Table(site_pairs, "site_pairs", "Rank changes between sites", result.sites_verdict))
        yield Downloads([_download(result, "Every family on every site", "family_sites")])
    if others := {key: result.trait_labels[key] for key in result.other_traits}:
        yield Pick("other_trait", "Compare with", others, lambda other: [ranks_on_traits(result, other)])
    if not pairs and not others:
        yield aside("There is no second ranking to set against this one.")
    if len(result.analyses) > 1:
        yield Table(
            result.trait_correlations,
            "trait_correlations",
            "Correlations of the families' genetic values",
            "Traits of the same trees share their environment too, so these are not pure genetic correlations.",
        )


def _volume_models(result: BreedingResult, analysis: TraitAnalysis, volume: VolumeFromDbh) -> Blocks:
    contest = volume.comparison
    yield Text(f"{analysis.genetics.trait.label}. {contest.verdict}")
    yield from map(aside, contest.notes)
    yield volume_figures.volume_curves(volume)
    yield from comparison.leaderboard(contest)
    reading = "D is DBH in cm and V volume in m³. The paper ranks by the training R², which flatters flexible models."
    yield _of_one_trait(result, Table(volume.regressions, "regressions", "The formulas", reading))
    if (scores := volume.published_scores) is not None:
        reading = "The first three fifths of the blocks train, and the rest judge. The verdict ignores this split."
        yield _of_one_trait(result, Table(scores, "published_scores", "The paper's own split", reading))
    coefficients = Table(contest.coefficients, "coefficients", columns=contest.coefficients.columns.drop("stratum"))
    yield Fold("Coefficients and tests", [coefficients, *comparison.diagnostics(contest)])


def _fewer_heights(result: BreedingResult, analysis: TraitAnalysis, fewer_heights: FewerHeights) -> Blocks:
    share = result.settings.selected_share
    yield Text(f"{analysis.genetics.trait.label}. {conclusions.heights_answer(fewer_heights, share)}")
    needed = [volume_figures.heights_needed(fewer_heights, share)] if fewer_heights.means_by_heights else []
    yield Charts([*needed, ranks_on_predictions(result, fewer_heights)])
    agreement = pd.DataFrame([fewer_heights.agreement(share)])
    reading = "Each tree's volume was predicted from its DBH by a model that did not see it."
    yield _of_one_trait(result, Table(agreement, "agreement", "How well the family means agree", reading))
    side_by_side = fewer_heights.side_by_side(share)
    reading = "By the paper's ANOVA. The last row is the fair test: both choices, judged on measured volume."
    yield _of_one_trait(result, Table(side_by_side, "side_by_side", "Measured against predicted volume", reading))
    files = [_download(result, "The families chosen either way", "families_side_by_side")]
    if needed:
        files.append(_download(result, "Gain kept by number of heights", "heights_needed"))
    yield Downloads(files)


def _genetics(result: BreedingResult) -> Blocks:
    genetics = result.analysis.genetics
    yield figures.variance_shares(result)
    yield Table(
        genetics.parameters_side_by_side,
        "reml_and_anova",
        f"Genetic parameters: {result.trait.label}",
        f"With a relationship of {genetics.relationship:g}. REML suits unequal and empty plots; ANOVA is the paper's.",
    )
    reading = f"On plot means, scaled by {genetics.anova.trees_per_plot:.2f} trees per plot."
    yield _of_one_trait(result, Table(genetics.anova.labelled_table, "anova", "Analysis of variance", reading))
    survival = [figures.survival(result)] if result.analysis.has_deaths else []
    yield Charts([*survival, figures.residuals(result)])
