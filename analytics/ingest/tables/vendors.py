"""What is known about the tables of vendors and public data sets, beyond what they state."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ...model.channels import Gaps
from ..base import names
from ..base.api import Unit


@dataclass(frozen=True)
class Vendor:
    """How to recognise one vendor's table by its headings, and how to read it."""

    name: str = ""
    signature: tuple[str, ...] = ()  # patterns, each of which some heading's words must fit
    rewrites: Mapping[str, str] | None = None  # the only headings to read, and what each means
    unit: Unit | None = None
    zone: str | None = None  # every time is on this zone's wall clock, even one that counts seconds
    month_first: bool = False  # where both orders fit
    gaps: Gaps = Gaps.SAMPLED
    change_only: bool | None = None
    omits_zeros: bool = False  # a device that used nothing has no row
    may_meter_one_load: bool = False  # its phases are a house's, or else one appliance's


VENDORS = (
    Vendor("REFIT", ("time", "unix", "aggregate"), zone="Europe/London", change_only=False),
    Vendor("Home Assistant", ("entity id", "last (changed|updated)"), change_only=True),
    Vendor("Pecan Street", ("dataid",), unit="kW", change_only=False),
    Vendor("Sense", ("device id", "avg wattage"), change_only=False, omits_zeros=True),
    Vendor("Emporia", ("time bucket.*",), month_first=True, gaps=Gaps.EXACT, change_only=False),
    Vendor("eGauge", ("date time", "us(ag)?e kwh?", "gen(eration)? kwh?"), month_first=True),
    Vendor("AMPds", ("dpf", "p"), {"P": "Power (W)"}),
    Vendor(
        "Shelly",
        ("[abc] total act energy",),
        {"([abc])_total_act_energy": r"Mains \1 (Wh)"},
        may_meter_one_load=True,
    ),
    Vendor("Shelly", ("total act energy",), {"total_act_energy": "Energy (Wh)"}),
    Vendor(
        "Tasmota",
        ("(energy )?power", "(energy )?today", "(energy )?yesterday"),
        {r"(?i)(energy\W?_?)?power": "Power (W)"},
    ),
    Vendor(
        "UCI household",
        ("global active power",),
        {"Global_active_power": r"\g<0> (kW)", r"Sub_metering_\d": r"\g<0> (Wh)"},
    ),
)
_HOMEWIZARD = Vendor("HomeWizard", (), {"Import kWh": "Energy (kWh)"})


def vendor_of(header: Sequence[str]) -> Vendor:
    """Return the vendor whose headings these are, or else a Vendor without a name."""
    if re.fullmatch(r"time,Import kWh,Export kWh(,L\d max W)*", ",".join(header)):
        return _HOMEWIZARD  # With any other heading, import and export are a whole house's.
    words = "\n".join(" ".join(names.words(each)) for each in header)
    for vendor in VENDORS:
        if all(re.search(f"(?m)^{pattern}$", words) for pattern in vendor.signature):
            return vendor
    return Vendor()


def value_headings(header: Sequence[str], vendor: Vendor) -> dict[int, str]:
    """Return the headings that may be of readings, by position, rewritten for this vendor."""
    if not vendor.rewrites:
        return dict(enumerate(header))
    return {
        col: match.expand(rewrite)
        for col, heading in enumerate(header)
        for pattern, rewrite in vendor.rewrites.items()
        if (match := re.fullmatch(pattern, heading))
    }


def columns_to_keep(header: Sequence[str]) -> int | None:
    """Return how many leading columns to read, or None for all of them.

    Home Assistant adds columns for thermostats, and gives other rows no cells for them.
    """
    has_more = {"current_temperature", "current_humidity"} & set(header[3:])
    return 3 if has_more and list(header[:3]) == ["entity_id", "state", "last_changed"] else None
