"""Linear mixed models, fitted by REML."""
