"""Folds, measures and cross-validation."""
