"""Adding events by hand or from a file, and removing them."""

from collections.abc import Callable, Sequence
from typing import Any

import dash_mantine_components as dmc
from dash import ALL, Input, Output, State, callback, ctx, dcc, html, set_props
from dash.development.base_component import Component

from components.base import words
from components.base.blocks import ON_ENTER, card, controls, plain_table
from components.base.messages import go_to, notify
from components.controls.dropzone import dropzone
from pages.framework.confirmation import Confirmation
from pages.framework.view import Stored, View
from services.calendars import Batch
from services.errors import InputError
from services.houses import events
from services.houses.events import Change
from services.intake.events import add_uploaded
from services.runs import open_run
from services.views.events.shown import Shown, kind_after

BATCHES_SHOWN = 10
_FILE = "CSV, Excel or Parquet, with the columns start and end, and perhaps name."


class Editing:
    """The controls of one view. `houses_of` gives the ids of the houses that its state chooses."""

    def __init__(
        self,
        view: View[Any],
        houses_of: Callable[[Stored], Sequence[str]],
        shown_of: Callable[[Stored], Shown],
    ) -> None:
        self._view, self._houses_of, self._shown_of = view, houses_of, shown_of
        self._removal = Confirmation(self._id("removal"), "Remove")
        self._taking_back = Confirmation(self._id("taking-back"), "Remove")
        boxes = [self._id(each) for each in ("start", "end", "name")]
        callback(
            Input(self._id("add"), "n_clicks"),
            *(Input(each, "n_submit") for each in boxes),
            *(State(each, "value") for each in boxes),
            view.state,
            running=[(Output(self._id("add"), "disabled"), True, False)],
            prevent_initial_call=True,
        )(lambda *values: self._add(*values[-4:]))
        for trigger, function in (
            (Input(self._id("uploaded"), "data"), self._add_files),
            (Input(self._id("remove"), "n_clicks"), self._ask_to_remove),
            (Input({self._id("batch"): ALL}, "n_clicks"), self._ask_to_take_back),
        ):
            callback(trigger, view.state, prevent_initial_call=True)(function)
        callback(Output(self._id("removing"), "hidden"), view.part("chosen", {"event"}))(
            lambda stored: not view.query_of(stored).event
        )
        self._removal.action(view.state)(self._remove)
        self._taking_back.action(view.state)(self._take_back)

    def layout(self, about: str, batches: Any) -> Component:
        """Return the card that adds events, with what `batches` gave or a place for it."""
        boxes = [
            dmc.TextInput(id=self._id(label.lower()), label=label, placeholder=hint, **ON_ENTER)
            for label, hint in {
                "Start": "2024-07-15 17:00",
                "End": "20:00",
                "Name": "Optional",
            }.items()
        ]
        add = dmc.Button("Add the event", id=self._id("add"), className="acts-once")
        return card(
            "Add events",
            controls(*boxes, add),
            dropzone("Or drop a file of events", formats=_FILE, store=self._id("uploaded")),
            dcc.Store(self._id("uploaded")),
            batches,
            self._removal.layout(),
            self._taking_back.layout(),
            about=about,
        )

    def remove_button(self) -> Component:
        """Return the button that removes the chosen event, which shows while there is one."""
        button = dmc.Button("Remove this event", id=self._id("remove"), variant="default")
        return html.Div(button, id=self._id("removing"), hidden=True)

    def batches(self, house_ids: Sequence[str]) -> Component | None:
        """Return the latest uploads and entries, each with a button that removes its events."""
        stored = events.list_events(house_ids)

        def row(batch: Batch) -> list[Any]:
            own = sorted({each.event for each in stored if each.batch == batch})
            what = words.counted(len(own), "event")
            if len(own) == 1:
                what = f"{own[0].described(zone)} ({zone})"
            button = dmc.Button(
                "Remove", id={self._id("batch"): batch.id}, variant="subtle", size="xs"
            )
            return [batch.name, words.day(batch.added_at), what, button]

        if not stored:
            return None
        zone = open_run(house_ids[0]).info.summary.timezone
        rows = list(map(row, events.list_batches(house_ids)[:BATCHES_SHOWN]))
        return plain_table("Added", ["Added", "On", "Events", "Action"], rows)

    def _id(self, part: str) -> str:
        return f"{self._view.name}-{part}"

    def _add(self, start: str | None, end: str | None, name: str | None, stored: Stored) -> None:
        if not (start and end):
            raise InputError("Give the start, as in 2024-07-15 17:00, and the end, as in 20:00.")
        self._show(events.add_event(self._houses_of(stored), start, end, name or ""), stored)

    def _add_files(self, uploaded: dict[str, Any], stored: Stored) -> None:
        problems = []
        for upload_id in uploaded["ids"]:
            try:
                self._show(add_uploaded(upload_id, self._houses_of(stored)), stored)
            except InputError as error:
                problems.append(str(error))
        if said := " ".join(problems):  # It stays on show, as it names a row to mend.
            set_props("upload-problem", {"hidden": False, "children": said})
            notify(said, problem=True)

    def _ask_to_remove(self, _: int, stored: Stored) -> None:
        if (shown := self._shown_of(stored)).query.event:
            event = shown.chosen[0].event
            question = f"Remove the event of {event.described(shown.chosen_zone)}?"
            self._removal.ask(question, self._losses(stored), str(event.start))

    def _ask_to_take_back(self, _: object, stored: Stored) -> None:
        if ctx.triggered[0]["value"]:  # and not just drawn
            batch_id = ctx.triggered_id[self._id("batch")]
            self._taking_back.ask("Remove these events?", self._losses(stored), batch_id)

    def _losses(self, stored: Stored) -> str:
        houses = words.counted(len(self._houses_of(stored)), "house")
        return f"Such days become ordinary ones in {houses}. Copied links keep their events."

    def _remove(self, start: str, stored: Stored) -> None:
        self._show(events.remove_events(self._houses_of(stored), [int(start)]), stored)

    def _take_back(self, batch_id: str, stored: Stored) -> None:
        self._show(events.take_back(batch_id, self._houses_of(stored)), stored)

    def _show(self, change: Change, stored: Stored) -> None:
        """Open the page afresh, on the latest events."""
        notify(change.sentence)
        query = self._view.query_of(stored)
        pins = {"run", "group", "event"} & self._view.query.model_fields.keys()
        kind = kind_after(change, self._houses_of(stored), query.kind)
        go_to(stored["path"] + query.changed(**dict.fromkeys(pins), kind=kind).search())
