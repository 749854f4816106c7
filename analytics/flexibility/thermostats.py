"""Which loads follow a thermostat, and which of those heat or cool the house."""

from ..model.end_uses import FIXED, LoadClass
from ..model.house import Appliance

HEATING_AND_COOLING = "air_conditioner", "heating_or_cooling"  # end uses
AIR_HANDLER = "air_handler"


def heats_or_cools(load: Appliance) -> bool:
    """Return whether a load is heating or cooling, or its air handler."""
    return bool(load.end_use and load.end_use.name in (*HEATING_AND_COOLING, AIR_HANDLER))


def has_thermostat(load: Appliance) -> bool:
    """Return whether it is that, or an end use that may pause by default, as a water heater may."""
    usual = load.end_use.flexibility if load.end_use else FIXED
    return usual.load_class is LoadClass.INTERRUPTIBLE or heats_or_cools(load)
