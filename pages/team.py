"""Team: accounts and the audit log, for admins."""

from typing import Any

import dash_mantine_components as dmc
import pandas as pd
from dash import ALL, Input, State, callback, ctx
from dash.development.base_component import Component

from components.base import words
from components.base.blocks import ON_ENTER, aria, card, controls, folded, heading, plain_table
from components.base.messages import go_to, notify
from components.controls.grid import Column
from pages.framework.confirmation import Confirmation
from pages.framework.password_change import PasswordChange
from pages.framework.routing import page
from pages.framework.table import Sheet, Table
from pages.framework.view import Stored, View
from services.access import audit, users
from services.access.users import HasTokens, User
from services.runtime.actor import ROLES, Level
from services.views.query import SortedQuery

view = View("team", SortedQuery)
removal = Confirmation("user-removal", "Remove for good")
reset = PasswordChange("password-reset")

_EVENTS = [
    Column("at", "When (UTC)", width=172),
    Column("who", "Who", width=90),
    Column("action", "Did"),
    Column("subject", "What", width=420),
]


def _log(_: Stored) -> Sheet:
    rows = [(f"{e.at:%Y-%m-%d %H:%M:%S}", e.who, e.action, e.subject) for e in audit.entries()]
    table = pd.DataFrame(rows, columns=[each.field for each in _EVENTS])
    return Sheet("Coload audit log", _EVENTS, table)


log = Table(view, "log", _log)


@page("/team", "Team", icon="team", order=90, needs=Level.ADMIN, needs_account=True)
def layout(**values: Any) -> list[Any]:
    everybody = users.list_users()
    add = controls(
        dmc.TextInput(id="user-name", label="User name", w=200),
        dmc.Select(id="user-role", label="Role", data=list(ROLES), value="analyst", w=130),
        dmc.PasswordInput(id="user-password", label="First password", w=200, **ON_ENTER),
        dmc.Button("Add user", id="add-user"),
    )
    manage = controls(
        dmc.Select(id="managed", label="User", data=[each.name for each in everybody], w=200),
        dmc.PasswordInput(id="managed-password", label="Their new password", w=200),
        dmc.Button("Set password", id="set-password", variant="default"),
        dmc.Button("Remove user…", id="remove-user", color="red.9"),
    )
    roles = "Viewers look and export. Analysts also upload, edit and delete. Admins manage users."
    return [
        *view.stores("/team", SortedQuery.parse(values)),
        heading("Team", words.counted(len(everybody), "account")),
        card(
            "Accounts",
            plain_table("Accounts", ["User", "Role", "Since"], [_row(each) for each in everybody]),
            add,
            folded("Reset a password, or remove a user", manage),
            about=roles,
        ),
        card("Audit log", log.layout(), about="Who uploaded, shared, exported and deleted what."),
        removal.layout(),
        reset.layout(),
    ]


@callback(
    Input("add-user", "n_clicks"),
    Input("user-password", "n_submit"),
    State("user-name", "value"),
    State("user-role", "value"),
    State("user-password", "value"),
    prevent_initial_call=True,
)
def add_user(
    _clicks: int, _submits: int, name: str | None, role: str, password: str | None
) -> None:
    users.add_user(name or "", role, password or "")
    go_to("/team")


@callback(Input({"role-of": ALL}, "value"), prevent_initial_call=True)
def change_role(_: list[str]) -> None:
    go_to("/team")  # also after a refusal, to put the control back
    users.set_role(ctx.triggered_id["role-of"], ctx.triggered[0]["value"])


@callback(
    Input("set-password", "n_clicks"),
    State("managed", "value"),
    State("managed-password", "value"),
    prevent_initial_call=True,
)
def set_password(_: int, name: str | None, password: str | None) -> None:
    try:
        _set_password(name or "", password)
    except HasTokens as held:
        reset.ask_about(held)


def _set_password(name: str, password: str | None, keep_tokens: bool | None = None) -> None:
    users.set_password(name, password or "", keep_tokens)
    notify(f"The password of {name} is changed.")
    go_to("/team")


reset.action(State("managed-password", "value"), reset.keep)(_set_password)


@callback(Input("remove-user", "n_clicks"), State("managed", "value"), prevent_initial_call=True)
def ask_before_removing(_: int, name: str | None) -> None:
    held = users.check_removal(name or "")
    losses = (
        f"This ends their account, {words.counted(held.guest_links, 'guest link')} and "
        f"{words.counted(held.api_tokens, 'API token')}. Their houses and saved views stay. "
        "It cannot be undone."
    )
    removal.ask(f"Remove {name}?", losses, name or "")


@removal.action()
def remove_user(name: str) -> None:
    users.remove_user(name)
    notify(f"{name} has been removed.")
    go_to("/team")


def _row(user: User) -> list[str | Component]:
    role = dmc.Select(
        id={"role-of": user.name},
        data=list(ROLES),
        value=user.role,
        size="xs",
        w=120,
        **aria(f"Role of {user.name}"),
    )
    return [user.name, role, words.day(user.created_at)]
