"""The portfolio's figures: their names, formats and explanations."""

from dataclasses import replace

from analytics.flexibility.plan import EventWindow
from analytics.flexibility.tariffs import EXAMPLE_TARIFF
from components.controls.grid import Column

WINDOW = EventWindow()

FIGURES = {
    each.field: each
    for each in (
        Column("name", "House", width=190, options={"tooltipField": "name"}),
        Column(
            "dependable_kw",
            "Dependable kW",
            "number",
            2,
            f"What the house takes out of {WINDOW} on 9 days in 10. It is often 0 for one house, "
            "as few run a large load every evening.",
            width=112,
        ),
        Column("mean_kw", "Mean kW", "number", 2, "What it takes out on the average day.", 76),
        Column("days", "Days replayed", "count", hint="Those with all that moves known.", width=90),
        Column(
            "saving_a_day",
            f"Saving a day ({EXAMPLE_TARIFF.currency})",
            "number",
            2,
            "At the example time-of-use tariff, whose prices are made up.",
        ),
        Column(
            "predictability",
            "Predictability",
            "percent",
            hint="How close the window’s load came to its day-ahead forecast: 100% less the "
            "error, as a share of the load.",
            width=120,
        ),
        Column("predicted_days", "Days predicted", "count", width=94),
        Column(
            "coverage",
            "Hours observed",
            "percent",
            hint="Data quality: the share of its meters’ hours with at least 30 known minutes.",
            width=94,
        ),
        Column("window_kw", "Load in the window (kW)", "number", 2, "As metered, on average."),
        Column(
            "rebound_kw",
            "Rebound (kW)",
            "number",
            2,
            "The rise in the highest half hour outside the window, on the average day.",
        ),
        Column("moved", "What moves", width=230, options={"tooltipField": "moved"}),
        Column(
            "daily_kwh", "Use a day (kWh)", "number", 1, "Its total, or else its loads’ sum.", 90
        ),
        Column("appliances", "Appliances", "count"),
        Column("rules", "Proven rules", "count"),
        Column("first_day", "First day", "day", width=110),
        Column("last_day", "Last day", "day", width=110),
        Column("timezone", "Time zone"),
    )
}

# The others would make the list scroll. They are exported, and shown side by side.
_FACTS = ("name", "days", "coverage", "moved")
_IN_LIST = (*_FACTS, "dependable_kw", "mean_kw", "saving_a_day", "predictability", "daily_kwh")
LISTED = [
    each if field in _IN_LIST else replace(each, options={"hide": True})
    for field, each in FIGURES.items()
]

CHOSEN = [
    FIGURES["name"],
    Column("shared_kw", "Mean kW on the shared days", "number", 2, width=130),
    Column("share", "Share of the total", "percent", 1),
    FIGURES["dependable_kw"],
    FIGURES["moved"],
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
    Column("houses", "Houses", "count", hint="Those in which the link is proven.", width=80),
    Column("of_houses", "Of houses with both", "count", width=96),
    Column("share", "Share", "percent", width=76),
    Column(
        "clear",
        "Not weak in",
        "count",
        hint="A weak link may show no more than that somebody was at home.",
        width=84,
    ),
    Column(
        "ratio", "Times chance", "number", digits=1, hint="The median over the houses.", width=80
    ),
    Column("kw", "kW together", "number", digits=2, hint="The median over the houses.", width=88),
    Column("when", "Usual hours (local)", width=150, options={"tooltipField": "when"}),
]
