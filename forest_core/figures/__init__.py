"""Results in, charts out. The only place that imports Plotly."""
