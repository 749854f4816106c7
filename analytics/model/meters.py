"""Which of a house's whole-house meters add up to its use.

Totals can be phases, which add up, or a total beside its phases or a second meter, which do not.
A total of use is taken before a net one, to which generation must be added.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from .arrays import Floats, Mask, Watts, ratio
from .channels import Kind
from .house import Appliance, House
from .meter_words import spaced
from .spans import true_spans

_PHASE = re.compile(r"(?:(?<=\D)(?:l )?\d|\b[abc])$")
_IMPORT = re.compile(r"\b(import\w*|grid|net)\b")
_EXPORT = re.compile(r"\b(export\w*|feed in|to grid)\b")
_GENERATING_W = 20  # less is an inverter's standby, or a clamp's noise
_GENERATING_DAYS = 0.02  # the share of days that makes a clock hour one with generation
_SUNNY_DAYS = 0.8  # the share of days that makes it one of full daylight
_SAME_LOAD = 0.25  # how far two meters of one load may differ: some read apparent power
_NIGHT, _MIDDAY, _EVENING = [23, 0, 1, 2], slice(10, 15), slice(18, 21)  # clock hours
_DARK_SHARE = 0.01  # of their midday power, which solar panels stay under all night
_HIGH_USE = 0.99  # the quantile of hourly use in the dark that a house seldom passes by day
_DEAD_HOURS = 24
RARE_ZERO_DAYS = 0.2  # the share of days with an hour of exactly 0, up to which those are outages
_SURPLUS_SHARE = 0.05  # of the hours with generation. Fewer exports hardly change the sum.


@dataclass(frozen=True, eq=False)
class Meters:
    """The channels, by key, that make up a house's use. With no `totals`, none meters it."""

    totals: tuple[str, ...]
    # Beside a net total, each meter of generation or of exports, with the sign that it is added by
    others: dict[str, int]
    generation: dict[str, int]  # each meter of it that counts, with the sign that makes it positive
    is_net: bool  # Some generation is not accounted for, so the sum is less than the use.
    is_dark: Mask  # whether each clock hour is free of generation
    is_sunny: Mask  # whether it has some on nearly every day that has any

    @property
    def signs(self) -> dict[str, int]:
        """Every channel in the sum, with its sign."""
        return dict.fromkeys(self.totals, 1) | self.others


def meters_of(house: House) -> Meters:
    """Return the channels that, added up, count each watt of the house's use once."""
    powered = [each for each in house.mains if each.channel.has_power]
    rows = {each.key: house.usage.keys.index(each.key) for each in powered}
    watts = {key: house.usage.mean_watts(key) for key in rows}
    sources = [each for each in powered if _is_source(each, watts[each.key])]
    if sources == powered:  # A house's only total is its total, however little it draws at night.
        sources = [each for each in powered if each.kind is Kind.GENERATION]
    totals = [each for each in powered if each not in sources]
    generating = np.zeros(house.usage.observed.shape[1:], np.bool_)
    for each in powered:
        own = watts[each.key]
        generating |= (np.abs(own) if each in sources else -own) > _GENERATING_W
    days = house.usage.observed[list(rows.values())].sum(axis=1).max(axis=0, initial=0)
    is_dark = generating.sum(axis=0) <= _GENERATING_DAYS * days
    is_sunny = generating.sum(axis=0) > _SUNNY_DAYS * generating.any(axis=1).sum()

    exports = [each for each in sources if _is_export(each)]
    generation = _signed([each for each in sources if each not in exports], watts)
    meters = _phases(totals)
    of_use = [each for each in meters if not _is_net(each, watts, not is_dark.all())]
    # A small meter of use, such as a barn's, does not stand for the house beside its net total.
    at_night = _adding_up(meters, watts, is_dark)
    kept = _adding_up(of_use, watts, is_dark)
    if not meters or (kept and _same_load(*(_sum(k, watts, is_dark) for k in (at_night, kept)))):
        return Meters(kept, {}, generation, False, is_dark, is_sunny)

    net = np.sum([watts[key] for key in at_night], axis=0)
    # A total that goes negative has taken the exports off already.
    is_signed = bool((net < -_GENERATING_W).any())
    exported = {} if is_signed else {key: -sign for key, sign in _signed(exports, watts).items()}
    if generation and not is_signed and not exported:
        made = np.sum([sign * watts[key] for key, sign in generation.items()], axis=0)
        generation = {} if _hides_exports(net, made) else generation
    exports_nothing = bool(exports) and is_dark.all()
    is_net = not generation and not exports_nothing
    return Meters(at_night, generation | exported, generation, is_net, is_dark, is_sunny)


def hourly_total(house: House, meters: Meters) -> Floats:
    """Return the sum of the meters as days × 24 mean watts, NaN where unknown or they are dead."""
    usage = house.usage

    def means(key: str) -> Floats:
        row = usage.keys.index(key)
        may_sleep = ~meters.is_sunny & (key in meters.others)
        minutes = np.where(may_sleep, 60, usage.known_minutes[row])
        return ratio(60 * usage.energy_wh[row].astype(np.float64), minutes)

    total = added(meters, means, meters.is_sunny)
    if not meters.totals:
        return total
    if meters.is_dark.all():  # With no generation, no house uses nothing for a day.
        for start, end in zip(*true_spans(total.ravel() == 0), strict=True):
            if end - start >= _DEAD_HOURS:
                total.flat[start:end] = np.nan
    # Solar, a battery or coarse rounding gives zeros day after day. Rarer ones are outages, unless
    # the total only adds up the loads.
    is_metered = not any(house[key].channel.is_sum for key in meters.totals)
    days_with_zero, days_known = (each.any(axis=1).sum() for each in (total == 0, total > 0))
    if is_metered and days_with_zero <= RARE_ZERO_DAYS * days_known:
        total[total == 0] = np.nan
    return total


def added(meters: Meters, read: Callable[[str], Floats | Watts], is_sunny: Mask) -> Floats:
    """Return the sum of the meters, given a function from a key to its watts at some times."""
    total = np.sum([read(key) for key in meters.totals], axis=0, dtype=np.float64)
    for key, sign in meters.others.items():
        watts = read(key)
        # An inverter sleeps from dusk to dawn, so only in full daylight is its silence a gap.
        total += sign * np.where(is_sunny, watts, np.nan_to_num(watts))
    return np.asarray(total)


def _hides_exports(imported: Watts, generated: Watts) -> bool:
    """Whether power must have left the house, although its meter never goes negative."""
    is_sunny, is_dark = generated > _GENERATING_W, generated <= _GENERATING_W
    most_used = np.nanquantile(np.append(imported[is_dark], 0), _HIGH_USE)
    has_surplus = is_sunny & ((imported < _GENERATING_W) | (generated > most_used))
    return bool(has_surplus.sum() > _SURPLUS_SHARE * is_sunny.sum())


def _name(channel: Appliance) -> str:
    return spaced(re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", channel.name))


def _is_export(source: Appliance) -> bool:
    """Exports are the negative part of a net total. Version 0.1.0 stored them as generation."""
    return source.kind is Kind.NET_TOTAL or bool(_EXPORT.search(_name(source)))


def _is_source(channel: Appliance, watts: Watts) -> bool:
    """Whether it meters generation or exports. A house itself draws something at night too."""
    if channel.kind is Kind.GENERATION or channel.chosen_kind:
        return channel.kind is Kind.GENERATION
    if channel.kind is Kind.NET_TOTAL:  # Its exports, of whichever tariff, are stored as negative.
        return not (watts > _GENERATING_W).any()
    profile = ratio(np.nansum(np.abs(watts), axis=0), np.isfinite(watts).sum(axis=0))
    midday = profile[_MIDDAY].mean()
    is_day_tariff = profile[_EVENING].mean() > midday / 3
    return bool(profile[_NIGHT].max() < _DARK_SHARE * midday and not is_day_tariff)


def _is_net(phases: list[Appliance], watts: dict[str, Watts], generates: bool) -> bool:
    """Whether a meter is net of generation. Version 0.1.0 stored every such meter as a total."""

    def seems_net(each: Appliance) -> bool:
        return bool((watts[each.key] < -_GENERATING_W).any() or _IMPORT.search(_name(each)))

    return any(
        each.kind is Kind.NET_TOTAL or (generates and not each.chosen_kind and seems_net(each))
        for each in phases
    )


def _signed(sources: list[Appliance], watts: dict[str, Watts]) -> dict[str, int]:
    """Return the sign that makes each source positive. A second meter of one is left out."""
    signs = {each.key: -1 if np.nansum(watts[each.key]) < 0 else 1 for each in sources}
    upright = {key: sign * watts[key] for key, sign in signs.items()}
    # Two roofs may well make the same power, so only a sum of the others is a second meter.
    largest, *rest = sorted(upright, key=lambda key: -np.nansum(upright[key])) or [""]
    if len(rest) > 1 and _same_load(upright[largest], np.sum([upright[k] for k in rest], axis=0)):
        return {largest: signs[largest]}
    return signs


def _phases(totals: list[Appliance]) -> list[list[Appliance]]:
    """Group totals by meter. Names that differ only in a last number or letter are its phases."""
    meters: dict[str, list[Appliance]] = {}
    for each in totals:
        meters.setdefault(_PHASE.sub("#", _name(each)), []).append(each)
    for name in map(_name, totals):  # "mains" is a total beside two phases, but the twin of one.
        if name in meters and len(meters.get(f"{name} #", ())) == 1:
            meters[name] += meters.pop(f"{name} #")
    return list(meters.values())


def _adding_up(
    meters: list[list[Appliance]], watts: dict[str, Watts], hours: Mask
) -> tuple[str, ...]:
    """Return the keys of those meters that, added up, count each watt once in these clock hours."""
    keyed = [tuple(each.key for each in phases) for phases in meters]
    loads = {keys: _sum(keys, watts, hours) for keys in keyed}
    kept: list[tuple[str, ...]] = []
    for keys in sorted(loads, key=lambda keys: -np.nansum(loads[keys])):
        if not any(_same_load(loads[other], loads[keys]) for other in kept):
            kept.append(keys)
    if len(kept) > 2 and _same_load(loads[kept[0]], np.sum([loads[k] for k in kept[1:]], axis=0)):
        del kept[1:]
    return tuple(key for key in watts if any(key in keys for keys in kept))


def _sum(keys: tuple[str, ...], watts: dict[str, Watts], hours: Mask) -> Floats:
    total = np.array([watts[key] for key in keys], np.float64).sum(axis=0)
    return np.asarray(total[:, hours] if hours.any() else total)


def _same_load(first: Floats | Watts, second: Floats | Watts) -> bool:
    """Whether two meters agree where both are known. If they never are, they cannot be added."""
    both = np.isfinite(first + second)
    return bool(np.abs(first - second)[both].sum() <= _SAME_LOAD * np.abs(first[both]).sum())
