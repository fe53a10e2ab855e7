"""What is said about the field book of a trial."""

from enum import unique

from forest_core.findings import Wording

SOURCES = {
    "blocks": "Blocks",
    "provenances": "Provenances",
    "families": "Families",
    "family_site": "Family × site",
    "among_plots": "Among plots",
    "within_plots": "Within plots",
}


@unique
class Text(Wording):
    clones = "The trial compares the clones of {clone}, as unrelated entries whose ramets share all their genes."
    clones_in_families = (
        "{clone} holds clones within families. Each clone is ranked on its own ramets, and their kinship is not used. "
        "To rank the families, do not use that column."
    )
    one_tree_per_clone = "Each label of {clone} has one tree, so the families of {family} are ranked."
    families_or_clones = "{family} may hold clones or families. What is the relationship between the trees of one?"
    no_such_control = "{family} has no “{name}”. Set `controls` to labels of that column, such as {examples}."
    controls_by_name = "Taken as a control, by its name: {names}. If it is one of the families, rename it."
    unknown_mother = "Family 0 is an unknown mother. If it is a real family, turn on `keep_family_zero`."
    known_father = (
        "{father} is known, so the tree is no half-sib. For a trial of crosses, give each cross a family label, do not "
        "use this column, and set `relationship` to 0.5."
    )
    blank_provenance = (
        "{provenance} is blank in {rows}. These trees take that of the rest of their family, or else form the "
        "provenance “{unknown}”."
    )
    families_restart = "{family} repeats its labels across provenances, so each family is named by both."
    mixed_provenances = (
        "{provenance} differs among the trees of family {names}. Each tree keeps its own. If these are different "
        "families, give them different labels."
    )
    one_family = (
        "{family} leaves only one family, “{name}”. Selection needs at least two families. Add the others, or choose "
        "another column for `family`."
    )
    one_block = (
        "{block} leaves only one block, “{name}”. Selection needs at least two blocks, or inheritance cannot be told "
        "from the ground that the trees stand on. Add the others, or choose another column for `block`."
    )
    too_many_blocks = (
        "The file has {effects:,} blocks and provenances, and the limit is {limit:,}. Check that {block} holds blocks "
        "and not plots, or analyse fewer sites at a time."
    )
    too_many_visits = (
        "{column} holds {visits:,} different measurements, and the limit is {limit}. Give each measurement one age or "
        "date, or do not use this column."
    )
    ages_differ = (
        "{age} runs from {young:g} to {old:g} months, but no block was measured twice, so all are analysed together. "
        "The block effects take up the differences in age."
    )
    zero_heights = "A height or volume is 0 beside a DBH ({rows}). Are those trees dead, or was it not measured?"
    zero_dbh = (
        "{dbh} is 0 beside a height, and is read as a dead tree ({rows}). If these trees are only too short to have a "
        "DBH, do not use that column, and select for height."
    )
    zero_traits = "The trait {headers} has zeros ({rows}). What does a 0 stand for?"
    odd_numbers = "In {headers}, the numbers {numbers} lie far from all others ({rows}). Do they stand for no value?"
    no_value = "A number in “{header}” stands for no value ({rows})."
    dead_tree = "It is a dead or missing tree."
    unmeasured_block = "Nothing was measured in its block."
    unmeasured_tree = "It lacks the measure that is analysed. Fill in its DBH or its trait."
    too_few_volumes = "At some measurement, too few trees have both DBH and height to give the others a volume."
