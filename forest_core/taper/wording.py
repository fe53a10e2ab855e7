"""What is said about a file of stem sections."""

from enum import unique

from forest_core.findings import Wording


@unique
class Text(Wording):
    at_the_tip = "It is the tip itself, where every profile is zero."
    zero_below_the_tip = "{section_diameter} is zero below the tip. Correct it, or check {height}."
    below_breast_height = "Its tree does not reach above breast height."
    merchantable_height = (
        "Stems are typically still {tip_cm:.1f} cm thick at {height}, so it looks like a merchantable height. A "
        "profile ends at zero: choose the column with the height to the tip."
    )
    bark_leaves_no_wood = "{bark} leaves no wood in {rows}. That bark is not used; the diameters are."
    input_of_sections = (
        "Column “{header}” changes along a stem, so a standing tree cannot give it. Choose for `input` only columns "
        "with one value per tree."
    )
    heights_are_shares = (
        "{section_height} typically ends at {reach:.0%} of {height}. It must be the height above the ground, not a "
        "share of the height or a log's length. Check its unit too."
    )
    no_taper = "{section_diameter} does not fall as {section_height} rises. Check both: heights count from the ground."
    sections_end_low = "Sections typically end at {reach:.0%} of the height. Above that, profiles are a guess."
    sections_start_high = "Sections typically start at {lowest_m:g} m. Below that, profiles are a guess."
    kept_with_a_jump = "The diameter jumps upward, and is kept."
