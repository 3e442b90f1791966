"""Nearest rows, for every method that needs them: float32 estimates shortlist, and float64 settles close calls."""
