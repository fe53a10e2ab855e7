"""Charts of an inventory."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from forest_core.figures.chart import Chart, chart, identify, line, plain, points, thin, vertical_guide, whiskers
from forest_core.figures.palette import BLUE, GREEN, GREY, ORANGE, SKY, VERMILION, VIOLET, faded, series_colour
from forest_core.inventory.change import GAINS, LOSSES
from forest_core.inventory.result import Inventory
from forest_core.inventory.stands import BARE_STAND, WHOLE_FOREST
from forest_core.inventory.tables import main_means
from forest_core.tables.names import quantity, readable, unit_of

MAX_BARS = 25
MAX_LINES = 8
MAX_SPECIES = 7
ERROR_PARTS = {"sampling": "Sampling", "model": "Model", "height": "Height curves"}
FATE_COLOURS = dict(zip([*GAINS, *LOSSES], [GREEN, SKY, VERMILION, VIOLET, GREY], strict=True))


def _confidence(inventory: Inventory) -> str:
    return f"Whiskers are {inventory.settings.confidence_percent:g}% confidence intervals"


def stratum_means(inventory: Inventory) -> Chart:
    name, means = inventory.main_quantity, main_means(inventory)
    shown = means.iloc[np.r_[means.iloc[:-1].nlargest(MAX_BARS, "plots").index.sort_values(), len(means) - 1]]
    colours = shown["scope"].map({WHOLE_FOREST: faded(GREEN, 0.55), BARE_STAND: faded(GREY, 0.4)})
    bars = go.Bar(
        y=[*(plain(stratum) for stratum in shown["stratum"][:-1]), f"<b>{WHOLE_FOREST}</b>"],
        x=shown["mean"],
        orientation="h",
        marker={"color": colours.fillna(faded(BLUE, 0.45))},
        error_x=whiskers(shown["mean"], shown["low"], shown["high"]),
        width=min(0.8, 0.2 * len(shown)),
        customdata=shown["plots"],
        hovertemplate=f"%{{y}}: %{{x:.1f}} {unit_of(name)} from %{{customdata}} plots<extra></extra>",
    )
    reading = f"{_confidence(inventory)} of the mean."
    if colours.eq(faded(GREY, 0.4)).any():
        reading += " Grey stands have no plot."
    if len(shown) < len(means):
        reading += f" These are the {MAX_BARS} with the most plots."
    axis = {"type": "category", "autorange": "reversed", "dtick": 1}
    return chart("What stands where", reading, [bars], x=name, yaxis=axis, height=max(300, 70 + 18 * len(shown)))


def error_parts(inventory: Inventory) -> Chart:
    whole = inventory.summary.set_index("quantity").loc[inventory.main_quantity]
    parts = {word: whole[f"{part}_error_percent"] for part, word in ERROR_PARTS.items()}
    parts = {word: value for word, value in parts.items() if not np.isnan(value)} | {
        "<b>All together</b>": whole["error_percent"]
    }
    bars = go.Bar(
        y=list(parts),
        x=list(parts.values()),
        orientation="h",
        marker={"color": [faded(ORANGE, 0.6)] * (len(parts) - 1) + [faded(GREEN, 0.55)]},
        texttemplate="±%{x:.1f}%",
        hovertemplate="%{y}: ±%{x:.2f}%<extra></extra>",
    )
    reading = (
        "More plots shrink only the sampling error. The model's needs more felled trees, and the curves' more heights."
    )
    axis = {"type": "category", "autorange": "reversed"}
    title = f"Where the error of the {quantity(inventory.main_quantity).lower()} comes from"
    return chart(title, reading, [bars], x="error_percent", yaxis=axis, height=300)


def diameter_distribution(inventory: Inventory, height: int = 380) -> Chart:
    count = "density_trees_ha" if inventory.is_per_hectare else "trees"
    species = inventory.data.species.loc[inventory.amounts.index]
    commonest = inventory.weights.groupby(species).sum().nlargest(MAX_SPECIES).index
    groups = species.where(species.isin(commonest), "Other species")
    sums = inventory.weights.groupby([groups, inventory.dbh_classes_cm]).sum()
    names = list(dict.fromkeys([*commonest, *groups.unique()]))
    bars = [
        go.Bar(
            x=sums[name].index,
            y=sums[name],
            name=plain(name or "No species"),
            marker={"color": series_colour(number) if names[1:] else GREEN},
            hovertemplate="Around %{x} cm: %{y:,.1f} stems<extra>%{fullData.name}</extra>",
            showlegend=len(names) > 1,
        )
        for number, name in enumerate(names)
    ]
    reading = "Live stems in each DBH class."
    return chart(
        "Diameter distribution", reading, bars, x="dbh_cm", y=count, barmode="stack", bargap=0.08, height=height
    )


def over_time(inventory: Inventory, by_date: pd.DataFrame, name: str) -> Chart:
    rows = by_date[by_date["quantity"] == name]
    whole, strata = rows[rows["scope"] == WHOLE_FOREST], rows[rows["scope"] != WHOLE_FOREST]
    largest = strata.groupby("stratum")["plots"].max().nlargest(MAX_LINES).index
    traces = [
        line(own["measurement"], own["mean"], faded(GREY, 0.6), width=1.2, name=stratum, showlegend=False)
        for stratum, own in strata[strata["stratum"].isin(largest)].groupby("stratum")
    ]
    hover = f"%{{x}}: %{{y:.3f}} {unit_of(name)}<extra>%{{fullData.name}}</extra>"
    main = line(whole["measurement"], whole["mean"], GREEN, WHOLE_FOREST, mode="lines+markers", showlegend=False)
    traces.append(main.update(error_y=whiskers(whole["mean"], whole["low"], whole["high"])))
    reading = f"{_confidence(inventory)}." + (" Grey lines are the largest strata or stands." if len(largest) else "")
    axis = {"type": "category", "categoryarray": list(whole["measurement"])}
    traces = [trace.update(hovertemplate=hover) for trace in traces]
    return chart(
        f"{quantity(name)} at each measurement",
        reading,
        traces,
        "Measurement",
        name,
        xaxis=axis,
        yaxis={"rangemode": "tozero"},
    )


def parts_of_change(inventory: Inventory, change: pd.DataFrame, name: str) -> Chart:
    rows = change[(change["quantity"] == name) & (change["scope"] == WHOLE_FOREST)]
    periods = rows["from"] + " →<br>" + rows["to"]
    bars = [
        go.Bar(
            x=periods,
            y=rows[fate] * (1 if fate in GAINS else -1),
            name=readable(fate),
            marker={"color": faded(colour, 0.7)},
            hovertemplate=f"%{{fullData.name}}: %{{y:.2f}} {unit_of(name)}<extra></extra>",
        )
        for fate, colour in FATE_COLOURS.items()
        if fate in rows and rows[fate].any()
    ]
    net = go.Scatter(
        x=periods,
        y=rows["change"],
        mode="markers",
        name="Net change",
        marker={"color": BLUE, "size": 10, "symbol": "diamond"},
        error_y=whiskers(rows["change"], rows["low"], rows["high"], BLUE),
        hovertemplate=f"Net change: %{{y:.2f}} {unit_of(name)}<extra></extra>",
    )
    reading = f"On the plots measured at both ends of each period. {_confidence(inventory)} of the paired change."
    return chart(
        "Change on the permanent plots",
        reading,
        [*bars, net],
        "Period",
        name,
        barmode="relative",
        xaxis={"type": "category"},
        showlegend=True,
    )


def heights(inventory: Inventory) -> Chart:
    live = inventory.data.rows.query("is_live and height_m.notna()")
    slenderness = np.log(live["height_m"] / live["dbh_cm"]).to_numpy()
    shown, thinned = thin(slenderness - slenderness.mean())
    live = live.iloc[shown]
    traces = [
        points(trees["dbh_cm"], trees["height_m"], identify(trees), colour, name)
        for name, colour, trees in [
            ("Estimated", ORANGE, live[live["height_estimated"]]),
            ("Measured", BLUE, live[~live["height_estimated"]]),
        ]
    ]
    reading = f"Estimated heights should run through the measured ones, as one curve for each plot.{thinned}"
    return chart("Measured and estimated heights", reading, traces, x="dbh_cm", y="height_m")


def other_models(inventory: Inventory, shifts: pd.DataFrame) -> Chart:
    bars = go.Bar(
        y=[plain(inventory.labels[key]) for key in shifts["model"]],
        x=shifts["change_percent"],
        orientation="h",
        marker={"color": GREY},
        hovertemplate="%{y}: %{x:+.2f}%<extra></extra>",
    )
    return chart(
        "How far the total moves with another model",
        "Against the model in use. The models are listed from the best down.",
        [bars],
        x="change_percent",
        yaxis={"type": "category", "autorange": "reversed", "dtick": 1},
        shapes=[vertical_guide(0)],
    )
