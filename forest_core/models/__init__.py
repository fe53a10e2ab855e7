"""Everything that is fitted: equations, learners, the self-organising map and REML."""
