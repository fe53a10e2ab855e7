"""What is said about formulas, tables of equations, and the trees that a model meets."""

from enum import unique

from forest_core.findings import Wording


@unique
class Text(Wording):
    # Formulas
    formula_too_long = "A formula can have at most {limit} characters."
    unreadable_formula = (
        "The formula “{formula}” cannot be read. Use numbers, D, H, + - * / ^, brackets, exp, ln, log10 and sqrt, and "
        "write every *, as in 0.00004*D^2*H."
    )
    ambiguous_logarithm = "In “{formula}”, log can mean two things. Write ln or log10."
    unknown_name = (
        "In “{formula}”, “{name}” is not known. Use D, H, Hd, rho, age_years or age_months, or in a table give its "
        "number in a column such as b0."
    )
    no_real_tree = (
        "For a tree of {dbh_cm:.3g} cm and {height_m:.3g} m the equation gives {value:.3g} {unit}, which no real tree "
        "has. Check its coefficients and its units."
    )
    open_at_the_tip = "A tree of {dbh_cm:.3g} cm is {tip_cm:.3g} cm thick at its tip, where the equation should close."
    # Tables of equations
    not_a_table_of_equations = (
        "This is neither a model.json nor a table of equations, which has a column “formula” or “form”."
    )
    too_many_equations = "A table can have at most {limit:,} equations."
    too_many_keys = "A table of equations can have at most {limit} columns of keys and remarks."
    two_columns_alike = "The columns “{one}” and “{other}” mean the same. Keep one, or rename the other."
    in_row_of_equations = "In {rows}: {problem}"
    unclear_ages = (
        "Column “{header}” must say which end and unit it holds, as “age from (years)” and “age to (years)” do."
    )
    unclear_decimal_mark = (
        "Column “{header}” does not show whether its mark is a decimal one. Add a digit, as in 1.0740."
    )
    cell_is_no_number = "Column “{header}” holds “{cell}”, which is no number."
    unit_needed = "Column “{header}” must give the unit, as one of {units}."
    response_needed = "Column “response” must say what the equation gives: volume, biomass, taper or height."
    unclear_bark = "The bark must be “over” or “under”, or blank if that is not known. It is “{cell}”."
    range_runs_backwards = "A range runs from {low:g} to {high:g}. Put the lower end first."
    unknown_form = "There is no formula, and the form “{form}” is not known. The forms for this response are {forms}."
    coefficients_needed = "{form} has the coefficients {parameters}. Give each in its own column, and no other."
    equations_tie = (
        "The equations “{one}” and “{other}” suit some trees equally. Give one of them a further key that the trees "
        "have, or remove it."
    )
    # A model and a file of trees
    strata_not_found = (
        "{model} knows {known}, and this file lacks such columns, so every tree counts as of an unseen stratum. "
        "Choose the same strata here if you have them."
    )
    keys_not_found = "{model} has equations by {headers}, which this file lacks. Only its other equations are used."
    remarks_of_a_table = "In {model}, these columns match nothing in this file and are not used as keys: {headers}."
    labels_with_no_key = "{model} has no equation of their own for these of “{header}”: {labels}."
    key_spelt_otherwise = (
        "For “{header}”, {model} has “{key}” and the trees have “{label}”. Spell them alike, or if they are not the "
        "same, give “{label}” an equation too."
    )
    no_tree_matches = (
        "No tree has the keys of an equation in {model}. It goes by {headers}, with labels such as {wanted}. Choose "
        "that column for `stratum` or `species`, and spell the labels alike."
    )
    felled_trees_unmatched = "{model} has no equation for {rows}. Add one for them, or leave those trees out."
    input_not_found = "{model} needs {name}, which was not found. Supply it, or use another model."
    input_missing = "{model} needs {name}, which is missing in {rows}. Supply it, or use another model."
    wrong_response = "{model} gives {predicts}, which cannot be set against this contest."
    which_bark = "{model} has equations over and under bark. Say with `volumes_are` which the felled trees have."
    other_bark = "{model} is {its_bark}, and these felled trees are {own_bark}, so the two cannot be compared."
