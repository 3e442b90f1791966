"""A score for each column."""
