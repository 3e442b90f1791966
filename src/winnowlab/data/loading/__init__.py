"""From any source to a Dataset: `load` guesses what each column is, and `like` reads as an earlier source was."""
