"""What is said about a file's bytes, cells and columns."""

from enum import unique

from forest_core.findings import Wording


@unique
class Text(Wording):
    # The file
    unreadable_file = "Cannot read {path}: {cause}. Check the name and the folder."
    file_too_large = "The file is larger than {limit_mb} MB. Split it, or delete unused columns."
    not_a_table = "This file cannot be read as a table. Save it as CSV, TSV, xlsx, xls or ods."
    wrong_encoding = "The text of this file is not in “{encoding}”. Which encoding is it in?"
    stray_quote = 'This file cannot be read as a table. Look for a quotation mark (") that is never closed.'
    quote_swallows_rows = (
        'A quotation mark (") in {rows} swallows the rows below it. If it is a ditto mark, write the value out, or '
        "save the sheet as xlsx."
    )
    too_many_columns = "The file has more than {limit} columns. Delete those that the analysis does not use."
    too_many_cells = (
        "The file has {count:,} rows of {columns} columns; the limit is {row_limit:,} rows and {cell_limit:,} cells. "
        "Split it, or delete unused columns."
    )
    too_many_rows = (
        "The file has {count:,} rows, and the limit for this step is {limit:,}. Split it, or use a sample of its plots."
    )
    no_data = "The file has no data. It needs a row of headers, and a row for each measurement below it."
    no_headers = "No row of headers was found. Add a first row that names each column, such as DBH or Height."
    overlong_rows = (
        "There are more cells than headers in {rows}, so the columns cannot be trusted. Look for a missing header, "
        "or for a decimal comma or a separator inside a cell that is not in quotes."
    )
    text_above_headers = "The headers are in {rows}; the text above them was not read."
    units_row = "The units of the columns were read from {rows}."
    repeated_headers = "The headers are repeated here."
    summary_row = "This is a row of totals or means."

    # Workbooks
    broken_workbook = (
        "This workbook cannot be opened: it is damaged, has a password, or is not a spreadsheet. "
        "Save it again as xlsx or CSV."
    )
    workbook_too_large = (
        "This workbook unpacks to {size_mb:,.0f} MB; the limit is {limit_mb} MB. Save the data sheet as CSV."
    )
    workbook_too_wide = (
        "This workbook spans more than {limit:,} cells (a sheet reaches row {row:,} and column {column:,}). "
        "Delete stray cells, or save the data sheet as CSV."
    )
    which_sheet = "Which sheet holds the data?"
    no_such_sheet = "There is no sheet “{sheet}”. Which sheet holds the data?"
    sheet_read = "The data was read from sheet “{sheet}”."
    hidden_sheets = "Hidden sheets were not read: {sheets}."

    # Columns
    unknown_role = "Unknown role “{name}”. This file's roles are: {known}."
    one_column_only = "`{name}` takes one column, but was given {number}."
    no_such_column = "The file has no column “{header}” for `{name}`. Its columns are {headers}."
    no_such_unit = "“{unit}” is not a unit of `{name}`. Its units are {units}."
    twin_headers = "Two different columns are both called “{header}”. Rename or delete one of them."
    one_column_two_roles = "Column “{header}” is chosen for two roles. Choose another column for one of them."
    empty_column = "Column “{header}” is empty, so it cannot give {role}. Fill it in, or choose another column."
    which_column = "No column was found for {role} (`{role_name}`). Is this the right file, and which column holds it?"
    which_form = "No column was found for {role} (`{role_name}`). Which is it? The file could give {others} instead."
    which_unit = "{column} has a typical value of {typical:.4g}, and its header gives no unit. Which unit is it in?"
    foreign_unit = "{column} is marked as {unit}, which is not a unit of this role. Which unit is it in?"

    # Cells
    which_decimal_mark = "In column “{header}”, {rows}, is the mark in “{cell}” a decimal mark or a thousands mark?"
    which_date_order = "In column “{header}”, {rows}, does “{cell}” have the day or the month first?"
    text_for_numbers = (
        "{column} holds text such as “{cell}” where a number is expected ({rows}). Choose another column, or correct "
        "the cells."
    )
    text_for_dates = (
        "{column} holds text such as “{cell}” where a date is expected ({rows}). Write dates as 2024-03-15, or choose "
        "another column."
    )
    not_a_number = "{column} is not a number. Correct cells such as “{cell}”, or leave them blank."
    not_a_date = "{column} is not a date. Correct cells such as “{cell}”, or leave them blank."
    implausible = (
        "{column} is outside {low:g} to {high:,.0f} {unit}. Look for a slip in cells such as “{cell}”, and check the "
        "unit."
    )
    missing_value = "{column} is missing. Fill it in."
    labels_merged = "Labels in “{header}” that differ only in case or spacing were read as one: {variants} as {usual}."
    leading_zeros = "“{header}” has “{label}” with and without zeros in front: these are different labels."
    too_few = "This needs at least {needed} {things}, and the file has {found} usable."

    # Proportions
    form_factor = (
        "The typical form factor, volume / (basal area × height), is {median:.3g}, where real trees have {low:g} to "
        "{high:g}. The file was read with {read_as}. Check for dm³ or ft³ given as m³, girth given as diameter, mm "
        "given as cm, or two columns swapped."
    )
    form_height = (
        "The typical volume per m² of basal area is {median:.3g} m³, where real trees have {low:g} to {high:g}. The "
        "file was read with {read_as}. Check for dm³ or ft³ given as m³, girth given as diameter, mm given as cm, or "
        "two columns swapped."
    )
    slenderness = (
        "The typical height in m per cm of DBH is {median:.3g}, where real trees have {low:g} to {high:g}. The file "
        "was read with {read_as}. Check for feet or dm given as m, girth given as diameter, mm given as cm, or two "
        "columns swapped."
    )
    bark_share = (
        "The typical share of bark in the diameter is {median:.3g}, where real trees have {low:g} to {high:g}. The "
        "file was read with {read_as}. Check for bark in mm given as cm, or the reverse."
    )
