"""The tabs of the breeding page that every trial has."""

import streamlit as st

from forest_core.breeding.result import BreedingResult
from forest_core.figures import breeding as figures
from forest_core.figures.breeding_ranks import ranks_on_sites, ranks_on_traits
from pages.components.results import csv_button, show_chart, show_charts, show_table
from pages.components.settings import choice_widgets
from pages.components.work import Work

FAMILY_COLUMNS = ["rank", "family", "provenance", "selected", "genetic_value", "low", "high", "accuracy", "mean"]


def _in_unit(result: BreedingResult) -> str:
    return f"Values are in {result.trait.unit or 'the unit of ' + result.trait.label}."


def show_families(result: BreedingResult) -> None:
    if result.selection.can_rank:
        show_chart(figures.ranked_families(result))
        show_chart(figures.gain_against_share(result))
        show_table(
            result.selection.gains.reset_index(),
            "gains",
            result.labels,
            "The gain depends on what you plant",
            _in_unit(result) + " An orchard must get no outside pollen." * result.selection.has_orchard,
        )
    basis = "h² × the family's lead" if result.settings.published else "the family's BLUP"
    show_table(
        result.trait.heading(result.families(result.trait.key)),
        "families",
        title="Every family",
        reading=f"The genetic value is {basis}{', plus its provenance' * result.data.has('provenance')}. Accuracy is "
        f"the BLUP's correlation with the truth. {_in_unit(result)}",
        columns=[*FAMILY_COLUMNS, "trees", "survival_percent"],
    )
    if len(result.analysis.control_trees):
        reading = f"The lead is over the trial's trees in the same blocks. {_in_unit(result)}"
        show_table(result.analysis.controls, "controls", title="Controls", reading=reading)


def show_trees(result: BreedingResult, work: Work) -> None:
    selection = result.selection
    if selection.trees.empty:
        st.caption("With no genetic variance, no tree can be called better than another.")
        return
    choice_widgets(work, ["trees_to_keep", "max_per_family"])
    if not selection.is_established:
        st.warning("Family differences are not established, so this list may be no better than a random one.")
    if selection.has_orchard:
        show_chart(figures.gain_against_diversity(result))
    show_table(
        selection.trees,
        "selected_trees",
        title=f"For the field crew: {len(selection.trees):,} trees of {selection.trees['family'].nunique():,} families",
        reading="The breeding value joins the tree's own size with its family's, so a fine tree of a family that is "
        f"not kept can be listed. {_in_unit(result)}",
        columns=[name for name, values in selection.trees.items() if values.dtype != bool or values.any()],
    )
    with st.container(horizontal=True):
        csv_button(lambda: result.breeding_values, "breeding_values", "Every tree's breeding value")
        if selection.has_orchard:
            csv_button(lambda: selection.gain_by_cap, "gain_by_cap", "Gain under each cap")


def show_rank_changes(result: BreedingResult) -> None:
    analysis, charts = result.analysis, []
    with st.container(horizontal=True):
        if pairs := result.pairs_of_sites:
            pair = st.selectbox("Sites", pairs, 0, " and ".join, width=320) if len(pairs) > 1 else pairs[0]
            charts.append(ranks_on_sites(result, pair))
        if others := result.other_traits:
            label = result.trait_labels.__getitem__
            other = st.selectbox("Compare with", others, 0, label, width=320) if len(others) > 1 else others[0]
            charts.append(ranks_on_traits(result, other))
    if charts:
        show_charts(*charts)
    else:
        st.caption("There is no second ranking to set against this one.")
    if analysis.site_pairs is not None:
        show_table(analysis.site_pairs, "site_pairs", title="Rank changes between sites", reading=result.sites_verdict)
        csv_button(lambda: analysis.family_sites, "family_sites", "Every family on every site")
    if len(result.analyses) > 1:
        show_table(
            result.trait_correlations,
            "trait_correlations",
            title="Correlations of the families' genetic values",
            reading="Traits of the same trees share their environment too, so these are not pure genetic correlations.",
        )


def show_genetics(result: BreedingResult) -> None:
    genetics = result.analysis.genetics
    show_chart(figures.variance_shares(result))
    show_table(
        genetics.parameters_side_by_side,
        "reml_and_anova",
        result.labels,
        f"Genetic parameters: {result.trait.label}",
        f"With a relationship of {genetics.relationship:g}. REML suits unequal and empty plots; ANOVA is the paper's.",
    )
    show_table(
        genetics.anova.labelled_table,
        "anova",
        title="Analysis of variance",
        reading=f"On plot means, scaled by {genetics.anova.trees_per_plot:.2f} trees per plot.",
    )
    show_charts(*([figures.survival(result)] if result.analysis.has_deaths else []), figures.residuals(result))
