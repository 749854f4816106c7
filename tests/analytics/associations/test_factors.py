import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from analytics.associations.factors import slot_range, slot_runs, slots_text


@pytest.mark.parametrize(
    ("factor", "slots", "text"),
    [
        ("hour", [21], "21–22 h"),
        ("hour", [23, 20, 21, 22], "20–24 h"),
        ("hour", [0, 1, 7, 22, 23], "7–8, 22–2 h"),
        ("hour", [17, 18, 19], "17–20 h"),
        ("hour", range(24), "all day"),
        ("weekday", [1, 6, 7], "Saturday–Monday"),
        ("week", [3, 4, 5, 9], "week 3–5, 9"),
        ("month", [12, 1, 2], "December–February"),
        ("season", [1, 3], "winter, summer"),
    ],
)
def test_slots_in_words(factor, slots, text):
    assert slots_text(factor, slots) == text


@settings(derandomize=True, database=None, deadline=None)
@given(st.sets(st.integers(0, 23), max_size=23))
def test_runs_hold_each_hour_once_and_cannot_be_joined(hours):
    runs = slot_runs("hour", hours)
    assert sorted(hour for run in runs for hour in slot_range("hour", *run)) == sorted(hours)
    assert all((last + 1) % 24 not in hours for _, last in runs)
