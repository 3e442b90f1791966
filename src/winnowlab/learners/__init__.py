"""Models that judge a set of columns."""
