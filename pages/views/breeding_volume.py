"""The tabs of the breeding page for trials with DBH and height."""

import pandas as pd
import streamlit as st

from forest_core.breeding import conclusions
from forest_core.breeding.genetics.trait_analysis import TraitAnalysis
from forest_core.breeding.result import BreedingResult
from forest_core.breeding.volume.comparison import VolumeFromDbh
from forest_core.breeding.volume.fewer_heights import FewerHeights
from forest_core.figures import breeding_volume as volume_figures
from forest_core.figures.breeding_ranks import ranks_on_predictions
from pages.components.comparison import show_diagnostics, show_leaderboard
from pages.components.results import csv_button, show_chart, show_charts, show_table
from pages.components.text import plain


def show_models(result: BreedingResult, analysis: TraitAnalysis, volume: VolumeFromDbh) -> None:
    comparison = volume.comparison
    st.markdown(plain(f"{analysis.genetics.trait.label}. {comparison.verdict}"))
    st.caption(plain(" ".join(comparison.notes)))
    show_chart(volume_figures.volume_curves(volume))
    show_leaderboard(comparison)
    show_table(
        volume.regressions,
        "regressions",
        result.labels,
        "The formulas",
        "D is DBH in cm and V volume in m³. The paper ranks by the training R², which flatters flexible models.",
    )
    if volume.published_scores is not None:
        reading = "The first three fifths of the blocks train, and the rest judge. The verdict ignores this split."
        show_table(volume.published_scores, "published_scores", result.labels, "The paper's own split", reading)
    with st.expander("Coefficients and tests"):
        show_table(comparison.coefficients.drop(columns="stratum"), "coefficients", result.labels)
        show_diagnostics(comparison)


def show_fewer_heights(result: BreedingResult, analysis: TraitAnalysis, fewer_heights: FewerHeights) -> None:
    share = result.settings.selected_share
    st.markdown(plain(f"{analysis.genetics.trait.label}. {conclusions.heights_answer(fewer_heights, share)}"))
    needed = [volume_figures.heights_needed(fewer_heights, share)] if fewer_heights.means_by_heights else []
    show_charts(*needed, ranks_on_predictions(result, fewer_heights))
    show_table(
        pd.DataFrame([fewer_heights.agreement(share)]),
        "agreement",
        title="How well the family means agree",
        reading="Each tree's volume was predicted from its DBH by a model that did not see it.",
    )
    show_table(
        fewer_heights.side_by_side(share),
        "side_by_side",
        title="Measured against predicted volume",
        reading="By the paper's ANOVA. The last row is the fair test: both choices, judged on measured volume.",
    )
    with st.container(horizontal=True):
        csv_button(lambda: fewer_heights.families(share), "families_side_by_side", "The families chosen either way")
        csv_button(lambda: fewer_heights.heights_needed(share), "heights_needed", "Gain kept by number of heights")
