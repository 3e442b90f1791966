"""A score as text. An error is in the target's units, so it may be of any size."""


def score_text(value: float, like: float | None = None, sign: str = "") -> str:
    """Three decimals, or else four digits. A difference or a spread takes the form of the score that it is `like`."""
    size = abs(value if like is None else like)
    if size == 0 or 0.01 <= size < 10:
        return f"{value:{sign}.3f}"
    return f"{value:{sign},.0f}" if 1e3 <= abs(value) < 1e9 else f"{value:{sign}#.4g}"
