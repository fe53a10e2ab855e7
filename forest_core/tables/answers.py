"""What the user says about one file: how to read its cells, and what they mean. Unset, each is asked if it matters."""

from functools import partial

from forest_core import forms
from forest_core.forms import Form, Names

AUTOMATIC = "automatic"
NO_CODES = "none"

setting = partial(forms.setting, unset="As the file shows, or ask")


class FileOptions(Form):
    """These belong to the way a file was saved, so a second file never takes those of the first."""

    sheet: str | None = setting(None, "Sheet", "Needed when several sheets could hold the data.")
    encoding: str | None = setting(
        None, "Text encoding", "Such as cp949 or cp1256. UTF-8, UTF-16 and cp1252 need no entry."
    )
    decimal: str | None = setting(
        None,
        "Decimal mark",
        "Needed when the file does not show what 1.234 means.",
        choices={"point": "Point: 1.5", "comma": "Comma: 1,5"},
    )
    date_order: str | None = setting(
        None,
        "Date order",
        "Needed when the file does not show what 01/02/2024 means.",
        choices={"day_first": "Day first", "month_first": "Month first"},
    )
    fill_down: bool | None = setting(
        None, "A blank label repeats the one above", "For sheets that name a plot or tree on its first row only."
    )


class Answers(FileOptions):
    ignore: Names = setting((), "Columns that do not matter", "They are left unused without a question.", unset="None")
    repeated_rows: str | None = setting(
        None,
        "Rows that stand twice",
        "For a sheet in which nearly every row has an identical twin.",
        choices={"once": "They are copies: count them once", "keep": "They are different trees: keep them all"},
    )
    dbh_columns: str | None = setting(
        None,
        "Several DBHs in one row are",
        "For several DBH columns, or several numbers in one cell.",
        choices={
            "stems": "The stems of a forked tree",
            "readings": "Readings of one stem, to average",
            "dates": "Measurements at different dates",
        },
    )
    header_ages: str | None = setting(
        None,
        "Ages in the headers are in",
        "For headers such as H24 and H36.",
        choices={"months": "Months", "years": "Years"},
    )
    plot_numbers: str | None = setting(
        None,
        "A plot number in two strata is",
        "Plot numbers can restart, and a plot can hold several clones.",
        choices={"restart_in_each_stratum": "Two different plots", "run_through": "One mixed plot"},
    )
    plot_area_m2: float | None = setting(
        None, "Plot area (m²)", "For plots whose area is not in the file.", "main", ge=1, le=1e6
    )
    baf_m2_ha: float | None = setting(
        None, "Prism factor (m²/ha)", "For prism points whose factor is not in the file.", "main", ge=0.1, le=100
    )
    baf_ft2_acre: float | None = setting(
        None, "Prism factor (ft²/acre)", "The same, for a factor such as 10 or 20.", "main", ge=0.5, le=400
    )
    expansion_of: str | None = setting(
        None,
        "The expansion factor is that of",
        "For a file that has counts too.",
        choices={"tree": "One tree: multiply it by the count", "row": "The whole row: the count is in it"},
    )
    area_of: str | None = setting(
        None,
        "The area is that of",
        "An area is counted once, however many rows repeat it.",
        choices={
            AUTOMATIC: "As the file shows, or ask",
            "plot": "Each plot",
            "stand": "Each stand",
            "stratum": "Each stratum",
            "file": "The whole file",
        },
    )
    measurements: str | None = setting(
        None,
        "Plots are totalled together",
        "For a file with several dates or ages.",
        choices={
            "by_time": "Where they have the same date or age",
            "by_order": "By each plot's first, second, … measurement",
            "one": "All at once: the file is one measurement",
        },
    )
    interval_years: float | None = setting(
        None, "Interval (years)", "For a file with no dates or intervals.", "main", ge=0.05, le=100
    )

    dead_codes: Names | None = setting(None, "Dead or missing", "Status codes of trees that are dead or not there.")
    removed_codes: Names | None = setting(None, "Harvested or out of the sample", "They are gone, but did not die.")
    broken_codes: Names | None = setting(None, "Broken top", "Their heights stay out of the height curves.")
    dominant_codes: Names | None = setting(None, "Dominant", "Without them, the 100 thickest trees per hectare count.")
    resprout_codes: Names | None = setting(None, "Resprout", "The old stem died, and a new one was measured.")
    sound_codes: Names | None = setting(None, "Sound", "Once these are named, any further code is asked about.")

    missing_trees: str = setting(
        AUTOMATIC,
        "Trees that were not found again",
        "For those with no status code.",
        choices={AUTOMATIC: "Ask", "dead": "They died", "removed": "They were felled"},
    )
    partial_censuses: str | None = setting(
        None,
        "An early or last visit with few trees",
        "For a visit with under half as many trees as its plot had at others.",
        choices={"skip": "Only some trees were measured: skip it", "keep": "It is complete: keep it"},
    )

    trait_zeros: str = setting(
        AUTOMATIC,
        "A 0 in a trait is",
        "Sheets write 0 for a dead tree, for a true zero, and for no value.",
        choices={AUTOMATIC: "Ask", "dead": "A dead tree", "measured": "A true zero", "unmeasured": "Not measured"},
    )
    true_zeros: Names = setting(
        (), "Traits with true zeros", "Scores and counts, beside traits whose 0 means other.", unset="None"
    )
    height_zeros: str = setting(
        AUTOMATIC,
        "A height or volume of 0 beside a DBH is",
        "Crews that measure a sample of heights may write 0 for the rest.",
        choices={AUTOMATIC: "Ask", "dead": "A dead tree", "unmeasured": "Not measured"},
    )
    missing_values: Names | None = setting(None, "Numbers that stand for no value", "In traits, such as 99 or -9.")

    @property
    def file_options(self) -> FileOptions:
        return FileOptions(**{name: getattr(self, name) for name in FileOptions.model_fields})


CODE_SETTINGS = tuple(name for name in Answers.model_fields if name.endswith("_codes"))
