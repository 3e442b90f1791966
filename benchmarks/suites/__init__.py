"""One module for each suite, holding `run()`, which yields its results."""
