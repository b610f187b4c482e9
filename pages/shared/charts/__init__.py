"""Plotly figures. Long series are thinned, and users' text is escaped."""
