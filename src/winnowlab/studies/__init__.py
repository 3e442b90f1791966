"""Plan, run, store and summarise a comparison of methods."""
