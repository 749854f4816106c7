import pytest

from analytics.model.events import Event
from services.views.events.shown import EventsQuery


@pytest.mark.parametrize(
    ("names", "asked", "kind"),
    [
        (["low", "high", "low", "high"], {}, "high"),
        (["low", "high", "low", "high"], {"kind": "low"}, "low"),
        (["low", "high", "low", "high"], {"kind": "(all)"}, "(all)"),
        (["low", "high", "low", "high"], {"event": "2024-01-01T17:00"}, "(all)"),
        (["first", "second", "third"], {}, "(all)"),
        (["heat", "heat"], {"kind": "removed"}, "(all)"),
        ([], {}, "(all)"),
    ],
)
def test_the_page_opens_on_one_kind_only_where_names_are_kinds(names, asked, kind):
    events = [Event(at, at + 1, name) for at, name in enumerate(names)]
    assert EventsQuery.parse(asked).among(events).kind == kind
