"""Charts of growth, and of the stand grown forward."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from forest_core.figures.chart import Chart, chart, guide, identify, line, plain, points, thin
from forest_core.figures.palette import BLUE, GREEN, GREY, model_colour, series_colour
from forest_core.increment.competition import SIZE_CLASS_CM
from forest_core.increment.models.linear import RESPONSE
from forest_core.increment.models.survival import Survival
from forest_core.increment.projection.result import Projection
from forest_core.increment.projection.simulation import MAX_YEARS_TO_TARGET
from forest_core.increment.result import IncrementResult
from forest_core.increment.summaries import CURVE_AXES

GROWTH = "DBH growth (cm/year)"
MAX_NAME_LENGTH = 28
HELD = {
    "DBH": "BAL and the plot are held at the group's medians.",
    "BAL": "BAL is the basal area of the plot's thicker trees. DBH and the plot are held at the group's medians.",
}


def _group_line(groups: list[str], group: str, x: pd.Series, y: pd.Series) -> go.Scatter:
    colour = series_colour(groups.index(group)) if group in groups else GREY
    return line(x, y, colour, group if len(group) <= MAX_NAME_LENGTH else f"{group[:MAX_NAME_LENGTH]}…")


def curves_by_group(result: IncrementResult, against: str) -> Chart:
    curves, column = result.curves, CURVE_AXES[against]
    by_group = curves[(curves["model"] == result.model) & (curves["against"] == against)].groupby("group")
    shown = [(group, by_group.get_group(group)) for group in result.groups]
    return chart(
        f"Growth against {against}: {result.labels[result.model]}",
        f"One line for each species group, over the range of its own trees. {HELD[against]}",
        [_group_line(result.data.groups.names, group, curve[column], curve[RESPONSE]) for group, curve in shown],
        x=column,
        y=GROWTH,
        yaxis={"rangemode": "tozero"},
    )


def curves_by_model(result: IncrementResult, group: str, against: str) -> Chart:
    curves, column = result.curves, CURVE_AXES[against]
    by_model = curves[(curves["group"] == group) & (curves["against"] == against)].groupby("model", sort=False)
    lines = [
        line(curve[column], curve[RESPONSE], model_colour(result.comparison, key), result.labels[key]).update(
            line_width=4 if key == result.model else 1.8
        )
        for key, curve in by_model
    ]
    return chart(
        f"Every model against {against}: {group}",
        f"Where the lines part, the data say little. The thick line is the model in use. {HELD[against]}",
        lines,
        x=column,
        y=GROWTH,
        yaxis={"rangemode": "tozero"},
        height=420,
    )


def distribution(projection: Projection, stand: str) -> Chart:
    table = projection.distribution
    # A few giants would squeeze the bulk of the stand into a corner, so the thickest hundredth shares one bar.
    last = table["projected_trees_ha"].cumsum().searchsorted(0.99 * table["projected_trees_ha"].sum()) + 1
    table = table.groupby(np.arange(len(table)).clip(max=last)).agg(
        {"class_from_cm": "first", "now_trees_ha": "sum", "projected_trees_ha": "sum"}
    )
    limits = [f"{low} to {low + SIZE_CLASS_CM} cm" for low in table["class_from_cm"]]
    limits[-1] = f"{table['class_from_cm'].iloc[-1]} cm or more"
    bars = [
        go.Bar(
            x=table["class_from_cm"] + SIZE_CLASS_CM / 2,
            y=table[column],
            name=name,
            marker={"color": colour},
            customdata=limits,
            hovertemplate="%{customdata}: %{y:.1f} trees/ha<extra></extra>",
        )
        for column, name, colour in [
            ("now_trees_ha", "Now", GREY),
            ("projected_trees_ha", f"In year {projection.end.year}", GREEN),
        ]
    ]
    return chart(
        f"Diameter distribution of {stand}",
        "The average plot in classes of 5 cm, the last with all thicker trees. No new trees refill the thin classes.",
        bars,
        x="dbh_cm",
        y="Trees per ha",
    )


def basal_area_by_plot(projection: Projection, stand: str) -> Chart:
    plots = projection.plots
    shown, thinned = thin((plots["projected_basal_area_m2_ha"] - plots["basal_area_m2_ha"]).to_numpy())
    plots = plots.iloc[shown]
    now, then = plots["basal_area_m2_ha"], plots["projected_basal_area_m2_ha"]
    span = [0, 1.05 * max(now.max(), then.max())]
    return chart(
        f"Basal area of {stand}, before and after",
        f"One point for each plot. Above the dashed line, growth outweighs deaths.{thinned}",
        [points(now, then, identify(plots), GREEN, size=9), guide(span, span)],
        x="Now (m²/ha)",
        y=f"In year {projection.end.year} (m²/ha)",
    )


def basal_area_by_year(projection: Projection, stand: str) -> Chart:
    table = projection.by_year
    return chart(
        f"Basal area of {stand}, year by year",
        "The average plot, with competition recomputed every year.",
        [line(table["year"], table["basal_area_m2_ha"], GREEN).update(mode="lines+markers")],
        x="Years from the last measurement",
        y="basal_area_m2_ha",
        yaxis={"range": [0, 1.1 * table["basal_area_m2_ha"].max()]},
    )


def years_to_target(projection: Projection, stand: str) -> Chart:
    groups = projection.groups
    table = projection.target_years.dropna()
    return chart(
        f"Years to reach {projection.settings.target_dbh_cm:g} cm in {stand}",
        f"The median for each size class, if the tree lives. Classes that need over {MAX_YEARS_TO_TARGET} years, "
        "or are there already, are not drawn.",
        [
            _group_line(groups, group, classes["dbh_cm"], classes["years_to_target"]).update(mode="lines+markers")
            for group, classes in table.groupby("group")
        ],
        x="DBH now (cm)",
        y="Years",
        yaxis={"rangemode": "tozero"},
    )


def projection_charts(projection: Projection, stand: str) -> list[Chart]:
    return [
        distribution(projection, stand),
        years_to_target(projection, stand),
        basal_area_by_year(projection, stand),
        basal_area_by_plot(projection, stand),
    ]


def deaths_by_size(survival: Survival) -> Chart:
    table = survival.by_size
    hover = [plain(f"{deaths:,} of {trees:,} trees died") for deaths, trees in np.array(table[["deaths", "trees"]])]
    return chart(
        "Deaths by DBH",
        "The survival model's line should run through the recorded rates. Each point holds about as many trees.",
        [
            points(table["dbh_cm"], table["observed_annual_deaths_percent"], hover, GREY, "Recorded", size=11),
            line(table["dbh_cm"], table["fitted_annual_deaths_percent"], BLUE, "Fitted"),
        ],
        x="dbh_cm",
        y="Deaths a year (%)",
        yaxis={"rangemode": "tozero"},
    )
