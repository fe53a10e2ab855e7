"""What is said about a file of felled trees."""

from enum import unique

from forest_core.findings import Wording


@unique
class Text(Wording):
    no_heights = "No column is chosen for `height`, so only models of DBH alone can run."
    not_sections = "Bark, stump and tip settings are for section measurements. This file has volumes: turn them off."
    not_for_logs = (
        "Stump and tip need the diameters at the ends, and these logs have them at the middle. Turn both off."
    )
    bark_needed = "Volume under bark needs the bark thickness. Choose a column for `bark`, or turn it off."
    height_needed = "The tip needs the total height. Choose a column for `height`, or turn it off."
    bark_missing = "{bark} is missing in a section of this tree. Fill it in."
    log_left_out = "Another log of its tree was left out, so its volume would be too low."
    no_volume = "Its tree's sections hold no volume. Check the diameters."
    part_of_a_stem = "Its tree's sections cover much less of the stem than those of the others. Add those it lacks."
    by_smalian = "The volumes of {trees:,} trees were computed from their sections by Smalian's formula."
    by_huber = "The volumes of {trees:,} trees were computed from the middle of each log by Huber's formula."
    over_bark = "They are over bark."
    under_bark = "They are under bark."
    without_stump_and_tip = "They leave out the stump and the tip."
    without_stump = "They include the tip, and leave out the stump."
    without_tip = "They include the stump, and leave out the tip."
    with_stump_and_tip = "They include the stump and the tip."
    saplings_bend_equations = (
        "It is a sapling so thin at breast height that its DBH says little of its volume, and it would bend the "
        "equations for all other trees."
    )
    swapped_columns = (
        "Volume grows with {dbh} to the power {of_dbh:.1f} and with {height} to the power {of_height:.1f}, where real "
        "trees have about 2 and 1. The two columns look swapped."
    )
