"""An inventory in words: its answer, its figures, and what a reader must know before acting on them."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from forest_core.allometry.tree_models import AS_GIVEN, BARK_WORDS
from forest_core.analysis.result import Headline
from forest_core.field.areas import area_level
from forest_core.inventory.model_set import HEIGHT
from forest_core.inventory.products.log_rules import LOG_RULE_NAMES
from forest_core.inventory.products.product import EXAMPLE_PRODUCTS
from forest_core.inventory.quantities import BASAL_AREA, BIOMASS_T, STEMS, VOLUME_M3
from forest_core.inventory.sampling import Sample
from forest_core.inventory.trees.rivals import SAMPLE_TREES
from forest_core.tables import roles
from forest_core.tables.names import unit_of

if TYPE_CHECKING:
    from forest_core.inventory.result import Inventory

MOSTLY = 0.5
OTHER_AGE_SHARE = 0.25


def _whole(inventory: "Inventory", name: str) -> pd.Series:
    return inventory.summary.set_index("quantity").loc[name]


def _percent(value: float) -> str:
    return "–" if np.isnan(value) else f"±{value:.1f}%"


def _share(inventory: "Inventory", name: str, among: pd.Series) -> float:
    return inventory.sum_of(name, among) / (inventory.sum_of(name) or np.nan)


def extrapolated_share(inventory: "Inventory") -> float:
    return _share(inventory, inventory.main_quantity, inventory.data.rows["extrapolated"].loc[inventory.amounts.index])


def _what(inventory: "Inventory") -> tuple[str, str]:
    """The words that lead the answer, and those that follow the figure."""
    name = inventory.main_quantity
    if name == BASAL_AREA:
        return "With no volume model,", " of basal area"
    model = inventory.measured.quantities[name].bound.model
    if name == BIOMASS_T:
        return f"By {model.label},", " of dry biomass"
    return f"By {model.label},", "" if model.bark == AS_GIVEN else f" {BARK_WORDS[model.bark]}"


def answer(inventory: "Inventory") -> str:
    name, (lead, what) = inventory.main_quantity, _what(inventory)
    unit = unit_of(name)
    if not inventory.is_per_hectare:
        held = f"{inventory.sum_of(name):,.2f} {unit.removesuffix('/ha')}{what}"
        sentences = [
            f"{lead} the {inventory.sum_of(STEMS):,.0f} live trees hold {held}.",
            *_logs(inventory),
            *_doubts(inventory),
        ]
        return " ".join([*sentences, "Give the plot area or the prism factor to get figures per hectare."])

    whole, per_ha = _whole(inventory, name), ",.2f" if name == BASAL_AREA else ",.1f"
    held = f"{whole['mean']:{per_ha}} {unit}{what}"
    if whole["area_ha"] > 0:
        held += f", or {whole['total']:,.0f} {unit.removesuffix('/ha')} on {whole['area_ha']:,.6g} ha"
    error = f"{_percent(whole['error_percent'])} at {inventory.settings.confidence_percent:g}% confidence"
    if np.isnan(whole["error_percent"]):
        sentences = [f"{lead} the forest holds {held}.", "Too few plots give no error."]
    else:
        sentences = [f"{lead} the forest holds {held}, {error}."]
    if "measurement" in inventory.plots:
        sentences.append(_over_time(inventory, name, per_ha))
    return " ".join([*sentences, *_logs(inventory), *_doubts(inventory)])


def _over_time(inventory: "Inventory", name: str, number_format: str) -> str:
    """Two dates are set side by side only where they cover the same ground."""
    plots, unit = inventory.plots, unit_of(name)
    first, last = (plots[plots["measurement_number"] == end] for end in plots["measurement_number"].agg(["min", "max"]))
    is_all_sampled = not inventory.data.bare_stands["area_ha"].any()
    if is_all_sampled and set(first["stand_number"]) == set(last["stand_number"]) == set(plots["stand_number"]):
        then = Sample.of(first).means(first[name]).item()
        return f"That is its latest measurement; the first gave {then:{number_format}} {unit}."
    lead = "That takes each part as it was last measured."
    if inventory.change is None:
        return lead
    again = inventory.change[inventory.change["quantity"] == name].iloc[-1]
    ends = f"{again['first']:{number_format}} to {again['second']:{number_format}} {unit}"
    return f"{lead} The {again['plots']:,} plots that were last measured again went from {ends}."


def _logs(inventory: "Inventory") -> list[str]:
    if not (assortments := inventory.assortments):
        return []
    return [f"Logs take {assortments.by_product['share_of_volume_percent'].sum():.0f}% of the wood."]


def _doubts(inventory: "Inventory") -> list[str]:
    if not (main := inventory.measured.quantities.get(inventory.main_quantity)):
        return []
    doubts = []
    is_left_out = pd.Series(np.isnan(main.of_trees), inventory.amounts.index) & (inventory.weights > 0)
    if is_left_out.any():
        share = _share(inventory, BASAL_AREA, is_left_out)
        doubts.append(f"That leaves out {is_left_out.sum():,} trees with no equation: {share:.1%} of the basal area.")
    if unlike := _bare_stands_of_another_age(inventory):
        doubts.append(
            f"Stands with no plot that take the mean of much older or younger ones: {unlike:,}. Measure them."
        )
    if extrapolated_share(inventory) > MOSTLY:
        doubts.append("Most of it rests on trees outside the model's range: check the columns, units and strata.")
    return doubts


def _bare_stands_of_another_age(inventory: "Inventory") -> int:
    bare = inventory.data.bare_stands
    if "age_months" not in bare or bare.empty or not inventory.is_per_hectare:
        return 0
    lent_months = inventory.forest.of_bare_stands(inventory.plots["age_months"])
    return int((abs(bare["age_months"] / lent_months - 1) > OTHER_AGE_SHARE).sum())


def headlines(inventory: "Inventory") -> list[Headline]:
    name, quantities = inventory.main_quantity, inventory.measured.quantities
    title = {VOLUME_M3: "Volume", BIOMASS_T: "Dry biomass", BASAL_AREA: "Basal area"}
    marked = Headline(
        "Extrapolated",
        f"{extrapolated_share(inventory):.1%}",
        "Of the total: trees or strata outside the model's range.",
    )
    if not inventory.is_per_hectare:
        total = Headline(
            title[name],
            f"{inventory.sum_of(name):,.2f} {unit_of(name).removesuffix('/ha')}",
            "Of the listed live trees.",
        )
        return [total, *_value(inventory), *([marked] if quantities else [])]

    whole, plots = _whole(inventory, name), f"From {len(inventory.forest.plots):,} plots."
    parts = {"sampling": "Sampling", "model": "model", "height": "height curves"}
    known = [
        f"{word} {_percent(whole[f'{part}_error_percent'])}"
        for part, word in parts.items()
        if whole[f"{part}_error_percent"] >= 0
    ]
    error = Headline(
        "Error",
        _percent(whole["error_percent"]),
        f"{', '.join(known)}. They add up in squares." if known[1:] else "Of the sampling.",
    )
    basal_area = _whole(inventory, BASAL_AREA)
    of_basal_area = Headline(
        "Basal area",
        f"{basal_area['mean']:,.2f} m²/ha",
        f"{plots} Its standard error is {basal_area['std_error']:.3g}.",
    )
    needed, target = inventory.totals["plots_needed"].iloc[-1], inventory.settings.target_error_percent
    of_plots = Headline(
        f"Plots by area for ±{target:g}%",
        "–" if np.isnan(needed) else f"{needed:,.0f}",
        "Of sampling error, if the plots are spread over the strata by area.",
    )
    if name == BASAL_AREA:
        return [
            of_basal_area,
            error,
            Headline("Stems", f"{_whole(inventory, STEMS)['mean']:,.0f} per ha", "Each fork counts."),
            of_plots,
        ]
    main = Headline(
        f"Mean {title[name].lower()}", f"{whole['mean']:,.1f} {unit_of(name)}", f"{quantities[name].meaning} {plots}"
    )
    return [
        main,
        error,
        *(_value(inventory) or [of_basal_area]),
        marked if extrapolated_share(inventory) > 0.05 else of_plots,
    ]


def _value(inventory: "Inventory") -> list[Headline]:
    if not (assortments := inventory.assortments):
        return []
    label = "Example value" if inventory.settings.products == EXAMPLE_PRODUCTS else "Value of logs"
    label += " per ha" if inventory.is_per_hectare else ""
    return [
        Headline(
            label, f"{assortments.totals[assortments.named('value')].iloc[-1]:,.0f}", "In the currency of the prices."
        )
    ]


def notes(inventory: "Inventory") -> list[str]:
    return [
        *_of_the_models(inventory),
        *_of_the_products(inventory),
        *_of_the_heights(inventory),
        *_of_the_sample(inventory),
    ]


def _of_the_models(inventory: "Inventory") -> list[str]:
    quantities, found = inventory.measured.quantities, []
    if not quantities:
        found.append(
            "For volume or biomass, add a model: a saved one, a table of equations, `equations` or `volume_formula`."
        )
    if inventory.data.columns["dbh"][0].unit == "in" and inventory.is_per_hectare:
        mean, std_error = _whole(inventory, BASAL_AREA)[["mean", "std_error"]] / roles.BASAL_AREA.units["per_acre"]
        found.append(f"The basal area is {mean:,.3f} ft²/acre, with a standard error of {std_error:.3f}.")
    if main := quantities.get(inventory.main_quantity):
        found.append(main.meaning)
    models = {amount.bound.model.label: amount.bound.model for amount in quantities.values()}
    if unknown := [label for label, model in models.items() if not model.experience]:
        found.append(f"No error is known for {' or '.join(unknown)}, so the intervals leave it out and are too narrow.")
    for label, model in models.items():
        if model.is_one_of_a_set and inventory.data.species.nunique() > 1:
            found.append(f"{label} is used for every species. To match them, choose its whole set.")
    if quantities and (share := extrapolated_share(inventory)) >= 0.0005:
        found.append(
            f"Trees outside the model's range, or of a stratum that it never saw, hold {share:.1%} of the total."
        )
    if main and main.bound.model.rivals and len(inventory.amounts) > SAMPLE_TREES:
        found.append(f"Other models' totals are compared on a random sample of {SAMPLE_TREES:,} trees.")
    return found


def _of_the_products(inventory: "Inventory") -> list[str]:
    if not (cut := inventory.measured.cut):
        return []
    settings, found = inventory.settings, []
    if settings.products == EXAMPLE_PRODUCTS:
        found.append("The products and their prices are examples. Replace them with your own under `products`.")
    found.append(f"Logs are {BARK_WORDS[cut.model.bark]}, and allow for no sweep or rot.")
    if cut.saw.scales_board_feet:
        found.append(f"Board feet are by {LOG_RULE_NAMES[settings.log_rule]}, under bark and unrounded.")
    if inventory.measured.quantities[VOLUME_M3].bound.model is not cut.model:
        found.append(f"The products add up to the stems of {cut.model.label}, and not to the volume above.")
    return found


def _of_the_heights(inventory: "Inventory") -> list[str]:
    found = []
    if heights := inventory.measured.heights:
        found.append(
            f"{len(heights.estimated):,} of {len(inventory.amounts):,} heights were estimated "
            f"({heights.comparison.labels[heights.key]}; held-out error "
            f"{heights.comparison.scores.loc[heights.key, 'rmse']:.1f} m). They are marked."
        )
    if own := inventory.measured.models.places.get(HEIGHT):
        found.append(f"Heights that were not measured come from {own.label}, whose error is not in the intervals.")
    return found


def _of_the_sample(inventory: "Inventory") -> list[str]:
    if not inventory.is_per_hectare:
        return []
    data, sizes, found = inventory.data, inventory.forest.plots["stratum"].value_counts(), []
    if len(sizes) > 1 and not data.has("area"):
        found.append("With no areas in the file, each stratum weighs as its number of plots.")
    if 0 < (lone := (sizes == 1).sum()) < len(sizes):
        found.append(f"{lone:,} strata have one plot each, and borrow the variance within the others.")
    if data.has("stand") and area_level(data) in ("stratum", "file"):
        found.append("The file gives no area for each stand, so a stand's area is its share of the plots.")
    if len(bare := data.bare_stands):
        more = f", which add {bare['area_ha'].sum():,.6g} ha" if bare["area_ha"].any() else ""
        found.append(f"Stands with no plot take their stratum's mean, or else the forest's: {len(bare):,}{more}.")
    return found
