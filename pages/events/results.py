"""The answer, the charts and the tables, which a house's page and a group's share."""

from collections.abc import Callable
from functools import partial
from math import nan
from typing import Any

import dash_mantine_components as dmc
from dash import ClientsideFunction, Input, Output, callback, clientside_callback, html
from dash.development.base_component import Component

from components.base.blocks import (
    card,
    changer,
    chips,
    clearable,
    controls,
    folded,
    notice,
    pending,
    side_by_side,
    term,
)
from components.charts.figures import graph
from components.controls.day_controls import options
from components.controls.downloads import download_buttons
from components.events import answer, charts, tables
from pages.framework.downloading import on_download
from pages.framework.table import Sheet, Table
from pages.framework.view import Stored, View
from services.views.downloads import Download
from services.views.events.shown import ALL, EventsQuery, Shown

_GAPS = {"0": "Up to the start"} | {str(each): f"Up to {each} h before" for each in range(1, 13)}
_GAPS |= {"none": "None"}
_GAP = (
    "A baseline is adjusted to the use on the event’s own day. Pre-cooling or pre-heating would "
    "raise it, and pass for a reduction: choose a time before that began."
)
_RANGES = (
    "Ranges hold the truth 8 times in 10, judged by like days with no event. Grey bars are "
    "within noise."
)


class Results:
    """The cards of one view. `shown_of` gives what its state asks for."""

    def __init__(
        self,
        view: View[Any],
        shown_of: Callable[[Stored], Shown],
        is_group: bool,
        *refreshes: Input,
    ) -> None:
        self._view, self._shown_of, self._is_group = view, shown_of, is_group
        self._unit = "kW a participant" if is_group else "kW"
        asked = view.query.model_fields.keys() - view.query.view_only()
        follows, kind = view.part("figures", asked), view.control_id("kind")
        listing = view.part("listing", (asked - {"event"}) | {"sort"})
        self._events = Table(view, "table", self._event_sheet, "sort", listing, refreshes=refreshes)
        self._shares = Table(view, "shares", self._share_sheet, "share_sort", refreshes=refreshes)
        callback(
            Output(self._id("answer"), "children"),
            Output(self._id("baselines"), "children"),
            Output(kind, "data"),
            Output(kind, "placeholder"),
            follows,
            *refreshes,
        )(self._draw)
        callback(
            Output(self._id("appliances"), "children"),
            Output(self._id("appliance-card"), "hidden"),
            follows,
            *refreshes,
        )(self._draw_appliances)
        view.move_on(Input(self._events.id, "cellClicked"))(self._choose)
        scroll = ClientsideFunction("events", "showAnswer")
        clientside_callback(scroll, view.part("scroll", {"event"}), prevent_initial_call=True)
        on_download(view, self._id("hours"), partial(self._download, "events"))
        on_download(view, self._id("summary"), partial(self._download, "event_summary"))

    def layout(
        self, query: EventsQuery, removal: Any, plan_controls: Any = None
    ) -> list[Component]:
        """Return the cards, with `removal` by the answer and `plan_controls` by the appliances."""
        control = partial(self._view.control, query=query)
        kind = dmc.Select(
            **control("kind"),
            label="Events",
            data=[query.kind] if query.kind else [],
            searchable=True,
            limit=100,
            className="has-default",
            **clearable("Clear the name"),
            w=180,
        )
        baseline = dmc.Select(
            **control("baseline"), label="Baseline", data=options(tables.BASELINES), w=170
        )
        gap = dmc.Select(
            **control("gap", text=True),
            label=term("Same-day adjustment", _GAP),
            data=options(_GAPS),
            w=170,
        )
        return [
            card(
                "",
                pending(self._id("answer"), charts.HEIGHT + 120),
                dmc.Group(
                    [controls(kind, baseline, gap, removal), download_buttons(self._id("hours"))],
                    justify="space-between",
                    align="end",
                ),
            ),
            card(
                "Each event",
                self._events.layout(clickable=True),
                about="Choose one to see it above. By chance alone, one in five would seem to "
                "have an effect.",
            ),
            card(
                "Baselines side by side",
                html.Div(pending(self._id("baselines"), 160), className="unwrapped"),
                about="Coload’s model and the grid operators’ two. Trust the one that errs least.",
                actions=download_buttons(self._id("summary")),
            ),
            card(
                "By end use, in all" if self._is_group else "By appliance",
                pending(self._id("appliances"), 300),
                folded("As a table", self._shares.layout(), is_open=bool(query.share_sort)),
                about="Each against its own baseline. The rest is unmetered load, and the "
                "baselines’ disagreement.",
                actions=plan_controls,
                id=self._id("appliance-card"),
            ),
        ]

    def _id(self, part: str) -> str:
        return f"{self._view.name}-{part}"

    def _draw(self, stored: Stored, *_: object) -> tuple[Any, ...]:
        shown, title = self._shown_of(stored), f"Reduction ({self._unit})"
        query, names = shown.query, shown.by_name()
        labels = {ALL: "All"} | {name: name for name in shown.names}
        compared = [
            tables.baselines(shown.by_baseline(), query.baseline, title),
            tables.by_name(names, query.kind, title) if names else None,
        ]
        kinds = options(
            labels | ({kind: kind} if (kind := shown.asked.kind) not in (None, ALL) else {})
        )
        return self._answer(shown), compared, kinds, labels[query.kind or ALL]

    def _answer(self, shown: Shown) -> list[Any]:
        if not shown.chosen:
            return []
        found, hours, is_group = shown.delivery(), shown.hours(), self._is_group
        zone = shown.chosen_zone
        told = [
            html.P(answer.answer(shown.chosen, found, zone, is_group), className="answer"),
            dmc.Text(answer.aftermath(found, is_group)) if found.events else None,
            chips(changer("Back to the mean event", {"event": None}))
            if shown.query.event
            else None,
            notice(" ".join(shown.notes)) if shown.notes and found.events else None,
        ]
        if not hours:
            return told
        load = charts.against_baseline(hours, zone, self._unit)
        cuts = charts.reductions(hours, zone, self._unit)
        both = side_by_side(
            graph(self._id("load"), "Actual use against its baseline", drawn=load),
            graph(self._id("reductions"), "Reduction by hour", drawn=cuts),
        )
        mean = "Hours that under half of the events have are left out." * (found.events > 1)
        return [*told, both, html.Div(f"{_RANGES} {mean}", className="quiet")]

    def _draw_appliances(self, stored: Stored, *_: object) -> tuple[list[Any], bool]:
        shown = self._shown_of(stored)
        if not (shares := shown.shares()):
            return [], True
        planned, name = shown.plan(shown.chosen), shown.study.name
        sentence = answer.by_appliance(shares, name, planned.get(shares[0].key, nan))
        chart = charts.by_appliance(shares, name, planned)
        drawn = graph(self._id("shares-chart"), "Reduction by appliance", drawn=chart)
        return [html.P(sentence, className="answer"), drawn], False

    def _event_sheet(self, stored: Stored) -> Sheet:
        shown = self._shown_of(stored)
        columns = tables.event_columns(shown.listed_zone, self._is_group)
        export = partial(shown.download, "event_results")
        return Sheet("events", columns, shown.event_rows(), export=export)

    def _share_sheet(self, stored: Stored) -> Sheet:
        shown = self._shown_of(stored)
        export = partial(shown.download, "event_appliances")
        return Sheet(
            "appliances", tables.share_columns(self._is_group), shown.share_rows(), export=export
        )

    def _choose(self, stored: Stored, clicked: dict[str, Any]) -> dict[str, Any]:
        # A link with an event and no kind lists every kind, which is not the table on show.
        shown = self._shown_of(stored)
        kind = shown.asked.kind if shown.query.kind == ALL else shown.query.kind
        return {"event": clicked["rowId"].partition("/")[0], "kind": kind}

    def _download(self, analysis: str, stored: Stored) -> Download:
        return self._shown_of(stored).download(analysis)
