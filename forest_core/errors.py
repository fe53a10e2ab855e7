"""The two ways in which work can go wrong without being a bug, and what is said and logged of a bug."""

import logging
import traceback
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from forest_core.findings import Question

OUR_FAULT = "This is a fault in Forest Workbench, not in your file or your settings. Please report it."


class InputError(ValueError):
    """The file, a column or a setting cannot be used. The message says what to do."""

    code = ""  # of the finding behind it, where a file is refused
    questions: "tuple[Question, ...]" = ()  # where the file has several readings


class FitError(ValueError):
    """One model cannot be fitted to these rows. The comparison lists the reason and goes on."""


def log_fault(error: BaseException) -> None:
    """Logs where it happened and its kind. Its message is left out, because that may quote the user's data."""
    stack = "".join(traceback.format_tb(error.__traceback__))
    logging.getLogger("forest_core").error("A fault in Forest Workbench:\n%s%s", stack, type(error).__name__)
