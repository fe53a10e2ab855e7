"""What is said about remeasured trees, and about a list of trees to grow."""

from enum import unique

from forest_core.findings import Wording

FATES = {
    "survivor": "Survivors",
    "death": "Deaths",
    "removal": "Harvested or out of sample",
    "recruit": "Recruits",
    "excluded": "Excluded",
    "closing": "Rows that only close a period",
}
INPUTS = {
    "ln_dbh": "ln DBH",
    "dbh_squared": "DBH²",
    "dbh": "DBH",
    "bal": "BAL",
    "plot_basal_area": "Plot basal area",
    "mean_basal_area": "Mean tree basal area",
    "hs": "Species diversity",
    "hd": "Size diversity",
    "intercept": "Intercept",
}
SWEEPS = {"inputs": "Input combination", "units": "Hidden units", "shapes": "Membership shape"}


def input_label(name: str) -> str:
    return INPUTS.get(name) or name.removeprefix("input:").replace("group:", "Group ", 1)


@unique
class Text(Wording):
    growth_ratio = (
        "The DBH at the end is typically {median:.2f} times that at the start. The file was read with {read_as}. "
        "Check for girth given as diameter, mm given as cm, or two columns swapped."
    )
    renumbered = (
        "Of the trees, {share:.0%} are far thinner at the next measurement ({rows}), so these are hardly the same "
        "trees. Check that trees were not renumbered, that no column was sorted alone or swapped, and that every date "
        "has the same unit. If the values are right, lower `min_increment_cm_year`."
    )
    no_growth = "The trees do not grow on average. Check {dbh} and the dates, and that they are not swapped."
    equal_growth = "The trees all grow by exactly the same amount. Check {dbh} and the dates."
    one_dbh = "{dbh} is the same for every tree. Check that it is the right column."
    too_thin = "It is thinner than {min_dbh_cm:g} cm."
    no_dbh_at_end = "The tree is alive, but with no DBH at the end. If it died, give it a dead code."
    other_point = "Its next DBH was taken at another point or on another stem, so the difference is no growth."
    no_time = "The interval is missing or not positive. Check the dates."
    shrinks = (
        "It shrinks by more than {limit:g} cm a year. Look for a slip in either DBH, or a moved point of measurement."
    )
    leaps = (
        "It grows by more than {limit:.3g} cm a year. Look for a slip in either DBH, or a moved point of measurement."
    )
    overlooked = (
        "A living tree has no DBH at a visit in {times:,} cases. It still competes, with a DBH interpolated between "
        "its measurements (or else its last one), and its growth is taken across the gap."
    )
    blank_species = "{species} is blank in {rows}, which count as one unknown species."

    species_needed = "The models know the species, so the tree list needs them too. Choose a column for `species`."
    other_species_names = (
        "No species of {species} is among those fitted. The list has {new}, and the fitted file {known}. Use the same "
        "names in both."
    )
    new_species = "Species that were not fitted grow as average ones: {new} ({rows})."
    dead_or_gone = "The tree is dead or gone."
    first_plot_area = (
        "The plot area that you set, {area_m2:g} m², is used for this list too. If its plots differ, set "
        "`apply_plot_area_m2`."
    )
