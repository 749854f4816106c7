"""Links: those of a house that have been handed out and still work."""

from contextlib import suppress
from typing import Any
from urllib.parse import parse_qsl, urlsplit

import dash_mantine_components as dmc
from dash import ALL, Input, callback, ctx, dcc
from dash.development.base_component import Component

from components.base import words
from components.base.blocks import card, empty_state, plain_table
from components.base.messages import go_to
from pages.framework.confirmation import Confirmation
from pages.framework.house_view import QUERIES, HouseView
from pages.framework.view import Stored
from services.houses import groups
from services.houses.groups import KeptGroup
from services.runs import Run
from services.runtime.actor import Level, may
from services.sharing import links
from services.sharing.links import Link
from services.views.query import BadSetting, ViewQuery, as_text

SHOWN = 200

_FOR_GUESTS = (
    "Anybody who has one sees the rules that were shared, until it expires or is withdrawn."
)
_FOR_COLLEAGUES = "They work for whoever can sign in. While one is listed, its run is never pruned."
_FOR_GROUPS = "Each opens a group that this house is in, and keeps all of its houses' runs."

view = HouseView("links", ViewQuery, is_shareable=False)
withdrawal = Confirmation("links-withdrawal", "Withdraw")
group_withdrawal = Confirmation("group-withdrawal", "Withdraw")


@view.page("Links", icon="link", order=85)
def layout(run: Run, _: ViewQuery) -> list[Any]:
    live, kept = links.live_links(run), groups.kept_with(run.house_id)[:SHOWN]
    if not (live or kept):
        why = "Links appear here when somebody copies one, or makes one for a guest."
        return [empty_state("No links yet", why)]
    guests = [
        [each.label or words.DASH, *_row(each, words.day(each.expires_at))]
        for each in live
        if each.expires_at
    ]
    colleagues = [_row(each) for each in live if not each.expires_at][:SHOWN]
    headings = ["Opens", "Run", "Made by", "Made"]
    return [
        _card("For guests", _FOR_GUESTS, ["For", *headings, "Expires", "Action"], guests),
        _card("For colleagues", _FOR_COLLEAGUES, [*headings, "Action"], colleagues),
        _card("For groups", _FOR_GROUPS, ["Opens", "Run", "Action"], list(map(_group_row, kept))),
        withdrawal.layout(),
        group_withdrawal.layout(),
    ]


@callback(Input({"withdraw": ALL}, "n_clicks"), view.state, prevent_initial_call=True)
def ask_or_forget(_: list[int | None], stored: Stored) -> None:
    link_id, live = ctx.triggered_id["withdraw"], links.live_links(view.run_of(stored))
    if guests := next((each for each in live if each.id == link_id and each.expires_at), None):
        whose = f"the link for {guests.label}" if guests.label else "this guest link"
        losses = "It stops working at once, for whoever has it, and cannot be brought back."
        withdrawal.ask(f"Withdraw {whose}?", losses, link_id)
    else:  # A colleague's link goes on working.
        withdraw(link_id, stored)


def withdraw(link_id: str, stored: Stored) -> None:
    links.withdraw(view.run_of(stored), link_id)
    go_to(stored["address"])


withdrawal.action(view.state)(withdraw)


@callback(Input({"withdraw-group": ALL}, "n_clicks"), prevent_initial_call=True)
def ask_about_group(_: list[int | None]) -> None:
    losses = "Every link and saved view of this group stops working, and its runs may be pruned."
    group_withdrawal.ask("Withdraw this group?", losses, ctx.triggered_id["withdraw-group"])


@group_withdrawal.action(view.state)
def withdraw_group(group_id: str, stored: Stored) -> None:
    groups.withdraw(group_id)
    go_to(stored["address"])


def _card(title: str, about: str, headings: list[str], rows: list[Any]) -> Component | None:
    return card(title, plain_table(title, headings, rows), about=about) if rows else None


def _row(link: Link, *expires: str) -> list[Any]:
    label = "Withdraw" if expires else "Forget"
    opens = [
        dcc.Link(link.page.capitalize(), href=link.path),
        dmc.Text(", ".join(_settings(link)), className="quiet"),
    ]
    made = link.made_by, words.day(link.created_at)
    return [opens, link.run_number, *made, *expires, _action(label, {"withdraw": link.id})]


def _group_row(group: KeptGroup) -> list[Any]:
    opens = dcc.Link(words.counted(group.size, "house"), href=f"/portfolio?group={group.id}")
    return [opens, group.run_number, _action("Withdraw", {"withdraw-group": group.id})]


def _action(label: str, id_: dict[str, str]) -> Component | str:
    button = dmc.Button(label, id=id_, variant="subtle", size="compact-xs")
    return button if may(Level.ANALYST) else ""


def _settings(link: Link) -> list[str]:
    """Those that differ from the defaults. A link that can no longer be read lists them all."""
    values = dict(parse_qsl(urlsplit(link.path).query, keep_blank_values=True))
    with suppress(BadSetting):
        values = QUERIES.get(link.page, ViewQuery).parse(values).chosen()
    return [f"{name}: {as_text(to) or 'none'}" for name, to in values.items() if name != "run"]
