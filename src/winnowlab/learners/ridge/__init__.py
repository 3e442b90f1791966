"""Ridge regression: its `problem`, solved for many small `subsets` or for one `large` model."""
