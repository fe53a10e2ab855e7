"""The two ways in which work can go wrong without being a bug."""


class InputError(ValueError):
    """The file, a column or a setting cannot be used. The message says what to do."""


class FitError(ValueError):
    """One model cannot be fitted to these rows. The comparison lists the reason and goes on."""
