"""Each channel's totals, read from the usage matrix."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from ..model import clock
from ..model.channels import Kind
from ..model.house import House


def appliance_table(house: House, names: Mapping[str, str]) -> pd.DataFrame:
    """Return a row for each channel, with its role, threshold, minutes, energy and dates.

    `names` has the name to show for each key. A channel without power has no threshold or energy.
    """
    usage, rows = house.usage, []
    for row, each in enumerate(house.appliances):
        known_days = usage.days.start + np.flatnonzero(usage.known_minutes[row].any(axis=1))
        has_power, is_weather = each.channel.has_power, each.kind is Kind.TEMPERATURE
        energy_kwh = usage.energy_wh[row].sum(dtype=np.float64) / 1000
        rows.append(
            {
                "appliance": names[each.key],
                "role": each.role.value,
                "threshold_w": each.threshold_w if has_power else np.nan,
                "known_minutes": int(usage.known_minutes[row].sum()),
                "on_minutes": 0 if is_weather else int(usage.on_minutes[row].sum()),
                "energy_kwh": energy_kwh if has_power else np.nan,
                "first_day": clock.to_date(known_days[0]) if len(known_days) else None,
                "last_day": clock.to_date(known_days[-1]) if len(known_days) else None,
                "part_of": names[each.part_of] if each.part_of else None,
                "step_minutes": each.channel.step,
                "key": each.key,
                "kind": each.kind.value,
                "flat_days": sum(spell.days for spell in each.flat if spell.is_failure),
                "end_use": each.end_use.name if each.end_use and each.kind is Kind.LOAD else None,
            }
        )
    return pd.DataFrame(rows)
