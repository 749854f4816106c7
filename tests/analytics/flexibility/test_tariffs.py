from datetime import date

import numpy as np
import pytest

from analytics.flexibility.tariffs import Rate, Tariff
from analytics.model.clock import to_day

TARIFF = Tariff(
    "T",
    "円",
    flat=30,
    standard=25,
    rates=(
        Rate(23 * 60, 6 * 60 + 30, 10),
        Rate(17 * 60, 20 * 60, 50, "weekdays", "winter"),
        Rate(0, 0, -1, "weekends", "summer"),
    ),
)


@pytest.mark.parametrize(
    ("day", "hour", "is_southern", "price"),
    [
        ("2024-01-05", 6, False, 10),
        ("2024-01-05", 6.5, False, 25),
        ("2024-01-05", 19.5, False, 50),
        ("2024-01-05", 19.5, True, 25),
        ("2024-01-06", 19.5, False, 25),
        ("2024-07-05", 23.5, False, 10),
        ("2024-07-05", 24, False, -1),  # Friday's replay day has reached Saturday
        ("2024-07-08", -0.5, False, -1),
    ],
)
def test_a_half_hour_is_priced_by_its_own_day(day, hour, is_southern, price):
    days, minutes = np.array([to_day(date.fromisoformat(day))]), np.array([int(60 * hour)])
    assert TARIFF.prices(days, minutes, is_southern) == [price]
