"""Steps that change a table before selection."""
