"""What must be said beside a programme's figures, alike on the page, over HTTP and in Python."""

from statistics import median

from ..describe.response import WEAK_FIT
from ..model.clock import to_date
from ..model.spelling import listed
from ..portfolio.peak_days import FEWEST_DAYS
from ..portfolio.programme import Programme
from .group import GroupSubject, Notes
from .programme_settings import GroupDaysSettings

FEW_HOUSES = 5  # With fewer, resampling says little about other homes.
NAMED = 4  # houses in a sentence


def notes_of(group: GroupSubject, settings: GroupDaysSettings) -> Notes:
    """Return sentences on how a group's programme was sized, and on what it leaves out."""
    found = group.programme(settings)
    cautions = [
        f"Left out, with {why}: {_houses(group, ids)}." for why, ids in found.absent.items()
    ]
    if not found.days and found.demand:
        lacks_weather = settings.group_peak.needs_temperature
        why = "No day has a temperature." if lacks_weather else "None of these days was metered."
        return [], [f"There are no peak days. {why}"]
    if later := [each.id for each in found.participants if not each.daily_kw]:
        cautions.append(
            "Metered at other times, and so scored on the peak days of their own time: "
            f"{_houses(group, later)}."
        )
    if settings.group_peak.ranking and 0 < found.among < FEWEST_DAYS:
        days = f"{found.among} day{'s' * (found.among > 1)}"
        cautions.append(f"The peak days are picked from only {days}, and may hold no real peak.")
    if len(found.timezones) > 1:
        cautions.append(
            f"These houses keep different clocks ({listed(found.timezones, NAMED)}), so their "
            "windows may not fall at the same moment."
        )
    return [*_days(found, settings), *_estimates(found), *_sample(found)], cautions + _weak_fit(
        found
    )


def _houses(group: GroupSubject, ids: list[str]) -> str:
    return listed(sorted(group.names[each] for each in ids), NAMED)


def _days(found: Programme, settings: GroupDaysSettings) -> list[str]:
    if not found.days:
        return []
    dates = ", ".join(str(to_date(each)) for each in found.days)
    among = f", of {found.among:,}" if settings.group_peak.ranking else ""
    text = f"The peak days are {settings.group_peak.described(len(found.days))}{among}: {dates}."
    if settings.group_peak.ranking == "highest" and len(found.participants) > 1:
        text += (
            " Each house is scored on the days that the others’ load picks, as its own would pick "
            "those on which it had most to shed."
        )
    return [text]


def _estimates(found: Programme) -> list[str]:
    if not (count := sum(each.is_estimated for each in found.participants)):
        return []
    idle = sum(each.is_estimated and not each.moved for each in found.participants)
    text = (
        f"Estimated for {count:,} of {len(found.participants):,} houses, which have only a "
        "whole-house meter: their heating and cooling are inferred from the temperature, and "
        "nothing else of theirs is counted. The interval is widened where that fit is weak, or "
        "rests on one season."
    )
    return [text + f" With none to shed, and so at 0 kW: {idle:,}." * bool(idle)]


def _weak_fit(found: Programme) -> list[str]:
    fits = [each.r_squared for each in found.participants if each.r_squared is not None]
    if not fits or median(fits) >= WEAK_FIT:
        return []
    return [
        "The estimate of heating and cooling is weak, and may be far too low: weather and season "
        f"explain only {median(fits):.0%} of how the median house’s daily use varies. Check that "
        "the weather is theirs."
    ]


def _sample(found: Programme) -> list[str]:
    if not (count := len(found.participants)):
        return []
    text = (
        "The interval is 90%, from resampling homes and days. These homes may not be "
        "representative of those who would enrol, and none of them opts out."
    )
    return [text + " They are too few for it to cover other homes." * (count < FEW_HOUSES)]
