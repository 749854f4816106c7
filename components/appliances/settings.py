"""A channel's settings, in words."""

from collections.abc import Mapping

from analytics.model.channels import Kind
from analytics.model.end_uses import BY_NAME
from analytics.model.house import Appliance, Role
from components.base import words
from components.controls.channels import KIND_LABELS, ROLE_LABELS

_KINDS = {
    Kind.TOTAL: "a total",
    Kind.NET_TOTAL: "a net total",
    Kind.GENERATION: "generation",
    Kind.TEMPERATURE: "a temperature, in °C",
}
_SPELT = {"tv": "TV", "set_top_box": "set-top box"}


def _spelt(end_use: str) -> str:
    return _SPELT.get(end_use) or end_use.replace("_", " ")


END_USE_LABELS = {name: _spelt(name)[0].upper() + _spelt(name)[1:] for name in sorted(BY_NAME)}


def end_use_text(channel: Appliance) -> str:
    """Return a channel's end use, such as "water heater". With none it is empty."""
    return _spelt(channel.end_use.name) if channel.end_use else ""


def is_weather(channel: Appliance) -> bool:
    """Return whether a channel is a temperature, which has no setting but its name."""
    return channel.kind is Kind.TEMPERATURE


def role_labels(given: str) -> dict[str, str]:
    """Return the roles and kinds to offer. Mains says less, so it stays only if `given`."""
    labels = ROLE_LABELS | KIND_LABELS
    return {role: label for role, label in labels.items() if role != Role.MAINS or role == given}


def why_no_threshold(channel: Appliance) -> str:
    """Return a sentence for a channel that has no threshold."""
    if channel.kind is Kind.LOAD:
        return "This channel says only on or off, so it needs no threshold."
    return f"Only a load needs a threshold, and this is {_KINDS[channel.kind]}."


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
