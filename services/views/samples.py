"""The simulated houses that the pages offer to add."""

from collections.abc import Iterable

from analytics.simulation import SAMPLE_NAME, STREET
from services.intake import samples

_STREET_NAMES = [name for name, _ in STREET]


def request_sample_house() -> None:
    """Queue the import of the sample house, unless it is there or on its way."""
    samples.request([SAMPLE_NAME])


def request_street() -> None:
    """Queue the import of each house of the simulated street that is not there yet."""
    samples.request(_STREET_NAMES)


def has_street(house_names: Iterable[str]) -> bool:
    """Return whether these names include the whole simulated street."""
    return set(_STREET_NAMES).issubset(house_names)
