"""What every chart has: a title, a line on how to read it, units on its axes, and users' text kept as text."""

import html
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from plotly.offline import get_plotlyjs

from forest_core.figures.palette import GREY, SERIES, faded
from forest_core.tables.names import readable
from forest_core.tables.roles import LABELS

MAX_POINTS = 1000  # more are slow as SVG, and a browser keeps only a few WebGL charts alive
AXIS = {"automargin": True, "zeroline": False, "gridcolor": faded(GREY)}
TEMPLATE = {"layout": {"colorway": SERIES}}


@dataclass(frozen=True, eq=False)
class Chart:
    title: str
    reading: str
    figure: go.Figure

    def html(self, number: int) -> str:
        config = {"displaylogo": False, "responsive": True}
        return self.figure.to_html(config, include_plotlyjs=False, full_html=False, div_id=f"chart-{number}")


def plotting_script() -> str:
    return get_plotlyjs()


def chart(title: str, reading: str, traces: Sequence[Any], x: str = "", y: str = "", **layout: Any) -> Chart:
    """`x` and `y` are column names such as `dbh_cm`, or ready text. `xaxis` and `yaxis` add to the house style."""
    axes = {
        name: AXIS | {"title": {"standoff": 14, "text": plain(readable(text))}} | layout.pop(name, {})
        for name, text in (("xaxis", x), ("yaxis", y))
    }
    house_style = {
        "template": TEMPLATE,
        "height": 380,
        "margin": {"l": 10, "r": 10, "t": 30, "b": 10},
        "legend": {"orientation": "h", "x": 0, "y": 1.02, "yanchor": "bottom"},
        "hovermode": "closest",
    }
    return Chart(title, reading, go.Figure(list(traces), house_style | axes | layout))


def plain(text: object) -> str:
    """Plotly renders some HTML in its labels."""
    return html.escape(str(text), quote=False)


def identify(rows: pd.DataFrame) -> list[str]:
    """Hover text that lets the user find each row in their own file."""
    named = [[f"{name} {plain(label)}" for label in rows[name]] for name in ("row", *LABELS, "species") if name in rows]
    return [" · ".join(parts) for parts in zip(*named, strict=True)] if named else [""] * len(rows)


def thin(oddness: np.ndarray, at_most: int = MAX_POINTS) -> tuple[np.ndarray, str]:
    """Positions of the points to draw, the oddest tenth of them always kept, and the words that say so."""
    if len(oddness) <= at_most:
        return np.arange(len(oddness)), ""
    oddest = np.argsort(-np.abs(oddness))[: at_most // 10]
    spread = np.random.default_rng(0).choice(len(oddness), at_most - len(oddest), replace=False)
    kept = np.union1d(oddest, spread)
    return kept, f" {len(kept):,} of {len(oddness):,} points are drawn, the most extreme among them."


def points(
    x: Any, y: Any, hover: Sequence[str], colour: str, name: str = "", size: float = 5, **style: Any
) -> go.Scatter:
    return go.Scatter(
        x=np.asarray(x, dtype=np.float32),
        y=np.asarray(y, dtype=np.float32),
        mode="markers",
        marker={"color": colour, "size": size, "opacity": 0.6},
        text=np.asarray(hover),
        hovertemplate="%{text}<br>%{x:.4~g}, %{y:.4~g}<extra></extra>",
        name=plain(name),
        showlegend=bool(name),
    ).update(style)


def line(
    x: Any, y: Any, colour: str, name: str = "", dash: str = "solid", width: float = 2.5, **style: Any
) -> go.Scatter:
    return go.Scatter(
        x=np.asarray(x),
        y=np.asarray(y),
        mode="lines",
        line={"color": colour, "dash": dash, "width": width},
        hovertemplate="%{x:.4~g}, %{y:.4~g}<extra>%{fullData.name}</extra>",
        name=plain(name),
        showlegend=bool(name),
    ).update(style)


def guide(x: Any, y: Any) -> go.Scatter:
    """A reference, such as zero error or the 1:1 line."""
    return line(x, y, GREY, dash="dash", width=1.5, hoverinfo="skip", hovertemplate=None)


def vertical_guide(x: float) -> dict[str, Any]:
    """For a layout's `shapes`."""
    style = {"color": GREY, "dash": "dash", "width": 1.5}
    return {"type": "line", "x0": x, "x1": x, "y0": 0, "y1": 1, "yref": "paper", "line": style}


def band(x: Any, low: Any, high: Any, colour: str, name: str = "") -> go.Scatter:
    x, low, high = np.asarray(x), np.asarray(low), np.asarray(high)
    outline = line(np.r_[x, x[::-1]], np.r_[low, high[::-1]], colour, name, width=0)
    return outline.update(fill="toself", fillcolor=faded(colour), hoverinfo="skip", hovertemplate=None)


def whiskers(middle: Any, low: Any, high: Any, colour: str = GREY) -> dict[str, Any]:
    """For a trace's `error_x` or `error_y`."""
    middle = np.asarray(middle)
    reach = {"array": np.asarray(high) - middle, "arrayminus": middle - np.asarray(low)}
    return reach | {"color": colour, "thickness": 1.5, "width": 3}
