"""The analyses `temperature_response` and `estimated_load`."""

import numpy as np
import pandas as pd

from ..describe import estimate
from ..describe.response import FEWEST_DAYS, Response, Side, response_of
from ..model.arrays import Floats
from ..model.clock import HOURS, to_date
from ..model.temperature import has_temperature
from .analysis import Need, analysis
from .days import DaysSettings
from .settings import Settings
from .subject import Subject

POWER = Need(
    lambda house: any(each.channel.has_power for each in house.meters),
    "This needs watts",
    "The meters say only when appliances are on. Power and energy need watts or kWh.",
)
TEMPERATURE = Need(
    has_temperature,
    "This needs outdoor temperature",
    "This house has no outdoor temperature. Give it a weather file, or a column of °C or °F.",
    POWER,
)

_RESPONSE_COLUMNS = ["term", "kwh_a_day", "balance_c", "kwh_per_degree", "low", "high"]
_UNKNOWN = (
    f"A response needs {FEWEST_DAYS} whole days with both use and temperature, in weather that "
    "varies from day to day."
)
_SEASONAL = (
    "The cooling slope rests on the season alone, as this weather has no warm spells to test it "
    "by. Other summer use would count as cooling."
)
_ASSUMED = (
    "Too few days are mild enough to show the base, so the balance point is assumed. A record that "
    "reaches into spring or autumn would measure it."
)


def response(subject: Subject) -> Response | None:
    """Return the house's response to temperature over its whole record, if it can be fitted."""
    use = subject.use()
    return subject.cached(("response",), lambda: response_of(subject.house, use))


def estimated(subject: Subject) -> dict[Side, Floats]:
    """Return the house's estimated heating and cooling, as `estimate.estimated_load` does."""
    if not (fitted := response(subject)):
        return {}
    use = subject.use()
    return subject.cached(
        ("estimated load",), lambda: estimate.estimated_load(subject.house, use, fitted)
    )


def bounds(subject: Subject) -> list[dict[Side, Floats]]:
    """Return the least and the most that `estimated` might be, or nothing if it is sound."""
    if not (fitted := response(subject)):
        return []
    use = subject.use()
    return subject.cached(
        ("estimate bounds",), lambda: estimate.estimate_bounds(subject.house, use, fitted)
    )


def caveat(subject: Subject, _: Settings | None = None) -> list[str]:
    """Return why a house with temperature has no slope, or why one is in doubt, if either is so."""
    if subject.use().hides_generation:
        return ["No response is fitted to a net meter, on which sunshine would pass for weather."]
    if not (fitted := response(subject)):
        return [_UNKNOWN]
    if not fitted.slopes:
        return ["No heating or cooling is clear: use does not follow cold or warm spells."]
    is_seasonal = any(each.is_seasonal for each in fitted.slopes)
    return [_SEASONAL] * is_seasonal + [_ASSUMED] * fitted.is_assumed


@analysis(Settings, [TEMPERATURE], caveat)
def temperature_response(subject: Subject, settings: Settings) -> pd.DataFrame:
    """Regress the house's daily energy on the day's mean outdoor temperature, with change points.

    It is fitted to the whole record, less away and event days. Only a clear slope is kept.

    Returns
    -------
    DataFrame
        A row for each `term`: base, and perhaps heating and cooling. `kwh_a_day` is its estimated
        part of the mean day. Heating starts below `balance_c` and cooling above it, and adds
        `kwh_per_degree` a day for each °C, with a 95% interval from `low` to `high`. Every row has
        the `days` that were fitted, and the fit's `r_squared`.
    """
    if not (fitted := response(subject)):
        return pd.DataFrame(columns=[*_RESPONSE_COLUMNS, "days", "r_squared"])
    added = [float(each.kwh(fitted.celsius).mean()) for each in fitted.slopes]
    rows = [("base", fitted.mean_kwh - sum(added), *[np.nan] * 4)] + [
        (each.side, kwh, each.balance_c, each.kwh_per_degree, *each.interval)
        for each, kwh in zip(fitted.slopes, added, strict=True)
    ]
    table = pd.DataFrame(rows, columns=_RESPONSE_COLUMNS)
    return table.assign(days=len(fitted.celsius), r_squared=fitted.r_squared)


@analysis(DaysSettings, [TEMPERATURE], caveat)
def estimated_load(subject: Subject, settings: DaysSettings) -> pd.DataFrame:
    """Estimate heating and cooling in each hour, from the house's use and the temperature alone.

    The response is fitted to the whole record, whichever days are chosen.

    Returns
    -------
    DataFrame
        A row for each local `day` and `hour` with a known use and temperature: `use_kw`, and of it
        `estimated_heating_kw` and `estimated_cooling_kw`. One whose slope is not clear is 0. With
        neither, there are no rows.
    """
    house, sides, watts = subject.house, estimated(subject), subject.use().watts
    is_known = np.isfinite(sum(sides.values(), watts)) & bool(sides)
    days, hours = np.nonzero(is_known & settings.selection.mask(house)[:, None])
    dates = np.array([to_date(each) for each in house.usage.days])
    tables = {"use": watts} | {
        f"estimated_{side}": sides.get(side, np.zeros((len(watts), HOURS)))
        for side in ("heating", "cooling")
    }
    kw = {f"{name}_kw": (table[days, hours] / 1000).round(6) for name, table in tables.items()}
    return pd.DataFrame({"day": dates[days], "hour": hours, **kw})
