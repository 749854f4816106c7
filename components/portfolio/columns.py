"""The portfolio's figures: their names, formats and explanations."""

from dataclasses import replace

from analytics.flexibility.plan import EventWindow
from analytics.portfolio.shapes import SHAPES
from components.controls.grid import Column, out_of

SHAPE_NAMES = {each: each.title() for each in SHAPES}

_OWN = f"from {EventWindow()} on its own peak days, under its default plan"
_HIDDEN = {"hide": True}  # exported, but not shown
_YES = "params.value ? 'yes' : ''"
_SHAPE = Column("shape", "Load shape", hint="When its average day is highest.", width=88)

FIGURES = {
    each.field: each
    for each in (
        Column("name", "House", width=140, options={"tooltipField": "name"}),
        Column(
            "mean_kw",
            "Sheds (kW)",
            "number",
            3,
            f"What the house sheds {_OWN}. It takes four weeks of data.",
            width=80,
        ),
        Column("dependable_kw", "Dependable (kW)", "number", 3, "On 9 of those days in 10.", 100),
        Column("moved", "What can move", width=200, options={"tooltipField": "moved"}),
        _SHAPE,
        Column(
            "daily_kwh", "Use a day (kWh)", "number", 1, "Its total, or else its loads’ sum.", 84
        ),
        Column("pairs", "Linked pairs", "count", hint="Without weak links.", width=68),
        Column(
            "predictability",
            "Predictability",
            "percent",
            hint="How close the window’s load came to its day-ahead forecast: 100% less the "
            "error, as a share of the load.",
            width=104,
        ),
        Column("predicted_days", "Days predicted", "count", width=94),
        Column(
            "coverage",
            "Hours observed",
            "percent",
            hint="Data quality: the share of its meters’ hours with at least 30 known minutes.",
            width=94,
        ),
        Column("window_kw", "Load in the window (kW)", "number", 2, "On its own peak days."),
        Column("appliances", "Appliances", "count"),
        Column("first_day", "First day", "day", width=110),
        Column("last_day", "Summarised to", "day", width=110),
        Column("timezone", "Time zone"),
    )
}

# These would make the list scroll. They are shown side by side.
_UNLISTED = ("predicted_days", "window_kw", "appliances", "first_day", "last_day", "timezone")
LISTED = [
    replace(each, options=_HIDDEN) if field in _UNLISTED else each
    for field, each in FIGURES.items()
]

_REDUCTION = [
    Column("reduction_kw", "kW a participant", "number", 3),
    Column("low_kw", "Low", "number", 3, "Of the 90% interval.", 76),
    Column("high_kw", "High", "number", 3, "Of the 90% interval.", 76),
]
_SNAPBACK = [
    Column("snapback_kw", "Snapback (kW)", "number", 3, "The largest rise in an hour afterwards."),
    Column("snapback_hour", "In the hour from", "hour", width=90),
]
_ENROLLED = [
    Column("enrolled_kw", "kW enrolled", "number", 1),
    Column("enrolled_low_kw", "", options=_HIDDEN),
    Column("enrolled_high_kw", "", options=_HIDDEN),
]
_END_USE = Column("end_use", "End use", width=170)

END_USES = [
    _END_USE,
    Column("houses", "Houses", "count", hint="In which it sheds. For the total, all.", width=80),
    *_REDUCTION,
    *_SNAPBACK,
    *_ENROLLED,
]
HOURS = [_END_USE, Column("hour", "Hour from", "hour"), *_REDUCTION, *_ENROLLED]
BY_SHAPE = [_SHAPE, Column("houses", "Houses", "count"), *_REDUCTION, *_SNAPBACK]
PARTICIPANTS = [
    Column("house", "House", width=170, options={"tooltipField": "house"}),
    Column("chosen", "Chosen", width=90, options={"valueFormatter": {"function": _YES}}),
    Column("reduction_kw", "Sheds (kW)", "number", 3, "The mean in the window, on the peak days."),
    Column("load_kw", "Of a load of (kW)", "number", 3),
    _SHAPE,
    Column("end_uses", "What sheds", width=230, options={"tooltipField": "end_uses"}),
    Column("estimated", "", options=_HIDDEN),
    Column("dates", "", options=_HIDDEN),
]
LOAD_SHAPE = [
    Column("hour", "Hour from", "hour"),
    Column("mean_kw", "Mean (kW a house)", "number", 3),
    Column("p10_kw", "Low", "number", 3, "The 10th percentile over days."),
    Column("p90_kw", "High", "number", 3, "The 90th percentile over days."),
    Column("peak_day_kw", "On peak days", "number", 3),
]

TOMORROW = [
    Column("time", "Hour from", width=210),
    Column("forecast_kw", "Forecast (kW)", "number", 2),
    Column("low_kw", "Low (kW)", "number", 2, "The 10th percentile."),
    Column("high_kw", "High (kW)", "number", 2, "The 90th percentile."),
    Column("ten_day_kw", "Ten-day mean (kW)", "number", 2, "Of the last ten like days."),
]

RECURRING = [
    Column("first", "Appliance", width=130),
    Column("second", "With, or followed by", width=130),
    Column("kind", "Kind", width=100),
    *out_of(
        Column("houses", "Houses", "count", hint="Proven in, of those with both.", width=100),
        Column("of_houses", "Of houses with both", "count"),
    ),
    Column("share", "Share", "percent", width=76),
    Column(
        "clear",
        "Clear in",
        "count",
        hint="Houses in which it is not weak. A weak link may only show that somebody was at home.",
        width=84,
    ),
    Column(
        "ratio", "Times chance", "number", digits=1, hint="The median over the houses.", width=80
    ),
    Column("kw", "Together (kW)", "number", digits=2, hint="The median over the houses.", width=88),
    Column("when", "Usual hours (local)", width=190, options={"tooltipField": "when"}),
]
