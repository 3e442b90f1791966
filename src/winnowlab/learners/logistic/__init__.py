"""Logistic regression: its `loss`, minimised by `newton` on few columns and by `wide` on many."""
