"""From a sheet as it was laid out to the one long form that analyses read."""
