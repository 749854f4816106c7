"""A home that gets solar: its total becomes a net one, as in one import of all of its data."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from ..ingest import Recording
from ..ingest.inference.net_totals import Flows
from ..model.blocks import read_minutes
from ..model.channels import Channel, Kind
from ..model.house import Appliance, House
from ..model.spelling import chosen
from ..progress import Progress
from .rebuilding import rebuilt


def newly_net(
    house: House, recording: Recording, keys: Mapping[str, str], kinds: Mapping[str, Kind]
) -> Iterator[Appliance]:
    """Yield the plain totals that an upload, which the house now holds, shows to be net.

    `keys` has the key of each uploaded channel by its name. `kinds` has those that the analyst
    chose for the house's first files, which stay.
    """
    for channel in recording.channels:
        total = house[keys[channel.name]]
        names = (each.name for each in (total.channel, *total.channel.sources))
        if total.channel.kind is not Kind.TOTAL or total.chosen_kind or chosen(kinds, *names):
            continue
        if channel.kind is Kind.NET_TOTAL or (
            _has_exports(recording, channel) and _flows_both_ways(house, total)
        ):
            yield total


def with_net_totals(house: House, totals: Sequence[Appliance], progress: Progress) -> House:
    """Return the house with these totals made net ones, and all that follows from that."""
    if not totals:
        return house
    net = {a.key: replace(a, channel=replace(a.channel, kind=Kind.NET_TOTAL)) for a in totals}
    appliances = tuple(net.get(each.key, each) for each in house.appliances)
    return rebuilt(replace(house, appliances=appliances), progress)


def _has_exports(recording: Recording, channel: Channel) -> bool:
    watts = read_minutes(recording.blocks, channel.name, channel.start, channel.end)
    return bool(Flows().with_readings(watts).exports)


def _flows_both_ways(house: House, total: Appliance) -> bool:
    """Whether its whole record does. Only an upload with exports is worth reading that for."""
    channel = total.channel
    rows = read_minutes(house.blocks, total.key, channel.start, channel.end)[:: channel.step]
    return Flows().with_readings(rows).are_net(int(np.isfinite(rows).sum()))
