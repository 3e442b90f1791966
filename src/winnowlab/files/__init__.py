"""Tables in files and in memory. `read` and `write` are the ways in and out."""
