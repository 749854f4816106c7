"""Power, time and money as they are written on screen."""

from analytics.flexibility.plan import SLOT_MINUTES, clock_time
from analytics.model.clock import MINUTES_A_DAY

HALF_HOURS = {minutes: clock_time(minutes) for minutes in range(0, MINUTES_A_DAY, SLOT_MINUTES)}


def kw(value: float) -> str:
    """Return a power in kW as text. Under 0.1 kW it has a third decimal, so small shifts show."""
    return f"{value:z,.{3 if 0.0005 <= abs(value) < 0.1 else 2}f} kW".replace("-", "−")


def duration(minutes: float) -> str:
    """Return minutes as short text, such as "1 h 30 min"."""
    hours, rest = divmod(round(minutes), 60)
    return " ".join([f"{hours} h"] * (hours > 0) + [f"{rest} min"] * (rest > 0 or not hours))


def money(amount: float, currency: str) -> str:
    """Return an amount with two decimals and its currency."""
    return f"{amount:z,.2f}".replace("-", "−") + f" {currency}"
