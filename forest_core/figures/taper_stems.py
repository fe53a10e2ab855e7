"""Drawings of single stems."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from forest_core.figures.chart import Chart, band, chart, guide, identify, line, plain, points
from forest_core.figures.palette import BLUE, GREY, VERMILION
from forest_core.taper.departures import BAND_LEVEL
from forest_core.taper.explorer import TreeView

STEM_SHADES, PIECE_SHADES = ["#3B332B", "#6B5B4A", "#B8A58F"], ["#6E4300", "#B87700", "#FFC247"]
HEIGHT_AXIS = "Height above the ground (m)"
LEGEND_BELOW = {"orientation": "h", "yref": "container", "y": 0, "yanchor": "bottom", "font": {"size": 11}}


def profiles(view: TreeView, labels: Mapping[str, str], colours: Mapping[str, str]) -> Chart:
    reading = f"The thick line is {labels[view.model]}."
    if view.band_cm is not None:
        reading += f" Its band should hold {BAND_LEVEL:.0%} of the diameters of such trees."
    if view.measured is not None:
        reading += " This tree is one of those that the models were fitted on."
    return chart(
        f"Stem profile, {'under' if view.under_bark else 'over'} bark",
        f"{reading} Click a name to hide its line.",
        _profile_traces(view, labels, colours),
        x=HEIGHT_AXIS,
        y="diameter_cm",
        yaxis={"rangemode": "tozero"},
        legend=LEGEND_BELOW,
        height=500,
    )


def _profile_traces(view: TreeView, labels: Mapping[str, str], colours: Mapping[str, str]) -> list[go.Scatter]:
    heights_m = view.stem.heights_m[0]
    traces = [] if view.band_cm is None else [band(heights_m, view.band_cm[0], view.band_cm[1], colours[view.model])]
    for key in sorted(view.profiles, key=lambda key: key == view.model):
        stem, in_use = view.profiles[key], key == view.model
        drawn = line(stem.heights_m[0], stem.diameters_cm[0], colours[key], labels[key], width=3.5 if in_use else 1.3)
        traces.append(drawn.update(legendrank=1 if in_use else 2))
    if view.measured is not None:
        traces.append(_measurements(view.measured, "diameter_cm", GREY, "Measured"))
    if view.upper and not view.under_bark:
        height_m, diameter_cm = view.upper
        star = {"marker": {"symbol": "star", "opacity": 1}}
        traces.append(points([height_m], [diameter_cm], ["Your measurement"], VERMILION, "Upper diameter", 15, **star))
    return traces


def _measurements(sections: pd.DataFrame, column: str, colour: str, name: str) -> go.Scatter:
    dots = points(sections["section_height_m"], sections[column], identify(sections), colour, name, size=8)
    return dots.update(marker={"opacity": 1, "line": {"color": "white", "width": 1}})


def solid(view: TreeView, piece_m: tuple[float, float]) -> Chart:
    """The stem in three dimensions, with the piece between two heights picked out."""
    from_m, to_m = piece_m
    knots_m, angles = view.stem.heights_m[0], np.linspace(0, 2 * np.pi, 33)
    parts = []
    for low_m, high_m, shades in [
        (0, from_m, STEM_SHADES),
        (from_m, to_m, PIECE_SHADES),
        (to_m, view.total_height_m, STEM_SHADES),
    ]:
        if low_m < high_m:
            heights_m = np.unique(knots_m.clip(low_m, high_m))
            radius_cm = view.stem.diameter_at(heights_m[None])[0] / 2
            surface = go.Surface(
                x=np.outer(radius_cm, np.cos(angles)).round(2),
                y=np.outer(radius_cm, np.sin(angles)).round(2),
                z=np.outer(heights_m, np.ones(len(angles))).round(3),
                text=np.repeat([f"{2 * radius:.1f} cm" for radius in radius_cm], len(angles)).reshape(-1, len(angles)),
                hovertemplate="%{text} at %{z:.1f} m<extra></extra>",
                surfacecolor=np.outer(np.ones(len(heights_m)), np.cos(angles)).round(2),
                colorscale=shades,
                showscale=False,
                lighting={"ambient": 1, "diffuse": 0, "specular": 0},  # Plotly's own light fails on unequal axes
                contours={axis: {"highlight": False} for axis in "xy"},
            )
            parts.append(surface)
    across = {"title": {"text": ""}, "showticklabels": False, "showspikes": False, "showgrid": False, "zeroline": False}
    scene = {
        "xaxis": across,
        "yaxis": across,
        "zaxis": {"title": {"text": "Height (m)"}, "showspikes": False},
        "aspectratio": {"x": 0.4, "y": 0.4, "z": 2},
        "camera": {"eye": {"x": 1.9, "y": 1.9, "z": 0.45}},
    }
    reading = "Orange is the piece whose volume is given below. The width is exaggerated. Drag to turn it."
    return chart("The stem in 3D", reading, parts, scene=scene, height=500, margin=dict.fromkeys("lrtb", 0))


def suspect_profile(sections: pd.DataFrame) -> Chart:
    """One tree as the file has it, with the sections that a check picked out."""
    faulty, thickest_cm = sections[sections["problem"] != ""], sections["section_diameter_cm"].max()
    flagged = _measurements(faulty, "section_diameter_cm", VERMILION, "Check these")
    traces = [
        line(sections["section_height_m"], sections["section_diameter_cm"], BLUE, width=1.5),
        _measurements(sections, "section_diameter_cm", BLUE, "Sections"),
        flagged.update(marker={"symbol": "x", "size": 12}, text=flagged.text + "<br>" + faulty["problem"].map(plain)),
        *(guide([tip_m, tip_m], [0, thickest_cm]) for tip_m in sections["height_m"].dropna().unique()[:5]),
    ]
    return chart(
        f"{sections['name'].iloc[0]}, as measured",
        f"Picked out because {'; '.join(faulty['problem'].unique())}. A dashed line is a total height of this tree.",
        traces,
        x=HEIGHT_AXIS,
        y="diameter_cm",
        height=320,
    )
