"""The two ways in which work can go wrong without being a bug."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from forest_core.findings import Question


class InputError(ValueError):
    """The file, a column or a setting cannot be used. The message says what to do."""

    code = ""  # of the finding behind it, where a file is refused
    questions: "tuple[Question, ...]" = ()  # where the file has several readings


class FitError(ValueError):
    """One model cannot be fitted to these rows. The comparison lists the reason and goes on."""
