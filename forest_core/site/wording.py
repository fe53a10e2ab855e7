"""What is said about the measurements of plots or stands."""

from enum import unique

from forest_core.findings import Wording


@unique
class Text(Wording):
    height_growth = (
        "The typical height growth is {median:.3g} m a year, where real stands have {low:g} to {high:g}. The file was "
        "read with {read_as}. Check for an age in years read as months, or a height that is not in metres."
    )
    height_ratio = (
        "The typical mean height / dominant height is {median:.3g}, where real stands have {low:g} to {high:g}. The "
        "file was read with {read_as}. Check for the two heights swapped, or given in different units."
    )
    stand_form_factor = (
        "The typical volume / (basal area × dominant height) is {median:.3g}, where real stands have {low:g} to "
        "{high:g}. The file was read with {read_as}. Check for a volume or basal area that is not per hectare."
    )
    stocking = (
        "The typical basal area / (stems × cross-section of the mean tree) is {median:.3g}, where it should be near 1. "
        "The file was read with {read_as}. Check for stems counted per plot rather than per hectare, or a diameter "
        "that is not in cm."
    )
    months_or_years = (
        "{age} runs from {young:g} to {old:g}, and its header gives no unit. Eucalypts at 60 months are as tall as "
        "spruce at 60 years. Which unit is it in?"
    )
    ages_needed = "The sets of {dominant_height} have no ages. Choose a column of `age` for each, in the same order."
    level_needed = "To classify each {level}, choose a column for `{level}`."
    one_height = "{dominant_height} is the same in every row. Choose another column."
    rows_are_stands = "With no plot or stand column, each row counts as a stand of its own, measured once."
    earlier_rotation = "It belongs to an earlier rotation. To use it, give each rotation a label of its own."
    two_ages_at_once = (
        "One label has two ages in {age} at the same date, so two plots or stands share it. Give each its own label."
    )
    several_heights = (
        "One {column} has several heights at one age ({rows}), so different plots seem to share a label. Choose the "
        "column that tells them apart as `plot`, `stand` or `stratum`, or use no `plot` and no `stand`, so that each "
        "row stands alone. A list of trees must first be summed up by plot."
    )
    often_shrinks = (
        "One {column} often loses height as it ages ({rows}), so different plots seem to share a label. Choose the "
        "column that tells them apart as `plot`, `stand` or `stratum`."
    )
    missed_the_last_visit = "Plots that missed their stand's latest measurement are not in its mean ({rows})."
    large_losses = (
        "{dominant_height} falls by over {share:.0%} from one measurement to the next in {rows}. These rows are kept. "
        "Look for a slip, broken tops, or two plots with one label."
    )
    small_losses = "Small losses of dominant height are kept ({rows})."
    odd_heights = (
        "{dominant_height} is over twice or under half of what is usual at its age in {rows}. These rows are kept. "
        "Check their height and age."
    )
    too_young = "A site index from under {months:g} months is little more than a guess, and {rows} have no later one."
    no_curve = (
        "These measurements ({young:.0f} to {old:.0f} months) do not show how height grows with age, so no curve can "
        "be fitted. What are the coefficients of yours? The paper's eucalypts have the Schumacher slope -29.24."
    )
    which_index_age = (
        "The usual index age of {months:g} months lies outside your ages ({young:.0f} to {old:.0f} months). Which do "
        "you use? One near the harvest age is best; 50 years are 600 months."
    )
    index_age_in_years = (
        "An index age of {months:g} months is far below your ages ({young:.0f} to {old:.0f} months). For {months:g} "
        "years, it is {if_years:g} months."
    )
    index_age_outside = (
        "The index age of {months:g} months lies outside your ages ({young:.0f} to {old:.0f} months), so every site "
        "index is an extrapolation."
    )
    index_age_young = (
        "The index age of {months:g} months is young for these stands ({young:.0f} to {old:.0f} months). One near the "
        "harvest age tells sites apart better."
    )
