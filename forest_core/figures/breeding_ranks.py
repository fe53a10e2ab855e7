"""One ranking of a trial's families against another."""

import pandas as pd

from forest_core.breeding.result import BreedingResult
from forest_core.breeding.volume.fewer_heights import FewerHeights
from forest_core.figures.chart import Chart, chart, guide, identify, points, thin
from forest_core.figures.palette import GREEN, GREY


def rank_against_rank(title: str, values: pd.DataFrame, kept: pd.Index, reading: str) -> Chart:
    """`values` has families down and two named columns, in which higher is better."""
    ranks = values.dropna().rank(ascending=False, method="first")
    (first, x), (second, y) = ranks.items()
    shown, thinned = thin((x - y).to_numpy())
    traces = [guide([1, len(ranks)], [1, len(ranks)])]
    for is_kept, name, colour in ((False, "Not kept", GREY), (True, "Kept", GREEN)):
        part = ranks.iloc[shown][ranks.index[shown].isin(kept) == is_kept]
        hover = identify(part.index.to_frame(name="family"))
        traces.append(points(part[first], part[second], hover, colour, name, 8, marker_opacity=0.8))
    return chart(
        title,
        f"{reading} The best are at the top right; a family far from the dashed line changes rank.{thinned}",
        traces,
        x=f"Rank: {first}",
        y=f"Rank: {second}",
        xaxis={"autorange": "reversed"},
        yaxis={"autorange": "reversed"},
    )


def ranks_on_sites(result: BreedingResult, sites: tuple[str, str]) -> Chart:
    values = result.selection.sign * result.analysis.values_on_sites[list(sites)].add_prefix("site ")
    reading = "Predicted values on each site, so chance differences are already discounted."
    return rank_against_rank("Do the same families win on both sites?", values, result.selection.kept, reading)


def ranks_on_traits(result: BreedingResult, other: str) -> Chart:
    keys = [result.trait.key, other]
    values = result.family_values[keys] * [result.selections[key].sign for key in keys]
    values = values.rename(columns=result.trait_labels)
    return rank_against_rank(
        "Do the same families win on both traits?", values, result.selection.kept, "Genetic values."
    )


def ranks_on_predictions(result: BreedingResult, fewer_heights: FewerHeights) -> Chart:
    families = fewer_heights.families(result.settings.selected_share)
    return rank_against_rank(
        "Does DBH alone pick the same families?",
        fewer_heights.family_means.add_suffix(" volume"),
        pd.Index(families["family"][families["selected_on_measured"]]),
        "Family means; those kept on measured volume are green.",
    )
