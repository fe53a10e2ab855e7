"""Variance components, breeding values, and the selection that follows from them."""
