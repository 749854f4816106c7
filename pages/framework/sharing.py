"""Passing a view on: copy its link, save it under a name, or make a link for a guest."""

from collections.abc import Callable
from typing import Any

import dash_mantine_components as dmc
from dash import ClientsideFunction, Input, Output, State, callback, clientside_callback, dcc, html
from dash.development.base_component import Component
from flask import request

from components.base.blocks import ON_ENTER, PASSES_ON, icon, secret
from components.base.messages import notify
from components.controls.day_controls import options
from pages.framework.view import Stored, View
from services.runs import Run
from services.runtime.actor import Level, actor, may
from services.sharing import links
from services.sharing.saved_views import save_view
from services.views.query import ViewQuery, house_path

_LIFETIMES = {"1": "A day", "7": "A week", "30": "30 days", "90": "90 days"}


class CopyLink:
    """A button that copies the pinned link which `path_of` makes of the view at each click.

    So no page waits for pinning.
    """

    def __init__(self, view: View[Any], path_of: Callable[[Stored], str]) -> None:
        self._path_of = path_of
        self._id, self._link, self._label = (
            f"{view.name}-{part}" for part in ("copy", "copy-link", "copy-label")
        )
        callback(
            Output(self._link, "data"),
            Input(self._id, "n_clicks"),
            view.state,
            running=[(Output(self._id, "loading"), True, False)],
            prevent_initial_call=True,
        )(self._pin)
        clientside_callback(
            ClientsideFunction("copying", "deliver"),
            Input(self._link, "data"),
            prevent_initial_call=True,
        )

    def button(self) -> Component:
        """Return the button, for the page's heading."""
        label = html.Span("Copy link", id=self._label, className="after-icon")
        classes = f"copies-later {PASSES_ON}"
        button = dmc.Button([icon("link"), label], id=self._id, className=classes, miw=140)
        return html.Div([button, dcc.Store(self._link)])

    def _pin(self, clicks: int, stored: Stored) -> dict[str, Any]:
        # The count tells a second click from the first, whose link may be the same.
        return {"link": address(self._path_of(stored)), "label": self._label, "clicks": clicks}


class Sharing:
    """The buttons that pass on a view of a run, which `read` gets from the view's state."""

    def __init__(
        self, view: View[Any], read: Callable[[Stored], tuple[Run, ViewQuery]], with_guests: bool
    ) -> None:
        self._name, self._read_as_shown, self._with_guests = view.name, read, with_guests
        self._copy = CopyLink(view, self._copied_path)
        callback(
            Output(self._id("saving"), "opened"),
            Input(self._id("save"), "n_clicks"),
            Input(self._id("save-name"), "n_submit"),
            State(self._id("save-name"), "value"),
            view.state,
            prevent_initial_call=True,
        )(self._save)
        if with_guests:
            callback(
                Output(self._id("guest-link"), "children"),
                Output(self._id("guest-label"), "value"),
                Input(self._id("invite"), "n_clicks"),
                State(self._id("guest-label"), "value"),
                State(self._id("guest-days"), "value"),
                view.state,
                prevent_initial_call=True,
            )(self._invite)
            # A link that stayed on show would pass for one to the view as it is now.
            clientside_callback(
                ClientsideFunction("navigation", "forgetLink"),
                Output(self._id("guest-link"), "children", allow_duplicate=True),
                Input(self._id("inviting"), "opened"),
                view.input,
                prevent_initial_call=True,
            )

    def buttons(self) -> list[Component | None]:
        """Return those that the visitor may use."""
        # The local app answers only to its own computer, so no guest could reach it.
        may_invite = self._with_guests and may(Level.ANALYST) and actor().user_id
        return [
            self._saving() if may(Level.ANALYST) else None,
            self._inviting() if may_invite else None,
            self._copy.button(),
        ]

    def _read(self, stored: Stored) -> tuple[Run, ViewQuery]:
        run, query = self._read_as_shown(stored)
        return run, query.resolved(run)

    def _copied_path(self, stored: Stored) -> str:
        run, query = self._read(stored)
        links.note_copied(run, self._name, query)
        return house_path(run.house_id, self._name) + query.pinned(run.pin)

    def _id(self, part: str) -> str:
        return f"{self._name}-{part}"

    def _saving(self) -> Component:
        name = dmc.TextInput(
            id=self._id("save-name"),
            label="Name this view",
            classNames={"input": PASSES_ON},
            w=220,
            **ON_ENTER,
        )
        save = dmc.Button("Save", id=self._id("save"), className=PASSES_ON)
        form = dmc.Group([name, save], align="end", gap="xs")
        return _popover(self._id("saving"), "Save view", "bookmark", form)

    def _inviting(self) -> Component:
        lifetime = dmc.SegmentedControl(
            id=self._id("guest-days"), data=options(_LIFETIMES), value="7", size="xs"
        )
        form = [
            dmc.Text("“Copy link” is for colleagues, who sign in."),
            dmc.Text(
                "A guest link needs no account. Whoever has it sees the rules on this tab, as "
                "they are filtered now, and no others. Rules still show a household's routine."
            ),
            dmc.TextInput(
                id=self._id("guest-label"),
                label="Who is it for?",
                placeholder="Optional. It tells links apart.",
            ),
            lifetime,
            dmc.Button("Make a guest link", id=self._id("invite"), className=PASSES_ON),
            html.Div(id=self._id("guest-link"), className="stack"),
        ]
        return _popover(self._id("inviting"), "Share", "team", dmc.Stack(form, gap="xs", w=320))

    def _save(self, _clicks: int, _submits: int, name: str | None, stored: Stored) -> bool:
        run, query = self._read(stored)
        save_view(run, name or "", self._name, query)
        notify("Saved. The house's saved views are on its Overview.")
        return False

    def _invite(
        self, _: int, label: str | None, days: str, stored: Stored
    ) -> tuple[Component, str]:
        path = links.new_guest_link(*self._read(stored), int(days), label or "")
        warning = "Copy it now: it is not shown again. Withdraw it on the Links page."
        return secret(warning, address(path)), ""


def address(path: str) -> str:
    """Return a path's whole address, as the visitor's browser knows this server."""
    return (request.origin or request.host_url.rstrip("/")) + path


def _popover(id_: str, label: str, icon_name: str, content: Component) -> Component:
    opener = dmc.Button(label, variant="default", leftSection=icon(icon_name))
    return dmc.Popover(
        [dmc.PopoverTarget(opener), dmc.PopoverDropdown(content)],
        id=id_,
        position="bottom-end",
        trapFocus=True,
        keepMounted=True,
        withRoles=False,  # It would put them on a wrapper, where they are not allowed.
    )
