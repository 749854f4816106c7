"""What is known about the tables of vendors and public data sets, beyond what they state."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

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
    zone: str | None = None  # of times that carry none
    month_first: bool = False  # where both orders fit
    gaps: Gaps = Gaps.SAMPLED
    change_only: bool | None = None
    omits_zeros: bool = False  # a device that used nothing has no row
    may_meter_one_load: bool = False  # its phases are a house's, or else one appliance's
    path: str = ""  # a pattern that the file's path must hold as well
    utc_until: str | None = None  # the first day on which times are in `zone`, and not in UTC
    is_standard_time: bool = False  # its clock ignores daylight saving
    time_is_end: bool = False
    has_statistics: bool = False  # an hourly row of a counter holds the total of an hour later


# REFIT's cleaned files follow British Summer Time only from October 2014.
_REFIT = Vendor("REFIT", zone="Europe/London", change_only=False, utc_until="2014-10-01")
_SIMULATED = Vendor(change_only=False, is_standard_time=True, time_is_end=True, month_first=True)


VENDORS = (
    replace(_REFIT, signature=("time", "unix", "aggregate")),
    replace(_REFIT, signature=("time", "aggregate", "issues")),
    replace(_REFIT, signature=("time|unix", "aggregate"), path=r"(?i)(?<![a-z])refit|clean_house"),
    Vendor(
        "Home Assistant",
        ("entity id", "last (changed|updated)"),
        change_only=True,
        has_statistics=True,
    ),
    Vendor("Home Assistant", ("statistic id", "start( ts)?"), has_statistics=True),
    replace(  # The published profiles are in Eastern Standard Time, wherever the house is.
        _SIMULATED,
        name="ResStock",
        signature=("timestamp", "out electricity .* energy consumption( kwh)?"),
        unit="kWh",
        zone="America/New_York",
    ),
    replace(_SIMULATED, name="ResStock", signature=("time", "total site electricity kwh")),
    replace(
        _SIMULATED,
        name="EnergyPlus",
        signature=("date time", r".* (j|k?wh?) (hourly|time ?step|each call)"),
        # It gives flows of heat in joules and watts too.
        rewrites={
            r"((?:.*Electric.*|(?!.*\[[JW]\]).*)\]) ?\W(?i:hourly|timestep|each call)\W": r"\1"
        },
    ),
    Vendor("Pecan Street", ("dataid",), unit="kW", change_only=False),
    Vendor("Sense", ("device id", "avg wattage"), change_only=False, omits_zeros=True),
    Vendor("Emporia", ("time bucket.*",), month_first=True, gaps=Gaps.EXACT, change_only=False),
    Vendor("eGauge", ("date time", "us(ag)?e kwh?", "gen(eration)? kwh?"), month_first=True),
    Vendor(
        "E-REDES", ("data", "hora", "consumo registado.*"), zone="Europe/Lisbon", time_is_end=True
    ),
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
HOMEWIZARD = Vendor("HomeWizard", (), {"Import kWh": "Energy (kWh)"})


def vendor_of(header: Sequence[str], path: PurePosixPath) -> Vendor:
    """Return the vendor whose headings these are, or else a Vendor without a name."""
    if re.fullmatch(r"time,Import kWh,Export kWh(,L\d max W)*", ",".join(header)):
        return HOMEWIZARD  # With any other heading, import and export are a whole house's.
    words = "\n".join(" ".join(names.words(each)) for each in header)
    for vendor in VENDORS:
        fits = all(re.search(f"(?m)^(?:{pattern})$", words) for pattern in vendor.signature)
        if fits and re.search(vendor.path, str(path)):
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
