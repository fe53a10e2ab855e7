"""Stems and plots: from sections to volumes, and from tree lists to totals and logs."""
