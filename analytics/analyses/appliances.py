"""The analysis `appliances`."""

import pandas as pd

from ..describe.appliance_table import appliance_table
from ..prepare.flat import flat_notes
from .analysis import analysis
from .settings import Settings
from .subject import Subject


def _notes(subject: Subject, settings: Settings) -> list[str]:
    return flat_notes(subject.house, subject.names)


@analysis(Settings, notes=_notes)
def appliances(subject: Subject, settings: Settings) -> pd.DataFrame:
    """List the channels, with each one's role, threshold and totals over the whole record.

    Returns
    -------
    DataFrame
        A row for each channel. `appliance` is its name, and `key` its short name in links.
        `role` is appliance, background, unused or mains. It is on above `threshold_w`.
        `known_minutes`, `on_minutes` and `energy_kwh` are its totals from `first_day` to
        `last_day`. `part_of` is a channel that includes it, and `step_minutes` is how long one
        of its rows lasts. `kind` is load, total, net_total, generation or temperature. A net
        total's energy may be negative. An on/off channel or a temperature has neither threshold
        nor energy. `flat_days` are those on which its meter had failed, which count as unknown.
        `end_use` is what a load is for, such as water_heater, where that is known.
    """
    return appliance_table(subject.house, subject.names)
