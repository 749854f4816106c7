"""A record's outages, in words."""

from components.base import words


def outage_text(outages: list[tuple[str, float]]) -> str:
    """Return a summary of outages, each given as its local start and its length in hours."""
    return (
        f"{words.counted(len(outages), 'outage')}, {sum(hours for _, hours in outages):,.0f} "
        "hours in all. The mains and every channel read 0 or stood frozen, so these minutes "
        "count as unknown, not as off."
    )
