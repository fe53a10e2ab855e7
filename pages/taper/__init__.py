"""The parts of the taper page that no other page has."""
