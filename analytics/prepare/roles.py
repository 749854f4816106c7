"""Detects each channel's role. It uses only the usage matrix, so an append reads no old minutes."""

from ..model.channels import Kind
from ..model.house import Appliance, Role
from ..model.usage import Usage

_BACKGROUND_DAYS = 0.5  # A fridge is on at every clock hour on at least this share of days.


def initial_role(kind: Kind) -> Role:
    """Return the role that a channel's kind alone gives it. A temperature plays no part."""
    if kind is Kind.TEMPERATURE:
        return Role.UNUSED
    return Role.APPLIANCE if kind is Kind.LOAD else Role.MAINS


def detect_role(appliance: Appliance, usage: Usage, row: int) -> Role:
    """Return a channel's role, judging a load by its row of the usage matrix."""
    if (kind := appliance.chosen_kind or appliance.channel.kind) is not Kind.LOAD:
        return initial_role(kind)
    days_observed, days_on = usage.observed[row].sum(axis=0), usage.on[row].sum(axis=0)
    round_the_clock = days_observed.all() and (days_on >= _BACKGROUND_DAYS * days_observed).all()
    if round_the_clock or usage.is_steady(appliance.key):
        return Role.BACKGROUND
    return Role.APPLIANCE if usage.on_minutes[row].any() else Role.UNUSED
