"""What is said about a tree list that is added up."""

from enum import unique

from forest_core.findings import Wording


@unique
class Text(Wording):
    # The list
    area_missing = "{area} is missing for {rows}. Fill it in."
    plots_exceed_the_area = "The plots of stratum “{name}” cover more than its area. Check both areas' units."
    under_the_smallest_dbh = "Trees under {min_dbh_cm:g} cm are in no figure: {trees:,}."
    bare_stands = "A stand with no plot takes the mean of its stratum, and is marked ({rows})."
    # Several dates
    time_needed = "The plots were measured more than once, and {column} is blank in {rows}. Fill it in."
    visited_twice_at_once = "A plot stands twice for one date ({rows}). Give each plot and date once."
    age_stands_still = (
        "{age} is the same at dates that are a year or more apart. Give the age at each date or the planting date, "
        "or choose no column for `age`."
    )
    not_one_measurement = (
        "Some plots were measured more than once ({rows}), so the file is not one measurement. Change `measurements`."
    )
    no_common_times = (
        "The plots' dates do not fall into rounds that have each plot once. Set `measurements` to by_order."
    )
    totalled_by_order = "Plots are totalled by their first, second and later measurements, whatever the dates."
    ages_out_of_step = "The plots were measured at different ages. Which visits shall be totalled together?"
    plots_of_other_years = (
        "Each plot was measured once, but some a year or more after others of their stand or stratum ({rows}). Is "
        "this one inventory, or one for each date?"
    )
    missed_the_latest = (
        "Some plots were left out when their stand was last measured, so they are not in its totals ({rows})."
    )
    # Models
    unknown_equation = "“{name}” in `equations` is no shipped equation. They are: {keys}."
    two_models_alike = (
        "“{one}” and “{other}” give the same thing. Keep one. If one of them is under bark, save it again with "
        "`volumes_are`, or say so in its table."
    )
    unlike_the_felled_trees = (
        "The typical height in m per cm of DBH is {here:.2f} here and {there:.2f} in the felled trees. Check {dbh} and "
        "{height} for feet or dm given as m, girth given as diameter, mm given as cm, or two columns swapped. If they "
        "are right, this forest needs felled trees of its own."
    )
    unmatched_trees = "{model} has no equation for {rows}, so they are not in its totals. Add an equation for them."
    nothing_for_any_tree = "{model} gives nothing for any tree of this list. Check its keys, its ages and its units."
    no_positive_volume = "{model} gives nothing above zero for {rows}, so they are in no total. Choose another model."
    more_under_bark = (
        "{under} gives {percent:.1f}% more under bark than {over} does with it. One of them does not suit these trees."
    )
    # Heights
    too_few_heights = (
        "Of the trees, {missing:,} have no height, and only {measured} have one. A height curve needs {needed}. "
        "Measure more heights, give `height_formula`, or use a model that needs none."
    )
    curve_cannot_be_fitted = "The height curve “{name}” cannot be fitted to these trees. Choose another `height_curve`."
    dominant_height_needed = (
        "An equation takes the dominant height, and no tree has a height. Measure some in each plot."
    )
    own_heights_checked = "Your height equation is off by {bias_percent:+.1f}% on the {trees:,} measured heights."
    # Mass
    density_given = "A wood density of {density:g} g/cm³ was used for {rows}."
    density_missing = "{wood_density} is missing in {rows}. Fill it in, or give `wood_density_g_cm3` for them."
    mass_needs_bark = (
        "There is no mass, because wood density goes with the volume under bark and {model} does not give that. Add "
        "a model under bark, or give `bark_percent`."
    )
    # Products
    under_bark_needs_bark = (
        "Under bark needs felled trees with a column for `bark`. Give those, or turn off `logs_under_bark`."
    )
    board_feet_need_bark = (
        "Board feet are scaled under bark, and this taper model knows no bark. Fit it with a column for `bark`, or "
        "price the product per m³ or tonne."
    )
    species_of_no_tree = "The product “{product}” is for “{name}”, which no tree has. The species here are: {known}."


REASONS = {
    "bad_cells": "It has cells or rows that could not be used.",
    "odd_basal_area": "Its basal area is far from that of the other plots of its stand or stratum.",
    "missed_the_latest": "It was left out when its stand was last measured.",
    "no_heights": "No height was measured in it.",
    "shrunk": "A tree is over 10% and 1 cm thinner than at the visit before.",
    "not_found": "A tree of the visit before is gone, with no status code.",
}
