"""A change of every control on every page, for the simulated house of 52 appliances."""

from datetime import date, timedelta
from typing import Any

Change = dict[str, Any]
Changes = list[tuple[Change, list[Change]]]
"""Each is what the page's link holds already, and the changes that are tried from there."""


def changes(first: date, last: date) -> dict[str, Changes]:
    """By page. `first` and `last` are the house's days."""
    early, late = (first + (last - first) * part // 6 for part in (1, 5))
    days = _each(start=[f"{early}"], end=[f"{late}"], days=["weekdays", "weekends"])
    days += _each(season=["winter", "spring"], peak_days=["highest:30"])
    days += [{"peak_days": "highest:30", "peak": "07:00", "hours": 2}]
    preset = [*days, *_each(preset=["paper"], away=[True], away_rule=["quiet"], event_days=[True])]
    return {
        "overview": [({}, [*preset, *_overview(late)])],
        "rules": _rules(preset, early, late),
        "clusters": [({}, [*preset, *_CLUSTERS])],
        "prediction": _prediction(last - timedelta(3)),
        "flexibility": [({}, [*days, *_FLEXIBILITY])],
        "appliances": [({}, _each(appliance=_KEYS, sort=["-threshold_w"]))],
        "data": [({}, _each(channel_sort=["-readings"], sort=["-confidence"]))],
    }


def _each(**values: list[Any]) -> list[Change]:
    return [{field: value} for field, tried in values.items() for value in tried]


_KEYS = ["kettle", "fridge", "washing_machine", "socket_4"]
_CLUSTERS = _each(
    measure=["rhythm", "together"], linkage=["complete", "single"], cut=[0.4], k=[3, 20]
) + _each(sort=["-size"])
_FLEXIBILITY = _each(
    peak=["07:00", "18:30"],
    hours=[1, 4],
    classes=[["dryer:fixed"], ["dryer:schedulable:120"], ["boiler:interruptible:60:110"]],
    untie=[["dryer:washing_machine"]],
    retie=[["dryer:washing_machine"]],
    target=[0.05],
    dependably=[True],
    resume=["23:00"],
    cycling=[100],
    release=[120, "quiet"],
    sort=["appliance"],
    day_sort=["-saving"],
)
_APPLIANCES = _each(
    involving=[["tv"]], when=[["kettle"]], then=[["amp"]], among=[["tv", "amp", "lamp"]]
)
_SHOWN = [*_APPLIANCES, *_each(status=[["steady"]], background=[True], parts=[True])]
_LIMITS = _each(
    hour=["21", "22-2"],
    confidence=[0.2, 0.9],
    together=[50],
    lift=[3],
    q=[1],
    ftu=[0.01],
    utility=[0.5],
    kwh=[5],
)
_TIMING = _each(
    delay=[30],
    pause=[5],
    shortest=[10],
    share=[0.2],
    times=[3],
    follow_count=[2],
    follow_q=[0.5],
    unproven=[True],
)


def _overview(day: date) -> list[Change]:
    spans = [[f"{day - timedelta(days)}T00:00", f"{day}T12:00"] for days in (0, 20, 100)]
    charts = _each(trace=[_KEYS[:1], _KEYS], zoom=spans, utility=["iu", "u", "ftu"])
    return charts + _each(sort=["-coverage"], utility_sort=["appliance"])


def _rules(days: list[Change], early: date, late: date) -> Changes:
    filters = [*days, *_SHOWN, *_LIMITS]
    page = _each(
        by=["weekday", "week", "month", "season"],
        tab=["pairs", "compare", "follow-on"],
        view=["matrix", "network", "scatter"],
        colour=["lift", "energy_kwh"],
        more=[True],
        fold=[True],
        sort=["-lift"],
        rule=["tv,amp,21", "kettle,toaster,7"],
    )
    ends = {"before_start": early, "before_end": early, "after_start": late, "after_end": late}
    periods = [{field: f"{day}"} for field, day in ends.items()] + _each(versus=["winter"])
    follow_on = [*days, *_SHOWN, *_TIMING, *_each(follow=[["tv", "amp"]], follow_sort=["-lift"])]
    compare = [*periods, *_LIMITS[::3], *_each(unchanged=[True], compare_sort=["antecedent"])]
    of_pairs = _each(hour=["21", "22-2"], ratio=[2], kw=[0.5], pair_q=[1], weak=[False])
    linked = _each(
        tab=["same-hour", "compare"],
        more=[True],
        pair_sort=["-ratio"],
        routine_sort=["times"],
        members=[["tv", "amp"], ["kettle", "toaster"]],
    )
    return [
        ({}, [*days, *_SHOWN, *of_pairs, *linked]),
        ({"members": ["tv", "amp"]}, [{"day": f"{late}"}]),
        ({"tab": "compare", "rule": "tv,amp,21"}, [{"period": "before"}]),
        ({"tab": "compare", "compare": "pairs"}, [*periods, *of_pairs, {"compare": "rules"}]),
        ({"tab": "same-hour"}, filters + page),
        *(({"view": view}, filters[::4]) for view in ("matrix", "network", "scatter")),
        ({"tab": "compare"}, compare),
        ({"tab": "follow-on"}, follow_on),
        ({"by": "month"}, [{"slot": "3"}]),
        ({"rule": "tv,amp,21"}, [{"day": f"{late}"}]),
    ]


def _prediction(day: date) -> Changes:
    """A change of a model's settings is answered with the offer of a job."""
    settings = _each(m=[30], k=[2], r=[0.01], certainty=["avg"], bands=[["tv:0:50"]])
    settings += _each(split=[f"{day - timedelta(20)}"])
    tabs = {
        "summary": _each(
            appliance=_KEYS[:2], accuracy=["energy", "failed_sensor"], accuracy_sort=["-spmm"]
        ),
        "scores": [
            *settings,
            *_each(tab=["timeline", "sequences", "forecaster", "next", "sweep"]),
            *_each(chart=["failed_sensor", "energy"], table=["forecaster"], columns=["baselines"]),
            *_each(state_sort=["-f1"], energy_sort=["-mape"], failed_sort=["-f1"]),
        ],
        "timeline": _each(
            appliance=_KEYS[:2],
            model=["forecaster"],
            task=["failed_sensor"],
            day=[f"{day}"],
            at=[f"{day}T20:00:00Z"],
            behind_sort=["-count"],
        ),
        "sequences": _each(appliance=_KEYS[:2], holding=["amp"], sequence_sort=["-count"]),
        "forecaster": _each(appliance=_KEYS[:2], task=["failed_sensor"], forecast_sort=["-f1"]),
        "next": _each(next_sort=["appliance"]),
        "sweep": _each(sweep_sort=["-r"]),
    }
    return [({"tab": tab}, tried) for tab, tried in tabs.items()]
