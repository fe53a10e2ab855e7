"""Forest Workbench's analyses, without the browser."""

from forest_core.errors import InputError

__all__ = ["InputError"]
__version__ = "0.1.0"
