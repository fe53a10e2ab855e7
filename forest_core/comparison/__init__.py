"""Fair contests between models: the same held-out rows for all, and an honest verdict."""
