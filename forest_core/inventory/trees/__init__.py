"""From each standing tree to its height, volume and mass."""
