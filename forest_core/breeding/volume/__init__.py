"""Tree volume from DBH alone."""
