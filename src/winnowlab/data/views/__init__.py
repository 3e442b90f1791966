"""What methods work out from a set of rows and share: bins and their tables, moments, and standardised columns."""
