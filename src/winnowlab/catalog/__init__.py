"""From names and text to methods."""
