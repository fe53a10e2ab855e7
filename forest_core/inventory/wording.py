"""What is said about a tree list that is turned into volumes."""

from enum import unique

from forest_core.findings import Wording


@unique
class Text(Wording):
    unlike_the_felled_trees = (
        "The typical height in m per cm of DBH is {here:.2f} here and {there:.2f} in the felled trees. Check {dbh} and "
        "{height} for feet or dm given as m, girth given as diameter, mm given as cm, or two columns swapped. If they "
        "are right, this forest needs felled trees of its own."
    )
    area_missing = "{area} is missing for {rows}. Fill it in."
    strata_not_found = (
        "The model knows {known}, and this file lacks such columns, so every tree counts as of an unseen stratum. "
        "Choose the same strata here if you have them."
    )
    input_not_found = "{model} needs {name}, which was not found. Supply it, or set `model` to an equation."
    input_missing = "{model} needs {name}, which is missing in {rows}. Supply it, or set `model` to an equation."
    no_positive_volume = "{model} gives no positive volume for {rows}, so they are in no total. Choose another model."
    too_few_heights = (
        "Of the trees, {missing:,} have no height, and only {measured} have one. A height curve needs {needed}. "
        "Measure more heights, or use a model that needs none."
    )
    plots_exceed_the_area = "The plots of stratum “{name}” cover more than its area. Check both areas' units."
