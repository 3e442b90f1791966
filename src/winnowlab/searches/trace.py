"""The log of evaluated subsets."""


class Trace:
    """Every subset that a search evaluated, with its score."""
