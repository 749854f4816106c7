"""A bill, in a sentence and a table."""

from dash import html
from dash.development.base_component import Component

from analytics.flexibility.bills import Bill, Billing
from analytics.flexibility.impact import LoadImpact
from analytics.flexibility.tariffs import EXAMPLE_TARIFF, NO_CURRENCY
from analytics.model.clock import HOURS, to_date
from components.base import words
from components.base.blocks import plain_table
from components.base.units import money

NOTABLE_GAP_HOURS = 1  # up to which a clock change explains what is missing


def bill_parts(billing: Billing, impact: LoadImpact) -> list[Component]:
    """Return what the tariff saves by itself and what the plan adds, with what is billed."""
    bill, currency = billing.bill(impact), billing.tariff.currency
    if not len(bill.days):
        return [html.P("The house’s total was not metered on these days, so they have no bill.")]
    events = words.counted(len(impact.days), "day")
    steps = [
        ("At the flat price", bill.flat, None),
        ("At time-of-use prices", bill.time_of_use, bill.tariff_saving),
        (f"With the plan on {events}", bill.planned, bill.shifting_saving),
    ]
    rows = [
        [step, money(cost, currency), words.DASH if saving is None else money(saving, currency)]
        for step, cost, saving in steps
    ]
    said = (
        f"With nothing moved, time-of-use prices {_effect(bill.tariff_saving, currency)}. "
        f"The plan would then {_effect(bill.shifting_saving, currency)}."
    )
    return [
        html.P(said, className="answer"),
        plain_table("The bill", ["Step", "Bill", "Saved by this step"], rows),
        html.P(_basis(billing, bill), className="quiet"),
    ]


def _effect(saving: float, currency: str) -> str:
    if not round(saving, 2):
        return "save nothing"
    amount = money(abs(saving), currency)
    return f"save {amount}" if saving > 0 else f"cost {amount} more"


def _basis(billing: Billing, bill: Bill) -> str:
    what = "The whole house" if billing.supply.is_whole_house else "The metered appliances"
    days = words.counted(len(bill.days), "calendar day")
    first, last = (to_date(int(each)) for each in bill.days[[0, -1]])
    said = [f"{what}: {bill.kwh:,.1f} kWh on {days}, {words.span(first, last)}."]
    if (missing := HOURS * len(bill.days) - bill.hours) > NOTABLE_GAP_HOURS:
        said.append(f"Not metered, and so not billed: {missing:,.0f} hours of those days.")
    if round(bill.exported_kwh):
        said.append(f"Exports of {bill.exported_kwh:,.0f} kWh earn nothing here.")
    if billing.tariff == EXAMPLE_TARIFF:
        said.append(f"The prices are made up, and {NO_CURRENCY} stands for any currency.")
    return " ".join(said)
