"""Tests of the hypothesis that a column has nothing to do with the target."""
