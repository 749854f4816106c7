"""What a simulated household owns and does. Each function simulates one routine.

A routine takes the year and the household's habits, and returns each of its appliances' watts for
every minute, by name. Appliances from different routines share only the season, the weekend and
the holiday, so any rule between them is false.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..model.arrays import Watts
from ..model.clock import MINUTES_A_DAY
from .year import DAY, DAYS, MINUTES, WEEKEND, WINTER, Year

Loads = dict[str, Watts]
WORKOUTS_END = 290  # the day of the year on which the treadmill is given up
HEATS_BELOW_C = 14


@dataclass(frozen=True)
class Habits:
    """How one household differs from the next. Times are clock hours."""

    breakfast: float = 7.0
    dinner: float = 18.1
    television: float = 20.0
    washes_a_day: float = 0.45
    office_days: float = 0.55  # the share of weekdays worked at home
    size: float = 1.0  # scales the heating, the hot water and the driving

    @classmethod
    def drawn(cls, rng: np.random.Generator) -> Habits:
        """Return random habits."""
        lowest, highest = (6, 17.2, 19, 0.2, 0.1, 0.6), (8.2, 19.6, 21.2, 0.8, 0.9, 1.5)
        return cls(*rng.uniform(lowest, highest).tolist())


def living_room(year: Year, habits: Habits) -> Loads:
    viewing = year.daily(0.78, habits.television, 0.7, 150)
    viewing += year.daily(0.45 * WEEKEND, 14.5, 1.2, 110)
    hour = viewing.starts % MINUTES_A_DAY / 60
    dusk = 18.7 - 2.8 * WINTER[viewing.starts // MINUTES_A_DAY % DAYS]
    after_dark = viewing.where(hour + viewing.lengths / 120 > dusk)
    reading = year.daily(0.15, 21.5, 0.6, 60)
    return {
        "TV": year.trace(viewing, [108], standby=0.8, noise=0.09),
        "Amplifier": year.trace(year.during(viewing, 0.9, 3), [38], standby=11, noise=0.06),
        "Games console": year.trace(year.during(viewing, 0.2, 30, 70), [145], 1.5, noise=0.12),
        "Floor lamp": year.trace(year.during(after_dark, 0.88, 20) + reading, [24], noise=0.01),
    }


def breakfast(year: Year, habits: Habits) -> Loads:
    # At much the same time on nearly every day, the hour alone would explain these three.
    meals = year.daily(0.92, habits.breakfast + 1.6 * WEEKEND, 0.7, 20)
    boils = year.during(meals, 0.95, 4, 3)
    boils += year.daily(0.5, 15.8, 1.1, 3) + year.daily(0.35, 21, 0.8, 3)
    return {
        "Kettle": year.trace(boils, [2850]),
        "Toaster": year.trace(year.during(meals, 0.7, 7, 3), [920]),
        "Coffee machine": year.trace(year.during(meals, 0.85, 6, 8), [1250, 420, 160, 60], 0.9),
    }


def dinner(year: Year, habits: Habits) -> Loads:
    meals = year.daily(0.8, habits.dinner, 0.5, 42)
    roasts = year.during(meals, 0.45, 6, 52)
    programme = [60, 2050, 2050, 95, 95, 95, 95, 60, 2050, 40, 25, 25]
    return {
        "Hob": year.trace(year.during(meals, 0.9, 10), [2300, 1500, 900, 750], 1.2, noise=0.2),
        "Oven": year.trace(roasts, [2400, 2400, 700, 1500, 600, 1400, 600], 2, noise=0.15),
        "Cooker hood": year.trace(year.during(meals, 0.82, 12), [115]),
        "Dishwasher": year.trace(year.after(meals, 0.75, 70, 105), programme, 0.5),
    }


def laundry(year: Year, habits: Habits) -> Loads:
    chance = habits.washes_a_day * np.where(WEEKEND, 1.5, 0.8)
    washes = year.daily(chance, np.where(WEEKEND, 10.5, 16.5), 1.2, 85)
    programme = [70, 2050, 2050, 190, 160, 170, 120, 260, 140, 520]
    return {
        "Washing machine": year.trace(washes, programme, 0.6, noise=0.1),
        "Dryer": year.trace(year.after(washes, 0.72, 35, 80), [2350] * 5 + [1500, 1100, 190]),
    }


def office(year: Year, habits: Habits) -> Loads:
    work = year.daily(habits.office_days * ~WEEKEND, 8.9, 0.3, 450)
    return {
        "Computer": year.trace(work + year.daily(0.15, 20, 1.2, 70), [72], 2.4, noise=0.22),
        "Monitor": year.trace(year.during(work, 0.96, 3), [31], 0.4),
    }


def workouts(year: Year, habits: Habits) -> Loads:
    """Simulate a habit that ends in the autumn, while both meters go on reporting."""
    sessions = year.daily(0.55 * (DAY < WORKOUTS_END), habits.breakfast - 0.85, 0.12, 32)
    return {
        "Treadmill": year.trace(sessions, [380, 720, 860, 860, 420], 3, noise=0.08),
        "Fan": year.trace(year.during(sessions, 0.92, 4), [42]),
    }


def cleaning(year: Year, habits: Habits) -> Loads:
    return {"Vacuum cleaner": year.trace(year.daily(0.3, 13, 3, 22), [780], noise=0.12)}


def always_on(year: Year, habits: Habits) -> Loads:
    compressor = [118, 92, 88, 85, 83, 82]
    return {
        "Fridge": year.trace(year.cycling(58, 0.36 - 0.06 * WINTER), compressor, 1),
        "Freezer": year.trace(year.cycling(83, 0.45 - 0.05 * WINTER), compressor[1:], 0.5),
        "Router": year.rng.normal(9.2, 0.15, MINUTES).astype(np.float32),
    }


def heating(year: Year, habits: Habits) -> Loads:
    duty = ((HEATS_BELOW_C - year.outside_c) / 15).clip(0, 0.9) * year.home
    calls = year.cycling(75, np.where(duty > 0.12, duty, 0))
    hour = calls.starts % MINUTES_A_DAY / 60
    calls = calls.where((hour > habits.breakfast - 2) & (hour < 22))
    shape = [habits.size * watts for watts in (1900, 1650, 1450, 1400, 1350)]
    return {"Heat pump": year.trace(calls, shape, standby=14, noise=0.05)}


def hot_water(year: Year, habits: Habits) -> Loads:
    minutes = habits.size * (34 + 6 * WINTER)
    reheats = year.daily(0.95, habits.breakfast + 0.6, 0.9, minutes)
    reheats += year.daily(0.85, habits.dinner + 0.5, 1.3, minutes)
    return {"Water heater": year.trace(reheats, [2950], noise=0.01)}


def car(year: Year, habits: Habits) -> Loads:
    charges = year.daily(np.where(WEEKEND, 0.3, 0.55), habits.dinner - 0.2, 0.8, 125 * habits.size)
    return {"EV charger": year.trace(charges, [7200] * 9 + [3400], standby=3.5, noise=0.004)}


def unmetered(year: Year) -> Watts:
    """Return the watts of the lights and small things that only the mains sees."""
    lights = year.trace(year.daily(1, 18.7 - 2.4 * WINTER, 0.3, 270 + 130 * WINTER), [130])
    base = 75 + 9 * year.drift(MINUTES // 90, MINUTES) + year.rng.normal(0, 2, MINUTES)
    return lights + base.astype(np.float32)


# Each routine, with the share of a street's households that have it.
ROUTINES: dict[Callable[[Year, Habits], Loads], float] = {
    living_room: 1,
    breakfast: 1,
    dinner: 1,
    laundry: 1,
    always_on: 1,
    cleaning: 0.7,
    office: 0.6,
    workouts: 0.25,
    heating: 0.5,
    hot_water: 0.6,
    car: 0.5,
}
