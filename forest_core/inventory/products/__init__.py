"""Stems cut into logs, and what those are worth."""
