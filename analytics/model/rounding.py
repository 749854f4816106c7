"""Limits that a figure passes if it does as it is shown, rounded."""


def slack(limit: float, digits: int) -> float:
    """Return how far a figure may miss a limit, and still be shown as it with `digits` decimals.

    A limit with more decimals than are shown was not read off the screen, and has none.
    """
    return 0.5 * 10**-digits if limit and round(limit, digits) == limit else 0
