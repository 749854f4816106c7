"""Simulated groups of homes that heat or cool with electricity, in any given weather."""

import numpy as np

HOURS = np.arange(24)
HEATING = ("resistance", "heat pump")


def simulated_group(celsius, equipment, homes=100, seed=0):
    """Return the summed kW, days × 24 from a Monday, for a table of days × 24 °C.

    `equipment` names any of "resistance", "heat pump" and "cooling". Each home is a room and a
    mass that lose heat outdoors. Sun, wind and a shared mood vary unseen by a forecast.
    """
    rng, days = np.random.default_rng(seed), len(celsius)

    def each(low, high):
        return rng.uniform(low, high, homes)

    def drift(keep):
        steps = rng.normal(0, (1 - keep**2) ** 0.5, days)
        return np.convolve(steps, keep ** np.arange(days))[:days]

    loss, warm, cool = each(0.08, 0.25), each(18, 22), each(22.5, 26.5)  # kW/°C, °C, °C
    room_kwh, mass_kwh, coupling = 12 * loss, each(30, 90) * loss, 5 * loss
    setback, rises, size = each(-3, 4).clip(0), each(5, 8), each(0.3, 1.0)
    pump, cooler = each(16, 28) * loss, each(14, 24) * loss  # kW of heat
    heats_under, cools_over, outdoors_lately = each(12, 18), each(14, 23), celsius[0].mean()
    wind, sun, mood = np.exp(0.08 * drift(0.4)), (1 + 0.4 * drift(0.4)).clip(0), drift(0.7)
    room, mass, kw = warm.copy(), warm.copy(), np.zeros(celsius.shape)
    for (day, hour), outdoors in np.ndenumerate(celsius):
        outdoors_lately += (outdoors - outdoors_lately) / 48
        is_weekend = day % 7 > 4
        awake = (hour >= rises + 1.5 * is_weekend) & (hour < 23)
        shape = 0.5 + awake * (0.4 + 0.2 * is_weekend + 0.8 * np.exp(-(((hour - 19) / 2.5) ** 2)))
        other = size * shape * (1 + 0.04 * mood[day]) * rng.lognormal(-0.25, 0.7, homes)
        gains = 0.7 * other + 6 * loss * sun[day] * max(np.cos((hour - 13) / 4), 0)
        stored = coupling * (room - mass)
        room += (gains - stored - loss * wind[day] * (room - outdoors)) / room_kwh
        mass += stored / mass_kwh
        heat = ((warm - setback * ~awake - room) * room_kwh).clip(0, 55 * loss)
        heat *= (outdoors_lately < heats_under) * any(name in equipment for name in HEATING)
        chill = ((room - cool) * room_kwh).clip(0, cooler)
        chill *= (outdoors_lately > cools_over) * ("cooling" in equipment)
        room += (heat - chill) / room_kwh
        if "heat pump" in equipment:  # It weakens in the cold, and resistance makes up the rest.
            pumped = np.minimum(heat, pump * (1 + 0.025 * outdoors))
            heat = heat - pumped + pumped / max(2.7 + 0.06 * outdoors, 1)
        cycling = rng.gamma(10, 0.1, homes)
        kw[day, hour] = (other + cycling * (heat + chill / (5.5 - 0.07 * outdoors))).sum()
    return kw
