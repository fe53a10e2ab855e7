"""Site index from height-age curves."""
