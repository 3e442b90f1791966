"""The Dataset, how any input becomes one, and the views that methods share."""
