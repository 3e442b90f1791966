"""Logistic regression: its `loss`, minimised by `newton` for many small subsets, and by `large` for one model."""
