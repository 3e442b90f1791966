"""Ways through subsets. They see an objective and a trace, never data."""
