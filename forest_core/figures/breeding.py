"""Charts of the breeding selection."""

from dataclasses import asdict

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from forest_core.breeding.result import BreedingResult
from forest_core.figures.chart import Chart, band, chart, guide, identify, line, plain, points, thin, whiskers
from forest_core.figures.palette import BLUE, GREEN, GREY, ORANGE, PINK, faded

MAX_FAMILIES, MAX_NAMED_FAMILIES = 600, 40
SOURCES = {
    "family": ("Family", GREEN),
    "family_site": ("Family × site", PINK),
    "plot": ("Plot", ORANGE),
    "residual": ("Within plots", GREY),
}


def ranked_families(result: BreedingResult) -> Chart:
    families = result.selection.families.reset_index()
    shown = families.iloc[np.unique(np.linspace(0, len(families) - 1, MAX_FAMILIES).round().astype(int))]
    traces = [guide([1, len(families)], [0, 0])]
    for selected, name, colour in ((True, "Kept", GREEN), (False, "Not kept", GREY)):
        part = shown[shown["selected"] == selected]
        bars = whiskers(part["genetic_value"], part["low"], part["high"], faded(colour, 0.45)) | {"width": 0}
        dots = points(part["rank"], part["genetic_value"], identify(part), colour, name, 7, error_y=bars)
        traces.append(dots.update(marker_opacity=1))
    named = {"tickvals": shown["rank"], "ticktext": [plain(name) for name in shown["family"]], "showgrid": False}
    few = len(families) <= MAX_NAMED_FAMILIES
    return chart(
        "Which families are best?",
        "Each family's expected lead over the trial's mean, with its 95% interval."
        + f" {len(shown):,} of {len(families):,} are drawn, at even steps." * (len(shown) < len(families)),
        traces,
        x="Family, best first" if few else "Rank of the family",
        y=result.trait.titled("Genetic value"),
        xaxis=named if few else {},
    )


def _gain_axis(result: BreedingResult) -> tuple[float, str]:
    scale = result.selection.percent_per_unit
    return (scale, "gain_percent") if np.isfinite(scale) else (1, result.trait.titled("Gain"))


def gain_against_share(result: BreedingResult) -> Chart:
    curve, (scale, title) = result.selection.gain_by_share, _gain_axis(result)
    x, chosen = curve["kept_percent"], curve.iloc[[result.selection.count - 1]]
    return chart(
        "What does keeping fewer gain?",
        "The gain from planting the best families again, with its 95% interval. The dot is your choice.",
        [
            band(x, scale * curve["low"], scale * curve["high"], GREEN),
            guide([0, 100], [0, 0]),
            line(x, scale * curve["gain"], GREEN),
            points(chosen["kept_percent"], scale * chosen["gain"], ["Your choice"], GREEN, size=14, marker_opacity=1),
        ],
        x="Families kept (%)",
        y=title,
        height=300,
    )


def gain_against_diversity(result: BreedingResult) -> Chart:
    curve, (scale, title) = result.selection.gain_by_cap, _gain_axis(result)
    caps = curve["max_per_family"]
    trace = line(
        curve["effective_size"],
        scale * curve["gain"],
        GREEN,
        mode="lines+markers+text",
        marker={"size": np.where(caps == result.settings.max_per_family, 16, 7), "opacity": 1},
        text=caps.astype(str).where((caps <= 6) | (caps == caps.max()), ""),
        textposition="top right",
        cliponaxis=False,
        customdata=curve[["max_per_family", "trees", "families"]],
        hovertemplate="At most %{customdata[0]} per family: %{customdata[1]} trees of %{customdata[2]} families"
        "<br>gain %{y:.3~g}, effective size %{x:.1f}<extra></extra>",
    )
    return chart(
        "What does diversity cost?",
        "The gain of an orchard of the selected trees under each cap per family. The large dot is your cap. "
        "The effective size is the number of unrelated trees that would be as diverse.",
        [trace],
        x="Effective population size",
        y=title,
    )


def variance_shares(result: BreedingResult) -> Chart:
    variances = pd.DataFrame(asdict(analysis.genetics.reml.variances) for analysis in result.analyses.values())
    shares = 100 * variances.div(variances.sum(axis=1), axis=0)
    bars = [
        go.Bar(
            x=shares[source],
            y=[plain(label) for label in result.trait_labels.values()],
            orientation="h",
            name=name,
            marker={"color": colour},
            texttemplate="%{x:.0f}%",
            textposition="inside",
            textangle=0,
            hovertemplate="%{fullData.name}: %{x:.1f}%<extra></extra>",
            showlegend=True,
        )
        for source, (name, colour) in SOURCES.items()
        if source == "family" or shares[source].any()
    ]
    return chart(
        "Where does the variation come from?",
        "Shares of the variance among trees of one block, by REML. Selecting families works on the green part.",
        bars,
        x="Share of the variance (%)",
        yaxis={"type": "category", "autorange": "reversed"},
        barmode="stack",
        legend={"orientation": "h", "x": 0, "y": 1.02, "yanchor": "bottom", "traceorder": "normal"},
        uniformtext={"minsize": 10, "mode": "hide"},
        height=150 + 42 * len(shares),
    )


def survival(result: BreedingResult) -> Chart:
    families = result.families(result.trait.key)
    families = families.iloc[thin(100 - families["survival_percent"].to_numpy())[0]]
    return chart(
        "Do the best families survive?",
        "Genetic values come from the survivors only, so look twice at a kept family that lies low.",
        [
            points(part["mean"], part["survival_percent"], identify(part), colour, name, 8, marker_opacity=0.8)
            for is_kept, name, colour in ((False, "Not kept", GREY), (True, "Kept", GREEN))
            if len(part := families[families["selected"] == is_kept])
        ],
        x=result.trait.titled("Family mean"),
        y="survival_percent",
    )


def residuals(result: BreedingResult) -> Chart:
    genetics = result.analysis.genetics
    errors = genetics.reml.residuals
    expected = genetics.trees[result.trait.column].to_numpy() - errors
    shown, thinned = thin(errors)
    return chart(
        "Does any tree stand out?",
        f"Each tree's departure from its family, plot and block. Check a lone point in the field book.{thinned}",
        [
            points(expected[shown], errors[shown], identify(genetics.trees.iloc[shown]), BLUE, size=4),
            guide([expected.min(), expected.max()], [0, 0]),
        ],
        x=result.trait.titled("Expected"),
        y=result.trait.titled("Departure"),
    )
