"""Charts of the self-organising map. Every hexagon carries its neuron's number, so that a click can name it."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from plotly.colors import sample_colorscale
from scipy.cluster.hierarchy import dendrogram

from forest_core.figures.chart import Chart, chart, line, plain, vertical_guide
from forest_core.figures.palette import BLUE, GREY, ORANGE, faded
from forest_core.figures.site_curves import class_colour, class_name
from forest_core.models.som.lattice import Lattice
from forest_core.site.som.classification import SomClasses
from forest_core.tables.names import readable

SIDE = 1 / np.sqrt(3)
ANGLES = np.radians(np.arange(30, 391, 60))
OUTLINE = np.vstack([SIDE * np.column_stack([np.cos(ANGLES), np.sin(ANGLES)]), [np.nan, np.nan]])
SCALE, SHADES = "Viridis", 16
INK = "#1B1F1D"  # only ever drawn on coloured hexagons, so it suits both themes


def cluster_map(mapped: SomClasses, level: str) -> Chart:
    neurons, lattice = mapped.neurons, mapped.lattice
    classes = neurons["som_class"].to_numpy()
    traces = [
        _hexagons(lattice.centres[classes == number], class_colour(number), class_name(number))
        for number in np.unique(classes)
    ]
    hover = [f"{class_name(number)}<br>{hits:,} {level}(s)" for number, hits in neurons[["som_class", "hits"]].values]
    counts = {"mode": "markers+text", "text": [f"{hits or ''}" for hits in neurons["hits"]]}
    return _map_chart(
        "The map and its classes",
        f"Similar {level}s share a hexagon or lie close together, and the numbers count them. Click one to list them.",
        [
            *traces,
            _borders(lattice, classes),
            _targets(lattice, hover).update(counts, textfont={"color": INK, "size": 11}),
        ],
        height=440,
    )


def component_planes(mapped: SomClasses) -> list[Chart]:
    features = mapped.ensemble.features
    brought = f"Brought to {features.age_months:g} months."
    return [_shaded(mapped, name, readable(name), brought if name in features.slopes else "") for name in mapped.inputs]


def diagnostic_maps(mapped: SomClasses, level: str) -> list[Chart]:
    return [
        _shaded(mapped, "hits", "Hit map", f"How many {level}s each hexagon holds."),
        _shaded(mapped, "neighbour_distance", "U-matrix", "Distance to the neighbours. Light ridges are natural gaps."),
        _shaded(mapped, "quantisation_error", "Quality map", f"Distance to its own {level}s; grey if it has none."),
    ]


def class_profiles(mapped: SomClasses) -> Chart:
    profiles = mapped.profiles
    names = [plain(readable(name).partition(" (")[0] if ":" not in name else readable(name)) for name in profiles]
    bars = [
        go.Bar(
            x=means,
            y=names,
            orientation="h",
            name=class_name(number),
            marker={"color": class_colour(number)},
            hovertemplate="%{y}: %{x:+.2f}<extra>%{fullData.name}</extra>",
        )
        for number, means in zip(profiles.index, profiles.to_numpy(), strict=True)
    ]
    average = "the average for its age" if mapped.ensemble.features.slopes else "the average"
    return chart(
        "What sets each class apart?",
        f"A bar to the right is above {average}.",
        bars,
        x="Class mean (standard deviations)",
        yaxis={"autorange": "reversed", "type": "category"},
        shapes=[vertical_guide(0)],
        height=max(440, 30 * len(names)),
    )


def learning_curves(mapped: SomClasses) -> Chart:
    trained = mapped.ensemble.drawn.trained
    epochs = np.arange(1, len(trained.training_errors) + 1)
    return chart(
        "Learning curves",
        f"The dashed line is epoch {trained.best_epoch}, which had the least validation error and was kept. "
        "Each step down is a narrowing of the neighbourhood.",
        [
            line(epochs, trained.training_errors, BLUE, "Training (80%)"),
            line(epochs, trained.validation_errors, ORANGE, "Validation (20%)"),
        ],
        x="epoch",
        y="Quantisation error",
        shapes=[vertical_guide(trained.best_epoch)],
    )


def ward_tree(mapped: SomClasses) -> Chart:
    drawn, count = mapped.ensemble.drawn, mapped.ensemble.classes
    layout = dendrogram(drawn.tree, no_plot=True)
    x, y = (np.pad(layout[name], ((0, 0), (0, 1)), constant_values=np.nan).ravel() for name in ("icoord", "dcoord"))
    classes = drawn.neuron_classes[layout["leaves"]]
    leaves = go.Scatter(
        x=5 + 10 * np.arange(len(classes)),
        y=np.zeros(len(classes)),
        mode="markers",
        marker={"color": [class_colour(number) for number in classes], "symbol": "square", "size": 6},
        text=[f"Hexagon {leaf + 1}: {class_name(n)}" for leaf, n in zip(layout["leaves"], classes, strict=True)],
        hoverinfo="text",
        showlegend=False,
    )
    cut = drawn.tree[-count:, 2][:2].mean()
    quiet: dict[str, Any] = {"hoverinfo": "skip", "hovertemplate": None}
    return chart(
        "Ward's dendrogram",
        f"The dashed cut gives {count} clusters of hexagons. The colours are their final classes.",
        [
            line(x, y, GREY, width=1, **quiet),
            line([0, np.nanmax(x)], [cut, cut], GREY, "", "dash", 1.5, **quiet),
            leaves,
        ],
        x="Hexagons",
        y="Ward distance",
        xaxis={"showticklabels": False, "showgrid": False},
    )


def with_hexagon_marked(map_chart: Chart, number: int) -> Chart:
    """Hexagons count from 1, so 0 marks none."""
    if number:
        map_chart.figure.data[-1].selectedpoints = [number - 1]
    return map_chart


def _shaded(mapped: SomClasses, column: str, title: str, reading: str) -> Chart:
    """A polygon trace has one colour, so the hexagons are grouped into shades."""
    values, lattice = mapped.neurons[column], mapped.lattice
    low, high = values.min(), values.max()
    shade = ((values - low) / (high - low or 1) * (SHADES - 1)).round().fillna(-1).to_numpy(int)
    colours = [*sample_colorscale(SCALE, SHADES), faded(GREY)]
    bar = {"thickness": 10, "len": 0.8, "outlinewidth": 0}
    key = go.Scatter(
        x=[None],
        y=[None],
        mode="markers",
        marker={"colorscale": SCALE, "cmin": low, "cmax": high, "color": [low], "colorbar": bar},
        showlegend=False,
    )
    hover = ["empty" if pd.isna(value) else f"{value:,.4g}" for value in values]
    traces = [_hexagons(lattice.centres[shade == number], colours[number]) for number in np.unique(shade)]
    borders = _borders(lattice, mapped.ensemble.drawn.neuron_classes)
    return _map_chart(title, reading, [*traces, borders, key, _targets(lattice, hover)], height=260, top=5)


def _hexagons(centres: np.ndarray, colour: str, name: str = "") -> go.Scatter:
    x, y = (centres[:, None] + OUTLINE).reshape(-1, 2).T.astype(np.float32)
    return go.Scatter(
        x=x,
        y=y,
        mode="lines",
        fill="toself",
        fillcolor=colour,
        line={"color": "rgba(255,255,255,0.45)", "width": 0.7},
        hoverinfo="skip",
        name=name,
        showlegend=bool(name),
    )


def _borders(lattice: Lattice, classes: np.ndarray) -> go.Scatter:
    """The sides that two hexagons of different classes share."""
    first, second = lattice.neighbours[np.diff(classes[lattice.neighbours]).ravel() != 0].T
    middle, across = (
        (lattice.centres[first] + lattice.centres[second]) / 2,
        lattice.centres[second] - lattice.centres[first],
    )
    half_side = across[:, ::-1] * [-SIDE / 2, SIDE / 2]
    x, y = np.stack([middle - half_side, middle + half_side, middle * np.nan], axis=1).reshape(-1, 2).T
    return line(x, y, INK, width=2.5, hoverinfo="skip", hovertemplate=None)


def _targets(lattice: Lattice, hover: list[str]) -> go.Scatter:
    """Unseen markers that take the hover and the click, which polygons cannot."""
    unseen = "rgba(0,0,0,0)"
    return go.Scatter(
        x=lattice.centres[:, 0],
        y=lattice.centres[:, 1],
        mode="markers",
        marker={"color": unseen, "size": 17, "symbol": "hexagon"},
        selected={"marker": {"color": "white"}},
        unselected={"textfont": {"color": INK}},
        customdata=[[number] for number in range(1, lattice.neurons + 1)],
        hovertext=hover,
        hovertemplate="Hexagon %{customdata[0]}: %{hovertext}<extra></extra>",
        showlegend=False,
    )


def _map_chart(title: str, reading: str, traces: list[go.Scatter], height: int, top: int = 30) -> Chart:
    hidden = {"visible": False, "fixedrange": True}
    layout: dict[str, Any] = {"height": height, "margin": {"l": 0, "r": 0, "t": top, "b": 0}, "hoverdistance": 50}
    return chart(title, reading, traces, xaxis=hidden, yaxis=hidden | {"scaleanchor": "x"}, **layout)
