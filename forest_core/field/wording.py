"""What is said about the meaning of a field sheet, whichever analysis reads it."""

from enum import unique

from forest_core.findings import Wording


@unique
class Text(Wording):
    # Columns and layouts
    unused_column = "Column “{header}” holds {examples}, and is not used. It could change the result. Is it “{role}”?"
    unused_as_in_recipe = "Column “{header}” is left unused, as in the recipe. If it is “{role}”, the result is wrong."
    plot_or_stand_area = "Nothing else gives the size of the plots. Is “{header}” the plot's area, or the stand's?"
    ditto_marks = "A ditto mark in “{header}” repeats the cell above it ({rows})."
    blank_labels = "The label {headers} is blank in most rows ({rows}). Does a blank repeat the label above it?"
    filled_down = "A blank in “{header}” repeats the cell above it ({rows})."
    several_dbhs = "Each row has several DBHs: {headers}. What are they?"
    several_dbhs_in_a_cell = "{dbh} has several numbers in one cell, such as “{cell}” ({rows}). What are they?"
    uneven_sets = (
        "The columns of {column} do not match those of {leader}. Give both the same number, in the same order."
    )
    stems_split = "Each further stem of a forked tree is read as a stem of its own ({rows})."
    readings_averaged = "The readings of {dbh} were averaged."
    no_height_in_header = "With several columns of diameters, each header must give its height, and {headers} do not."
    heights_from_headers = "The height of each section was read from its header."
    ages_in_headers = "The numbers in {headers} look like ages. Are they months or years?"

    # A list of plots or stands
    list_joined = "The columns of the list of plots or stands were joined to the trees by {headers}."
    only_in_the_list = "Only in that list, with no tree: {count:,}. They are numbered here as rows from {first} on."
    no_shared_labels = (
        "The list of plots or stands shares no column of plots, stands or strata with the trees. Head it alike in "
        "both files, such as “plot”."
    )
    listed_twice = "The list of plots or stands has the same {headers} more than once (its {rows}). Give each one row."
    not_listed = (
        "The list of plots or stands lacks the {headers} of the trees in {rows}, such as “{first}”. Add it, or "
        "correct it."
    )
    unclear_number_in_list = (
        "In the list of plots or stands, column “{header}” does not show whether its mark is a decimal one. Write its "
        "numbers with no mark between thousands, and with other than three decimals."
    )
    # Standards
    standard_table = "This is a table of {standard}, and is read as their documentation describes it."
    fia_harvests = "Trees that died by cutting (AGENTCD 80) count as harvested, and not as deaths ({rows})."
    fia_not_sampled = "Every tree of its plot was out of the sample at that visit (STATUSCD 0), so it was not measured."
    fia_whole_plots = "Figures are per hectare of the whole plots, whatever share of each is forest."
    fia_forest_share = "Partly forested plots are scaled to their forest by CONDPROP_UNADJ ({rows})."
    fia_subplot_share = (
        "Some plots have trees on only part of their four subplots, so they count as partly forested and are scaled "
        "to those subplots ({rows}). For the exact share, join CONDPROP_UNADJ from the COND table."
    )

    # Keys and repeats
    strata_filled = "Blank strata were taken from their plots ({rows})."
    stratum_needed = "{stratum} is missing in {rows}, so their plot is unknown. Fill it in."
    plots_restart = "Plot numbers restart in each stratum, so stratum and number together name a plot."
    plot_in_two_strata = (
        "Some plot numbers occur with more than one “{header}” ({rows}). If a cell is mistyped, correct it. If not, "
        "are those two plots, or one?"
    )
    rows_twice = "Nearly every row has a twin with the same measurements ({rows}). Are those copies?"
    copied_row = "It is a copy of an earlier row."
    some_copies = (
        "The measurements in {rows} repeat those under another label. They are kept. Check that they are real."
    )
    repeated_tree = (
        "{tree} repeats a label in {rows}. These rows are kept as separate stems. If a tree was entered twice, delete "
        "one row; if numbers restart, choose the column that tells them apart."
    )
    identical_repeat = "It is an identical repeat of a measurement."
    conflicting_repeat = "There are conflicting values for one measurement. Keep the right row of each."
    stems_added_up = "The stems of a forked tree were added up to one tree ({rows})."
    slip = "{column} is far from what the rest of the file gives for it. Look for a slipped digit or decimal mark."

    # Status
    which_codes = "{status} has the codes {codes}. Which of them mark dead or missing trees?"
    new_codes = "{status} has codes that were not there before: {codes} ({rows}). Are those trees dead, or sound?"
    short_trees = "Trees with {codes} in {status} are far shorter than others of their DBH ({rows}). Are they broken?"
    thinner_trees = "Trees with {codes} in {status} are far thinner than before ({rows}). Are they resprouts?"
    vanished_trees = "Trees with {codes} in {status} are never measured again ({rows}). Are they dead?"
    code_with_two_meanings = "The status codes {codes} were given two meanings. Give each only one."
    absent_codes = "No row has the status code {codes}."
    codes_without_a_column = "The status codes {codes} were not used, because no column is `status`."

    # Ages and visits
    ages_computed = "Blank ages were computed from the dates ({rows})."
    age_under_a_month = "The age from {planting_date} and {date} is under one month. Check which date is which."
    dates_from_plot = "Blank dates and intervals were taken from the rest of their plot ({rows})."
    no_interval = "Growth is counted per year, and no column gives the dates. How many years lie between measurements?"
    earlier_visit = "Its plot has a later measurement."
    no_remeasurement = "No plot was measured twice. If each row holds two diameters, choose a column for `dbh_end`."
    measured_once = "Its plot has only one full measurement."
    not_visited = "No tree of its plot was measured at that date."
    partial_census = "It is from a partial census, which misses many trees that were alive. Growth is taken across it."
    few_trees_at_a_visit = (
        "An early or a last visit has under half as many trees as its plot had at others ({rows}). "
        "Were all trees measured?"
    )
    small_visit = (
        "A visit has under half as many rows as its plot had at another ({rows}). If a date is mistyped, correct it. "
        "If not, were all trees measured?"
    )
    partial_visit = "It is from a visit at which only some trees of its plot were measured."
    ages_in_one_plot = (
        "{age} differs within some plots ({rows}). Were they measured again, or do their trees differ in age?"
    )
    dead_at_start = "The tree was dead or gone at the start."
    found_alive_later = "The tree is coded as dead or gone, but was found alive later."
    resprouts = "A resprout counts as the death of the old stem, and as a recruit ({rows})."
    missing_trees = (
        "Of the trees, {share_percent:.2g}% were not found again and have no status code ({rows}). Did they die, or "
        "were they felled?"
    )
    missing_as_dead = "Trees that were not found again, and have no status code, count as dead ({rows})."
    missing_as_removed = "Trees that were not found again, and have no status code, count as felled ({rows})."

    # Trees per hectare
    no_plot_area = "No column gives a plot area, an expansion factor or a prism factor for {rows}. How large is a plot?"
    prism_factor_given = "The basal area factor that you gave was used for {rows}."
    two_prism_factors = "Give only one of `baf_m2_ha` and `baf_ft2_acre`."
    plot_area_given = "The plot area of {area_m2:g} m² was used for {rows}."
    plot_area_differs = (
        "{plot_area} differs within one plot ({rows}). Correct it. If plot numbers restart, choose the stand or "
        "stratum column too."
    )
    nested_plots = "{plot_area} is smaller for the thinner trees of a plot, so the plots are read as nested."
    expansion_borrowed = (
        "The trees per hectare are blank in {rows}, and were taken from the plot's tree nearest in size."
    )
    blank_counts = "{count} is blank in {rows}, each of which counts as one tree."
    expansion_and_count = "The file has both {count} and {expansion} ({rows}). Is that factor for one tree, or the row?"
    odd_basal_area = (
        "The typical plot has a basal area of {typical:,.1f} m²/ha, where closed forests have 10 to 80. Check the plot "
        "labels, the plot area, and whether {dbh} is in mm or is a girth."
    )
    crowded_without_plots = (
        "No column is chosen for `plot`, so many rows count as one plot, with {typical:,.0f} m²/ha of basal area. "
        "Choose the column of the plots."
    )

    # Tree lists
    dead_trees = "Dead, missing and removed trees count as no volume: {trees:,}."
    gaps = "{dbh} is blank or zero in {rows}. These are gaps, with no volume. If a live tree stands there, fill it in."
    empty_plots = "A plot with no tree counts as one with none ({rows})."
    no_plots = "No column is chosen for `plot`, so each stand, or else the whole file, counts as one plot."
    labels_repeat = (
        "Nearly every label of {tree} occurs twice or more in its plot. Keep one measurement of each plot, and check "
        "the `plot` column. If trees are numbered within subplots or rows, choose that column for `tree` too; if "
        "these are the stems of a coppice, choose `stem`, or do not use the tree column."
    )
    small_plots = "Some plots have far fewer rows than the rest ({rows}). Look for a mistyped plot or stratum."
    too_many_lost = (
        "Totals would be wrong without the rows that cannot be used. Every row needs its own labels, and a gap has a "
        "blank DBH."
    )
    some_lost = "Trees that were left out are missing from their plots, so the totals are too low by them."

    # A second file
    other_inputs = "The model was fitted with {headers}. Choose the same for `input` in this file, in the same order."
    no_inputs = "The model has no other inputs. Choose none for `input` in this file."

    # Areas
    no_areas = "{area} holds no area. Choose another column for `area`, or none."
    whose_area = "{area} can be read in several ways, which give in all {totals}. Whose area is it?"
    area_needs_stands = "An area of each stand needs a column for `stand`. Choose one, or change `area_of`."
    area_differs = (
        "{area} differs within one stratum or stand ({rows}). Correct it, or choose the `stratum` or `stand` column "
        "that it belongs to. If it is the plot's own size, choose it as `plot_area`."
    )
    area_of_plots = "{area} is read as the area that each plot stands for: {total_ha:,.6g} ha in all."
    area_of_stands = "{area} is read as the area of each stand: {total_ha:,.6g} ha in all."
    area_of_strata = "{area} is read as the area of each stratum: {total_ha:,.6g} ha in all."
    area_of_the_file = "{area} is read as the area of the whole forest: {total_ha:,.6g} ha."
    several_areas = "One stand or stratum has several areas in {rows}. Their median is used."
    unknown_area = "No area is known for {rows}, so the hectares leave them out."

    # Sections
    sections_under_bark = "{section_diameter} is under bark by its name, so profiles and volumes are under bark too."
    taken_from_the_tree = "{column} is blank in {rows}, so it was taken from the same tree's other rows."
    two_values_of_a_tree = (
        "One tree has two values of {column}. Correct the odd one. If tree numbers restart, choose the plot or stand "
        "column too."
    )
    other_breast_height = (
        "Most trees have their breast-height section at {usual_m:g} m, but breast height is set to {set_m:g} m. If "
        "your crews take DBH at {usual_m:g} m, change `breast_height_m`."
    )
    many_above_the_tip = "{section_height} is above {height} in {share:.0%} of the rows. Check both, and their units."
    above_the_tip = "{section_height} is above {height}. Correct one of the two."
    thick_at_the_tip = "Its tree is still thick at {height}. Give the height to the tip."
    sections_and_dbh_disagree = (
        "At breast height {section_diameter} is typically {ratio:.2g} times {dbh}, where the two should agree. Check "
        "for girth given as diameter, mm given as cm, or two columns swapped."
    )
    dbh_interpolated = "There is no DBH in {rows}, so it was interpolated from each profile at {breast_height_m:g} m."
    no_dbh_to_interpolate = "Its tree has no sections on both sides of breast height. Add its DBH."
    jumps_upward = "{section_diameter} jumps upward in {rows}. Knots and forks do that, so they are kept; check them."
    too_few_sections = "Its tree has fewer than {needed} usable sections. Check {tree}, or add sections."
