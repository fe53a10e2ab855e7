"""A selection's answer, figures and caveats in a breeder's words."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from forest_core.analysis.result import Headline
from forest_core.breeding.genetics.parameters import Genetics
from forest_core.breeding.genetics.selection import Selection
from forest_core.breeding.genetics.trait_analysis import TraitAnalysis
from forest_core.breeding.settings import BreedingSettings
from forest_core.breeding.volume.fewer_heights import FewerHeights
from forest_core.breeding.volume.models import LABELS, NETWORK, PAPER_SHAPES, shape_budget
from forest_core.comparison.outcome import Comparison
from forest_core.tables.checked import CheckedTable

NAMED_FAMILIES = 3
STABLE_CORRELATION = 0.7  # below this, breeders commonly select for each site apart
NEARLY_ALL_PERCENT = 98
MAX_SPREAD_RATIO = 1.5
PARAMETERS = {
    "anova": "ANOVA",
    "reml": "REML",
    "mean": "Mean",
    "minimum": "Minimum",
    "maximum": "Maximum",
    "family_variance": "Family variance",
    "family_site_variance": "Family × site variance",
    "plot_variance": "Plot variance",
    "within_plot_variance": "Within-plot variance",
    "additive_variance": "Additive variance",
    "h2_family_mean": "h² of family means",
    "h2_individual": "h² of single trees",
    "type_b_correlation": "Type-B correlation between sites",
    "cv_percent": "CV (%)",
    "trees_per_plot": "Trees per plot (harmonic mean)",
    "f": "F of families",
    "p": "p of families",
    "likelihood_ratio": "Likelihood ratio of families",
}


def answer(selection: Selection) -> str:
    trait, total = selection.genetics.trait.label, len(selection.families)
    if selection.settings.lower_is_better:
        trait += ", where lower is better"
    p = "p < 0.001" if selection.p < 0.001 else f"p = {selection.p:.3f}"
    within = " within provenances" * ("provenance" in selection.families)
    if not selection.can_rank:
        return (
            f"{trait}: family differences{within} are not established. The genetic variance is estimated at zero, "
            "so there is no ranking and no gain."
        )
    replant = selection.gains.loc["replant"]
    interval = f"{amount(selection, replant['low'])} to {amount(selection, replant['high'])}"
    if not selection.is_established:
        return (
            f"{trait}: family differences{within} are not established ({p}), so the ranking may be chance. Planting "
            f"the best {selection.count:,} of {total:,} families again could give anything from {interval}."
        )
    leaders = ", ".join(selection.kept[:NAMED_FAMILIES])
    return (
        f"{trait}: the families differ ({p}). Keep the best {selection.count:,} of {total:,}, led by {leaders}: "
        f"planting them again should give {amount(selection, replant['gain'])} against the trial's mean "
        f"(95% interval {interval})."
    )


def amount(selection: Selection, gain: float) -> str:
    percent = gain * selection.percent_per_unit
    return f"{percent:+.1f}%" if np.isfinite(percent) else f"{gain:+.3g}"


def headlines(selection: Selection) -> list[Headline]:
    gains, h2 = selection.gains, selection.heritability
    if selection.is_established and selection.can_rank:
        gain = amount(selection, gains.loc["replant", "gain"])
    elif selection.can_rank:
        gain = " to ".join(amount(selection, gains.loc["replant", side]) for side in ("low", "high"))
    else:
        gain = "None"
    figures = [Headline("Gain, replanting", gain, "The selected seed lots or clones planted again, against the mean.")]
    if "trees_orchard" in gains.index:
        figures.append(
            Headline(
                "Gain, orchard of trees",
                amount(selection, gains.loc["trees_orchard", "gain"]),
                f"Seed from an orchard of the {len(selection.trees):,} selected trees, with no outside pollen.",
            )
        )
    return [
        *figures,
        Headline(
            "Family heritability",
            f"{h2.estimate:.2f}",
            f"The inherited share of the differences among family means. 95% interval: {h2.low:.2f} to {h2.high:.2f}.",
        ),
        Headline("Trees used", f"{len(selection.genetics.trees):,}", "Alive and measured, without the controls."),
    ]


def sites_verdict(genetics: Genetics) -> str:
    if not (correlation := genetics.ratios.get("type_b_correlation")):
        return ""
    if correlation.low >= STABLE_CORRELATION:
        advice = "one list of families can serve them all"
    elif correlation.high < STABLE_CORRELATION:
        advice = "the ranking changes enough to select for each site apart"
    else:
        advice = "the trial cannot tell whether one list of families serves them all"
    interval = f"95% interval {correlation.low:.2f} to {correlation.high:.2f}"
    return f"The type-B correlation between sites is {correlation.estimate:.2f} ({interval}): {advice}."


def site_caveats(genetics: Genetics, table: CheckedTable) -> Iterator[str]:
    if not table.has("site"):
        return
    spreads = pd.Series(genetics.reml.residuals, genetics.trees.index).groupby(genetics.trees["site"]).std()
    if absent := sorted(set(table.rows["site"]) - set(spreads.index)):
        yield f"{genetics.trait.label} has no values on site {', '.join(absent[:8])}, so the ranking ignores it."
    if verdict := sites_verdict(genetics):
        yield verdict
    if spreads.max() > MAX_SPREAD_RATIO * spreads.min() > 0:
        yield (
            f"Trees vary {spreads.max() / spreads.min():.1f} times as much on site {spreads.idxmax()} as on site "
            f"{spreads.idxmin()}. The first weighs more in the ranking, and the sites seem to agree less than they do."
        )


def search_note(comparison: Comparison, settings: BreedingSettings) -> str:
    tried = f"In each fold the network tried {shape_budget(settings)} shapes, of the paper's {PAPER_SHAPES:,}."
    return tried if NETWORK in comparison.fitted else ""


def heights_answer(fewer_heights: FewerHeights, share: float) -> str:
    if not fewer_heights.means_by_heights:
        return (
            f"Only {len(fewer_heights.volumes):,} of the trial's trees have a height, so it cannot show how many "
            "heights are enough. That takes one measurement with a height on nearly every tree."
        )
    kept, curve = fewer_heights.agreement(share)["gain_kept_percent"], fewer_heights.heights_needed(share)
    enough = curve[curve["gain_kept_percent"][::-1].cummin()[::-1] >= NEARLY_ALL_PERCENT]
    if enough.empty:
        return "With these families kept, there is no gain to lose."
    return (
        f"Selecting on DBH alone keeps {kept:.0f}% of the gain in measured volume. To keep {NEARLY_ALL_PERCENT}% on "
        f"average, measure {enough['heights'].iloc[0]:,} of these {len(fewer_heights.volumes):,} heights."
    )


def caveats(analysis: TraitAnalysis, selection: Selection) -> Iterator[str]:
    genetics, trees = analysis.genetics, analysis.genetics.trees
    variances = genetics.reml.variances
    yield from genetics.notes
    if selection.can_rank and "family_site" not in genetics.reml.blups:
        yield "Gains from one site are upper bounds: on other ground the families may rank differently."
    if (h2 := genetics.ratios["h2_individual"].estimate) > 1 or (
        (1 / genetics.relationship - 1) * variances.family > variances.residual
    ):
        yield (
            f"The heritability of single trees comes out at {h2:.2f}, more than these data can hold, so the trees' "
            "breeding values are too high. The families may be closer kin than the relationship set, or come from "
            "different provenances."
        )
    if "provenance" in (families := selection.families):
        alone = families.index[families["selected"] & ~families["provenance"].duplicated(keep=False)]
        if len(alone):
            yield (
                f"Kept as the only family of its provenance: {', '.join(alone[:8])}. Such a family's lead is not "
                "discounted for chance, so expect less of it."
            )
    if analysis.volume:
        contest = analysis.volume.comparison
        yield f"Volume from DBH alone: {contest.verdict} {search_note(contest, selection.settings)}".strip()
    if analysis.volume and (filled := trees["volume_predicted"].sum()):
        beyond = trees["extrapolated"].sum()
        yield (
            f"{filled:,} of {len(trees):,} trees have a volume predicted from DBH ({LABELS[analysis.volume.model]}), "
            "and are marked in the lists."
            + (f" For the {beyond:,} beyond the measured sizes a power law was used." if beyond else "")
        )
    if 0 < len(selection.trees) < selection.trees_wanted:
        yield f"The cap per family leaves only {len(selection.trees):,} of the {selection.trees_wanted:,} trees wanted."
    if selection.can_rank and trees["died"].any():
        yield f"{trees['died'].sum():,} trees that had died by another measurement are kept off the list of trees."
