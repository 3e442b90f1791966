"""A score for each subset of columns."""
