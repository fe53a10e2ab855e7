"""The steps that pages share. They take schemas and results, and never ask which analysis they serve."""
