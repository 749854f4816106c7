"""The grounds for one prediction, in words."""

from collections.abc import Mapping

import dash_mantine_components as dmc
from dash.development.base_component import Component

from analytics.model import clock
from analytics.prediction.scores import Task
from analytics.prediction.spmm.explain import Explanation
from analytics.prediction.steps import Steps
from components.base import words
from components.base.blocks import plain_table


def certainty_text(why: Explanation, task: Task, appliance: str, is_weighted: bool) -> Component:
    """Return how the SPMM came to its certainty that the appliance of this name would be on."""
    mean = "mean support, weighted by length," if is_weighted else "mean support"
    usable = "" if task is Task.STATE else f" without {appliance}"
    return dmc.Text(
        f"Its certainty was {why.certainty:.3f}: the {mean} of the "
        f"{words.counted(len(why.sequences), 'supported sequence')}{usable} in its window."
        if why.sequences
        else f"Its window held no supported sequence{usable}, so its certainty was 0."
    )


def window_table(
    why: Explanation, steps: Steps, names: Mapping[str, str], is_known: bool
) -> Component:
    """Return what was on at each step that the SPMM saw. `is_known` is False in a gap."""
    times = [
        f"{clock.to_local(why.minute + ago * steps.step, steps.timezone):%H:%M}"
        for ago in range(1 - len(why.window), 1)
    ]
    empty = "Nothing" if is_known else "Nothing known"
    on = [", ".join(names[key] for key in each) or empty for each in why.window]
    return plain_table("The window", [f"Window ({steps.timezone})", *times], [["On", *on]])
