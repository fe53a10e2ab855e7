"""Site classes from self-organising maps."""
