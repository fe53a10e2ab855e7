"""The models of growth and survival."""
