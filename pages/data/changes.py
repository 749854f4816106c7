"""What a run changed: in the house's rules, and in how much each appliance is used."""

import pandas as pd
from dash import html
from dash.development.base_component import Component

from components.base import words
from components.base.blocks import card, link_button
from components.controls.grid import Column
from components.rules.measures import comparison_columns
from pages.data.view import view
from pages.framework.table import Sheet, Table
from pages.framework.view import Stored
from services.results.changes import Changes
from services.runs import Run
from services.views import data
from services.views.query import house_path
from services.views.rules.query import RulesQuery

_USE = [
    Column("appliance", "Appliance", width=150),
    Column("kwh_change", "Change in kWh a day", "number", 2),
    Column("kwh_before", "kWh a day before", "number", 2),
    Column("kwh_after", "kWh a day after", "number", 2),
    Column("hours_on_before", "Hours on a day before", "number", 1),
    Column("hours_on_after", "Hours on a day after", "number", 1),
]


def _rules_sheet(stored: Stored) -> Sheet:
    run = view.run_of(stored)
    columns, found = comparison_columns("hour", run.house.timezone), data.changes(run)
    rules = found.rules if found else pd.DataFrame(columns=[each.field for each in columns])
    named = {side: rules[side].map(run.names) for side in ("antecedent", "consequent")}
    return Sheet("changes", columns, rules.assign(**named))


def _use_sheet(stored: Stored) -> Sheet:
    return Sheet("use", _USE, data.use_table(view.run_of(stored)))


rules_table = Table(view, "changes", _rules_sheet)
use_table = Table(view, "use", _use_sheet, sort="use_sort")


def layout(run: Run) -> list[Component | None]:
    changes = data.changes(run)
    return [_rules(run, changes), _use(run)] if changes else []


def _rules(run: Run, changes: Changes) -> Component:
    now, was = run.info.summary, changes.since.summary
    compare = None
    if changes.turn and not now.note:
        query = RulesQuery(run=run.pin, tab="compare", before_end=changes.turn)
        path = house_path(run.house_id, "rules", query)
        compare = link_button("Compare the new days with the old", path, "light", "xs")
    rules = changes.sentence if now.rules or was.rules else "No rule is proven yet."
    return card(
        f"What run {run.info.number} changed",
        html.P(_grown(changes) + rules, className="answer"),
        None if changes.rules.empty else rules_table.layout(),
        actions=compare,
    )


def _grown(changes: Changes) -> str:
    growth = changes.growth
    days, hours, lost = len(growth.days), growth.completing_hours, growth.lost_days
    if not changes.is_upload:  # Days that only moved are neither new nor lost.
        days, hours, lost = max(days - lost, 0), 0, max(lost - days, 0)
    gains = [words.counted(days, "day")] if days else []
    if hours:
        gains.append(f"{words.counted(hours, 'hour')} of days that it had in part")
    grown = f"The record has grown by {', and by '.join(gains)}. " if gains else ""
    return grown + (f"The record has lost {words.counted(lost, 'day')}. " if lost else "")


def _use(run: Run) -> Component | None:
    if (use := data.use_table(run)).empty:
        return None
    answer = None
    if use["kwh_change"].notna().any():
        before, after, most = use["kwh_before"].sum(), use["kwh_after"].sum(), use.iloc[0]
        text = (
            f"These appliances used {words.amount(after)} kWh a day in the new days, against "
            f"{words.amount(before)} before."
        )
        if (was := words.amount(most.kwh_before)) != (now := words.amount(most.kwh_after)):
            text += f" The largest change is in {most.appliance}: from {was} to {now} kWh a day."
        answer = html.P(text, className="answer")
    about = (
        "The new days against all that the house had, for the appliances that were metered in both."
    )
    return card("Use in the new days", answer, use_table.layout(), about=about)
