"""What became of the permanent plots from one visit to the next."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from forest_core.field.keys import group_numbers
from forest_core.field.status import DEAD, REMOVED
from forest_core.inventory.prepare import TreeList
from forest_core.inventory.sampling import Sample
from forest_core.inventory.stands import STRATUM, WHOLE_FOREST

GAINS, LOSSES = ["growth", "ingrowth"], ["deaths", "cut", "not_found"]
AS_ANSWERED = {"dead": "deaths", "removed": "cut"}


def follow_stems(table: TreeList, amounts: pd.DataFrame) -> pd.DataFrame | None:
    """Each stem that is live at a visit or at the one before: its `fate`, and its gain per hectare in each amount.

    None where the trees have no labels to follow them by.
    """
    rows = table.rows
    labels = rows.filter(["tree_on_the_ground"]) if "ground" in rows else rows.filter(["tree_number", "stem"])
    if not table.has("tree") or labels.columns.empty:
        return None
    per_ha = amounts.mul(rows["expansion_trees_ha"].loc[amounts.index], axis=0).reindex(rows.index, fill_value=0.0)
    is_cut = (rows["state"] == REMOVED) & ~rows.get("is_out_of_sample", np.False_)
    marks = {"is_live": rows["is_live"], "is_dead": rows["state"] == DEAD, "is_removed": is_cut}
    measured = per_ha.assign(**marks, dbh_cm=rows["dbh_cm"].where(rows["is_live"]))
    groups = measured.groupby([rows["visit"], pd.Series(group_numbers(labels, list(labels)), name="stem")])
    stems = groups[[*amounts, *marks]].sum().join(groups["dbh_cm"].max()).reset_index()

    previous = table.visits["previous"][table.visits["previous"] >= 0]
    before = stems[stems["is_live"] > 0].assign(
        visit=lambda live: live["visit"].map(pd.Series(previous.index, previous))
    )
    before = before.dropna(subset="visit").astype({"visit": int}).set_index(["visit", "stem"]).add_prefix("earlier_")
    pairs = stems[stems["visit"].isin(previous.index)].set_index(["visit", "stem"]).join(before, how="outer")
    was_live, is_live = pairs["earlier_is_live"] > 0, pairs["is_live"] > 0
    fate = np.select(
        [was_live & is_live, is_live, pairs["is_dead"] > 0, pairs["is_removed"] > 0],
        [*GAINS, *LOSSES[:2]],
        AS_ANSWERED.get(table.answers.missing_trees, "not_found"),
    )
    gains = {name: pairs[name].fillna(0) - pairs[f"earlier_{name}"].fillna(0) for name in amounts}
    return pairs[["dbh_cm", "earlier_dbh_cm"]].assign(fate=fate, **gains)[was_live | is_live].reset_index()


def changes_of_plots(plots: pd.DataFrame, stems: pd.DataFrame | None, name: str) -> pd.DataFrame:
    """For each visit with one before it. Losses are positive, so change = growth + ingrowth - the losses."""
    later = plots[plots["previous"] >= 0]
    earlier = plots.loc[later["previous"]].set_axis(later.index)
    table = pd.DataFrame({"years": later["years"] - earlier["years"], "first": earlier[name], "second": later[name]})
    table["change"] = table["second"] - table["first"]
    table["change_per_year"] = table["change"] / table["years"]
    if stems is None:
        return table
    parts = stems.groupby(["visit", "fate"])[name].sum().unstack().reindex(index=later.index, columns=[*GAINS, *LOSSES])
    return table.join(parts.fillna(0) * [1, 1, -1, -1, -1] + 0)


def current_increments(plots: pd.DataFrame, stems: pd.DataFrame | None, name: str) -> pd.Series:
    """Per year, net of deaths, with what was cut added back. A plot that was planted anew has none."""
    changes = changes_of_plots(plots, stems, name)
    per_year = (changes["change"] + changes.get("cut", 0)) / changes["years"]
    if "age_months" not in plots:
        return per_year
    return per_year.mask(plots["age_months"] < plots["previous"].map(plots["age_months"]))


def estimate_changes(
    plots: pd.DataFrame, stems: pd.DataFrame | None, names: Sequence[str], confidence_percent: float
) -> pd.DataFrame:
    """For each period and quantity, by stratum and for the whole forest, from the plots measured at both ends."""
    later = plots[plots["previous"] >= 0]
    earlier = plots.loc[later["previous"]].set_axis(later.index)
    of_plots = {name: changes_of_plots(plots, stems, name) for name in names}
    tables = []
    for _, period in later.groupby([earlier["measurement_number"], later["measurement_number"]]):
        ends = {"from": earlier["measurement"][period.index[0]], "to": period["measurement"].iloc[0]}
        whole = Sample.of(period)
        by_stratum, strata = whole.by(period["stratum"])
        scopes = [(STRATUM, strata, by_stratum)] if len(strata) > 1 else []
        for name, changes in of_plots.items():
            for scope, labels, sample in [*scopes, (WHOLE_FOREST, pd.Index([""]), whole)]:
                head = pd.DataFrame({**ends, "quantity": name, "scope": scope, "stratum": labels})
                tables.append(head.join(_estimate(sample, changes, confidence_percent)))
    return pd.concat(tables, ignore_index=True)


def _estimate(sample: Sample, changes: pd.DataFrame, confidence_percent: float) -> pd.DataFrame:
    """The error of each plot's own change is the paired one: (s1² + s2² - 2 s12) / n."""
    paired = sample.estimate(changes["change"], confidence_percent)
    means = pd.DataFrame({name: sample.means(values) for name, values in changes.items()})
    ends = [sample.estimate(changes[name], confidence_percent)["std_error"] for name in ("first", "second")]
    errors = paired[["std_error", "low", "high"]].assign(std_error_if_unpaired=np.hypot(*ends))
    return pd.concat([paired[["plots"]], means.iloc[:, :4], errors, means.iloc[:, 4:]], axis=1)
