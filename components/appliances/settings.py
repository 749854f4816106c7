"""A channel's settings, in words."""

from collections.abc import Mapping

from analytics.model.channels import Kind
from analytics.model.house import Appliance
from components.base import words


def role_name(channel: Appliance) -> str:
    """Return a load's role, or any other channel's kind."""
    return channel.role.value if channel.kind is Kind.LOAD else channel.kind.replace("_", " ")


def role_text(channel: Appliance, names: Mapping[str, str]) -> str:
    """Return a channel's role, and the name of any channel that includes it."""
    role = role_name(channel)
    return f"{role}, part of {names[channel.part_of]}" if channel.part_of else role


def threshold_text(channel: Appliance) -> str:
    """Return a channel's threshold in W, or a dash for all but a load with watts."""
    return f"{channel.threshold_w:,g}\N{NO-BREAK SPACE}W" if channel.has_threshold else words.DASH
