"""What part each channel plays, read from the usage matrix so an append needs no old minutes."""

from ..model.grid import Channel
from ..model.house import Role
from ..model.usage import Usage


def detect_role(channel: Channel, usage: Usage, row: int) -> Role:
    if channel.is_mains:
        return Role.MAINS
    known, on, idle = (
        int(table[row].sum())
        for table in (usage.known_minutes, usage.on_minutes, usage.idle_minutes)
    )
    days_observed, days_on = usage.observed[row].sum(axis=0), usage.on[row].sum(axis=0)
    round_the_clock = days_observed.all() and (2 * days_on >= days_observed).all()
    # Under 5 W for at most a twentieth of the time is a 5th percentile of 5 W or more.
    constant_load = known > 0 and 20 * idle <= known and 100 * on < known
    if round_the_clock or constant_load:
        return Role.BACKGROUND
    return Role.APPLIANCE if on else Role.UNUSED
