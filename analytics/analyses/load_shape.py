"""The analysis `load_shape`: power by hour of the day."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ..describe import shape
from ..describe.use import TOTAL
from ..model.clock import HOURS
from ..model.days import DaySelection
from .analysis import analysis
from .days import DaysSettings
from .subject import Subject
from .temperature import POWER, estimated

_DECIMALS = 6  # of a kW


def shape_of(
    subject: Subject, days: DaySelection, groups: Sequence[tuple[str, ...]] | None = None
) -> shape.LoadShape:
    """Return the load shape of some days, with estimates only where no load is metered."""
    house, use = subject.house, subject.use()
    sides = {} if house.loads_with_power else estimated(subject)
    return subject.cached(
        ("load shape", days, groups), lambda: shape.load_shape(house, use, days, groups, sides)
    )


def shape_notes(subject: Subject, settings: DaysSettings) -> list[str]:
    """Return a sentence on each way in which a house's load shape is not what it seems."""
    use, step = subject.use(), subject.house.step
    notes = {
        "With no meter of the whole house, this is the sum of its loads.": not use.meters.totals,
        "Its generation is not fully metered, so this is net of it: the house used more.": (
            use.hides_generation
        ),
        f"Each reading covers {step / 60:g} hours, so peaks within one are not seen.": step > 60,
    }
    return [text for text, holds in notes.items() if holds]


@analysis(DaysSettings, [POWER], shape_notes)
def load_shape(subject: Subject, settings: DaysSettings) -> pd.DataFrame:
    """Give the power at each local hour of the chosen days, for each load and for the house.

    Returns
    -------
    DataFrame
        A row for each `appliance` and `hour`: `mean_kw`, and the 10th and 90th percentiles over
        days, `p10_kw` and `p90_kw`. A part of another load counts once. The house's use is
        `(total)`, and `(unmetered)` is that less the loads. A total with no loads beside it is
        split into `(estimated base)`, `(estimated heating)` and `(estimated cooling)`, where it
        clearly follows the temperature. `(net)` is the use less the house's own generation.
    """
    found = shape_of(subject, settings.selection)
    loads = [(subject.names[key], band) for (key,), band in found.loads.items()]
    bands = [*loads, *found.rest.items(), (TOTAL, found.use)]
    bands += [(shape.NET, found.net)] if found.net else []
    known = [(name, band) for name, band in bands if np.isfinite(band.mean).any()]
    watts = np.array([(band.mean, band.low, band.high) for _, band in known]).reshape(-1, 3, HOURS)
    kw = watts.transpose(1, 0, 2).reshape(3, -1).round(_DECIMALS - 3) / 1000
    return pd.DataFrame(
        {
            "appliance": pd.Series([name for name, _ in known for _ in range(HOURS)], dtype="str"),
            "hour": np.tile(np.arange(HOURS), len(known)),
            **dict(zip(("mean_kw", "p10_kw", "p90_kw"), kw.round(_DECIMALS), strict=True)),
        }
    )
