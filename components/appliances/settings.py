"""A channel's settings, in words."""

from collections.abc import Mapping

from analytics.model.house import Appliance
from components.base import words


def role_text(channel: Appliance, names: Mapping[str, str]) -> str:
    """Return a channel's role, and the name of any channel that includes it."""
    return f"{channel.role}, part of {names[channel.part_of]}" if channel.part_of else channel.role


def threshold_text(channel: Appliance) -> str:
    """Return a channel's threshold in W, or a dash for the mains and for on/off data."""
    has_none = channel.channel.is_state or channel.role == "mains"
    return words.DASH if has_none else f"{channel.threshold_w:,g}\N{NO-BREAK SPACE}W"
