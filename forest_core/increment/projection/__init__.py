"""Grows stands forward with the fitted models."""
