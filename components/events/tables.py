"""The columns of the events and of the appliances, and the baselines side by side."""

from collections.abc import Mapping
from math import isnan
from typing import Any

from dash.development.base_component import Component

from analytics.events.baselines.estimate import Method
from analytics.events.baselines.ranges import Accuracy
from analytics.events.delivery import Delivery, verdict
from components.base import words
from components.base.blocks import changer, plain_table, term
from components.base.units import kw
from components.controls.grid import Column
from components.events.answer import ranged

BASELINES: dict[Method, str] = {
    "model": "Coload’s model",
    "ten_in_ten": "Ten in ten",
    "high_4_of_5": "High 4 of 5",
}
_LOCAL_TIME = {"valueFormatter": {"function": "params.value.slice(0, 16).replace('T', ' ')"}}
_ERROR = (
    "The root mean square of its hourly errors, in the same hours of like days with no event, "
    "where the true reduction is 0."
)
_BIAS = "Its mean error on those days. A baseline that runs high overstates every reduction."


def _kw(field: str, title: str, hint: str = "") -> Column:
    return Column(field, title, "number", 3, hint, width=88)


def _kwh(field: str, title: str, hint: str) -> Column:
    return Column(field, f"{title} (kWh)", "number", 3, hint, width=72)


_REDUCTION = [
    _kw("reduction_kw", "Reduction (kW)", "The baseline less the actual use"),
    Column("low_kw", "Low", "number", 3, "Its 10th percentile", width=72),
    Column("high_kw", "High", "number", 3, "Its 90th percentile", width=72),
    Column("verdict", "Verdict", width=136, options={"tooltipField": "verdict"}),
]


def share_columns(is_group: bool) -> list[Column]:
    """Return the columns of the table of appliances, or of a group's end uses."""
    plan = _kw("planned_kw", "The plan (kW)", "What Flexibility takes out on like days")
    name = "End use" if is_group else "Appliance"
    return [
        Column("appliance", name, width=180, options={"tooltipField": "appliance"}),
        *_REDUCTION,
        *([] if is_group else [plan]),
        _kwh("cut_kwh", "Cut", "In the mean event whose snapback is seen whole"),
        _kwh("before_kwh", "Before", "The extra in the three hours before"),
        _kwh("after_kwh", "After", "The extra in the three hours after"),
        _kwh("net_kwh", "Net", "What was cut and not seen again. Downloads have its range"),
    ]


def event_columns(zone: str, is_group: bool) -> list[Column]:
    """Return the columns of the table of events."""
    houses = Column("participants", "Houses", "count", width=72)
    size = [houses, _kw("participant_kw", "kW a participant")]
    ranged_above = "Choose the event for its range"
    return [
        Column("start", f"Start ({zone})", width=150, options=_LOCAL_TIME),
        Column("name", "Name", width=88, options={"tooltipField": "name"}),
        Column("hours", "Hours", "number", 1, "Those that could be measured", width=60),
        *(size if is_group else [_kw("expected_kw", "Baseline (kW)")]),
        *_REDUCTION,
        _kw("snapback_kw", "Snapback (kW)", f"Extra use in the three hours after. {ranged_above}"),
        _kwh("net_kwh", "Net", f"Saved, less the extra before and after. {ranged_above}"),
    ]


def baselines(
    found: Mapping[Method, tuple[Delivery, Accuracy]], chosen: Method, unit: str
) -> Component:
    """Return each baseline's reduction beside its error on placebo days."""
    rows = [
        [
            _chip(BASELINES[method], "baseline", method, method == chosen),
            *_result(delivery),
            *_errors(errors, delivery.participants),
        ]
        for method, (delivery, errors) in found.items()
    ]
    headings: list[Any] = [term("Error on placebo days", _ERROR), term("Bias", _BIAS), "Days"]
    return plain_table("Baselines", ["Baseline", unit, "Verdict", *headings], rows)


def by_name(found: Mapping[str, Delivery], chosen: str | None, unit: str) -> Component:
    """Return the mean event of each name."""
    rows = [
        [_chip(name, "kind", name, name == chosen), f"{each.events:,}", *_result(each)]
        for name, each in found.items()
    ]
    return plain_table("Events by name", ["Name", "Events", unit, "Verdict"], rows)


def _chip(label: str, field: str, value: str, is_chosen: bool) -> Component:
    change = {field: value} | ({"event": None} if field == "kind" else {})
    pressed: dict[str, Any] = {"aria-pressed": str(is_chosen).lower()}
    return changer(words.shortened(label), change, **pressed)


def _result(found: Delivery) -> list[Any]:
    if not found.events:
        return [words.DASH, "not measured"]
    return [ranged(found.a_participant(found.reduction)), verdict(found.reduction)]


def _errors(errors: Accuracy, participants: float) -> list[str]:
    if isnan(errors.rmse_kw):
        return [words.DASH, words.DASH, "0"]
    share = f" ({errors.rmse_kw / errors.mean_kw:.0%} of use)" if errors.mean_kw > 0 else ""
    error, bias = kw(errors.rmse_kw / participants), kw(errors.bias_kw / participants)
    return [error + share, bias, f"{errors.days:,}"]
