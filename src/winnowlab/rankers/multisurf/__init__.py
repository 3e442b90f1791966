"""MultiSURF."""
