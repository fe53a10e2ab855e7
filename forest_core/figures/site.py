"""Charts of the site classes, and the choice of charts for the report."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from forest_core.field.height_age import AGE
from forest_core.figures import comparison
from forest_core.figures.chart import Chart, chart, guide, identify, points, thin
from forest_core.figures.palette import BLUE, GREY, VIOLET, faded
from forest_core.figures.site_curves import class_colour, class_name, class_stability
from forest_core.site.classes import METHODS, class_summary
from forest_core.site.result import SiteResult
from forest_core.site.som.agreement import Crosstab


def class_sizes(classes: pd.DataFrame, level: str, title: str = "How much is in each class?") -> Chart:
    summary = class_summary(classes, level)
    size = "area_ha" if "area_ha" in summary else f"{level}s"
    bars = [
        go.Bar(
            x=[METHODS[method] for method in part["method"]],
            y=part[size],
            name=class_name(number),
            marker={"color": class_colour(number)},
            texttemplate="%{y:,.0f}",
            customdata=part[f"{level}s"],
            hovertemplate=f"%{{customdata:,}} {level}s<extra>%{{fullData.name}}</extra>",
            showlegend=True,
        )
        for number in sorted(set(summary["class"]))
        if len(part := summary[summary["class"] == number])
    ]
    return chart(title, "Class 1 is the best.", bars, y=size)


def site_index_by_age(result: SiteResult) -> Chart:
    units, method = result.classes, "som" if result.mapped else "guide_curve"
    shown, thinned = thin((units["site_index_m"] - units["site_index_m"].median()).to_numpy())
    drawn, span = units.iloc[shown], [units[AGE].min(), units[AGE].max()]
    numbers = drawn[f"{method}_class"].fillna(0)
    traces = [
        points(part[AGE], part["site_index_m"], identify(part), *_look(number), size=6)
        for number in sorted(set(numbers))
        if len(part := drawn[numbers == number])
    ]
    colours = "Colours are the map's classes, and dashed lines" if result.mapped else "Dashed lines are"
    return chart(
        "Do the classes follow the site, or the age?",
        f"{colours} the guide curve's limits. Classes of site lie in level bands; upright bands would be classes of "
        f"age.{thinned}",
        [*traces, *(guide(span, [limit, limit]) for limit in result.edges[1:-1])],
        x="Age at the last measurement (months)",
        y="site_index_m",
    )


def _look(number: int) -> tuple[str, str]:
    return (class_colour(number), class_name(number)) if number else (GREY, "No class")


def variance_explained(result: SiteResult) -> Chart:
    table = result.explained
    bars = [
        go.Bar(
            x=[result.labels[method] for method in table["method"]],
            y=table[column],
            name=name,
            marker={"color": colour},
            texttemplate="%{y:.0f}%",
            textposition="outside",
            cliponaxis=False,
            hovertemplate="%{y:.1f}%<extra>%{fullData.name}</extra>",
        )
        for column, name, colour in [("site_index_percent", "Site index", VIOLET), ("age_percent", "Age", GREY)]
    ]
    return chart(
        "What do the classes measure?",
        "Good site classes explain much of the site index and little of the age. The guide curve's are cut from site "
        "index itself, so they set the mark.",
        bars,
        y="Variance explained (%)",
        yaxis={"range": [0, 100]},
    )


def contingency(result: SiteResult) -> Chart:
    table = result.contingency
    reading = f"The diagonal holds the {result.level}s on which they agree"
    return _matrix(table, "Guide curve against map", reading, "Map class", "Guide curve class")


def confusion(table: Crosstab) -> Chart:
    reading = (
        "This shows that the classes are distinct, not that they are true. Each was left out in turn, and linear "
        "discriminant analysis gave it back its class"
    )
    return _matrix(table, "Can the map's classes be told apart?", reading, "Discriminant class", "Map class")


def _matrix(table: Crosstab, title: str, reading: str, across: str, down: str) -> Chart:
    numbers = np.arange(1, len(table.counts) + 1)
    cells = go.Heatmap(
        x=numbers,
        y=numbers,
        z=table.counts,
        colorscale=[faded(BLUE, 0.06), faded(BLUE, 0.5)],
        showscale=False,
        xgap=3,
        ygap=3,
        hovertemplate=f"{down} %{{y}}, {across.lower()} %{{x}}: %{{z:,}}<extra></extra>",
    )
    # As annotations, the counts take the page's own text colour.
    counts = [
        {"x": column + 1, "y": row + 1, "text": f"{count:,}", "showarrow": False, "font": {"size": 15}}
        for (row, column), count in np.ndenumerate(table.counts)
    ]
    axis = {"dtick": 1, "showgrid": False}
    return chart(
        title,
        f"{reading}: {table.agreement:.1%} (kappa {table.kappa:.2f}).",
        [cells],
        x=across,
        y=down,
        xaxis=axis,
        yaxis=axis | {"autorange": "reversed"},
        annotations=counts,
    )


def curve_charts(result: SiteResult) -> list[Chart]:
    """How the curves compare, as far as the file can show it."""
    if not result.comparison:
        return []
    stability = [class_stability(result)] if "keeps_class_percent" in result.leaderboard else []
    return [comparison.leaderboard(result.comparison), *stability]
