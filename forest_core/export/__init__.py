"""A result as files: CSVs, the recipe, a ZIP, a workbook and a report."""
