"""What the analyses have in common: settings in, a result out."""
