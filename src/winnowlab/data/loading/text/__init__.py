"""What cells that were written as text mean: numbers, dates, labels or free text."""
