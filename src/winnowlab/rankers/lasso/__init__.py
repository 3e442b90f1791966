"""The lasso's path."""
