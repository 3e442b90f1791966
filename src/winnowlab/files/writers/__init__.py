"""One module for each format that can be written. They import Polars, so import them late."""
