"""One module for each format that can be read, and what several of them share. `files.read` picks among them."""
