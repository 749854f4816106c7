"""Account: one's own password and API tokens."""

from typing import Any

import dash_mantine_components as dmc
from dash import ALL, Input, Output, State, callback, ctx, html
from dash.development.base_component import Component

from components.base import words
from components.base.blocks import ON_ENTER, card, controls, heading, plain_table, secret
from components.base.messages import go_to, notify
from pages.framework.confirmation import Confirmation
from pages.framework.password_change import PasswordChange
from pages.framework.routing import page
from services.access import passwords, tokens
from services.access.users import PASSWORD_LENGTHS, HasTokens
from services.runtime.actor import Level, actor

revocation = Confirmation("token-revocation", "Revoke for good")
change = PasswordChange("password-change")
_PASSWORDS = State("old-password", "value"), State("new-password", "value")


@page("/account", "Account", icon="account", order=95, needs=Level.VIEWER, needs_account=True)
def layout(**_: Any) -> list[Any]:
    sign_out = html.Form(
        html.Button("Sign out", className="link-button default"), action="/logout", method="POST"
    )
    password = controls(
        dmc.PasswordInput(id="old-password", label="Present password", w=220),
        dmc.PasswordInput(id="new-password", label="New password", w=220, **ON_ENTER),
        dmc.Button("Change password", id="change-password", variant="default"),
    )
    purpose = dmc.TextInput(
        id="token-label", label="What it is for", placeholder="Nightly upload", w=220, **ON_ENTER
    )
    token = controls(purpose, dmc.Button("Make a token", id="make-token", variant="default"))
    return [
        heading("Account", f"Signed in as {actor().name} ({actor().level.name.lower()})", sign_out),
        card(
            "API tokens",
            html.Div(_tokens(), id="tokens", className="stack"),
            token,
            about="A token lets a program do through the API what you may do.",
        ),
        card(
            "Password",
            password,
            about=f"At least {PASSWORD_LENGTHS[0]} characters. Changing it signs you out "
            "everywhere, and asks whether your API tokens should end.",
        ),
        revocation.layout(),
        change.layout(),
    ]


@callback(
    Input("change-password", "n_clicks"),
    Input("new-password", "n_submit"),
    *_PASSWORDS,
    prevent_initial_call=True,
)
def change_password(_clicks: int, _submits: int, old: str | None, new: str | None) -> None:
    try:
        _change_password(old, new)
    except HasTokens as held:
        change.ask_about(held)


@change.action(*_PASSWORDS, change.keep)
def change_password_as_agreed(_: str, old: str | None, new: str | None, keep_tokens: bool) -> None:
    _change_password(old, new, keep_tokens)


def _change_password(old: str | None, new: str | None, keep_tokens: bool | None = None) -> None:
    passwords.change_own_password(old or "", new or "", keep_tokens)
    notify("Your password is changed.")
    go_to("/account")  # which now leads through the login page


@callback(
    Output("tokens", "children"),
    Input("make-token", "n_clicks"),
    Input("token-label", "n_submit"),
    State("token-label", "value"),
    prevent_initial_call=True,
)
def make_token(_clicks: int, _submits: int, label: str | None) -> list[Any]:
    made = tokens.new_api_token(label or "API token")
    return [*_tokens(), secret("Copy the token now: it is not shown again.", made)]


@callback(Input({"revoke-token": ALL}, "n_clicks"), prevent_initial_call=True)
def ask_before_revoking(_: list[int | None]) -> None:
    if ctx.triggered[0]["value"]:  # Drawing the buttons calls this too.
        token = tokens.own_api_token(ctx.triggered_id["revoke-token"])
        losses = "A program that uses it will be refused until it is given a new one."
        revocation.ask(f"Revoke the token “{token.label}”?", losses, token.id)


@revocation.action()
def revoke_token(token_id: str) -> None:
    tokens.revoke_api_token(token_id)
    go_to("/account")


def _tokens() -> list[Component]:
    rows = [
        [
            each.label,
            words.day(each.created_at),
            dmc.Button("Revoke", id={"revoke-token": each.id}, variant="subtle", size="xs"),
        ]
        for each in tokens.own_api_tokens()
    ]
    return [plain_table("API tokens", ["For", "Made", "Action"], rows)] if rows else []
