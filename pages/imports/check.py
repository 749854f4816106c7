"""What an append would do to its house, and why it may not belong there."""

from datetime import date
from itertools import groupby

from dash import html
from dash.development.base_component import Component

from components.base import words
from components.base.blocks import bullets, card, folded, notice, plain_table
from services.intake.appends import AppendCheck, Preview
from services.intake.review import objections
from services.runs import Run

_TITLE = "What this would change"
_OPEN_ROWS = 8


def layout(preview: Preview, base: Run) -> Component | None:
    """Return the card of an append's check, or None while a question is open."""
    if preview.problem:
        return notice(preview.problem, problem=True)
    if preview.check is None:
        return None
    doubt = None
    if reasons := objections(preview):
        verdict = html.Strong(f"This does not seem to belong to {base.house_name}.")
        doubt = notice([verdict, bullets(reasons)], problem=True)
    about = "" if preview.run_id == base.id else "The house has changed since this was checked."
    answer = html.P(_answer(preview.check), className="answer")
    return card(_TITLE, doubt, answer, _replaced(preview.check), about=about, id="import-check")


def _answer(check: AppendCheck) -> str:
    added = [
        f"{words.counted(len(items), what)}{rest} ({words.some(names)})"
        for items, what, rest, names in (
            (check.new_days, "new day", "", _spans(check.new_days)),
            (check.filled_days, "stored day", " made fuller", _spans(check.filled_days)),
            (check.new_channels, "new channel", "", list(check.new_channels)),
        )
        if items
    ]
    if not added and not check.replaced:
        return "The house has readings for all of this already, and they agree."
    replaced = "No stored reading would be replaced."
    if check.replaced:
        channels = words.counted(len(check.replaced), "channel")
        replaced = f"Stored readings of {channels} would be replaced."
    return f"{words.listed(added) or 'No new days'}. {replaced}"


def _spans(days: tuple[date, ...]) -> list[str]:
    """Return each run of consecutive days in words."""
    runs = groupby(enumerate(days), key=lambda pair: pair[1].toordinal() - pair[0])
    spans = ([day for _, day in run] for _, run in runs)
    return [words.span(each[0], each[-1]) for each in spans]


def _replaced(check: AppendCheck) -> Component | None:
    rows = [
        [
            each.name,
            words.span(each.first_day, each.last_day),
            f"{each.minutes:,}",
            *(
                words.DASH if kwh is None else words.amount(kwh)
                for kwh in (each.kwh_before, each.kwh_after)
            ),
        ]
        for each in check.replaced
    ]
    headings = ["Channel", "Days", "Minutes that differ", "kWh stored", "kWh in the files"]
    table = plain_table("Replaced readings", headings, rows)
    if len(rows) > _OPEN_ROWS:
        return folded("Each channel's replaced readings", table)
    return table if rows else None
