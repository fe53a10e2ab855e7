"""What the five analyses have in common: settings in, a result out."""
