"""An adaptive neuro-fuzzy inference system."""
