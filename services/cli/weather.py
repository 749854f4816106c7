"""`coload weather`: list the stored weather, give one to houses, or take back its last file."""

from argparse import Namespace

from analytics.errors import InputError
from services.cli.reading import say
from services.cli.running import open_store
from services.houses import weather
from services.houses.catalog import find_house
from services.runs import WeatherVersion


def manage(options: Namespace) -> None:
    if bool(options.name) != bool(options.houses or options.undo):
        raise InputError("Give a weather's name with --house or --undo, or neither to list them.")
    with open_store():
        if options.undo:
            stored = weather.find_weather(options.name)
            file = weather.withdraw_file(WeatherVersion(stored.id, stored.version))
            say(f"Took {file} back from {stored.name}.")
        elif options.houses:
            chosen = None if options.name == "none" else weather.find_weather(options.name).id
            runs = weather.give_to_all(chosen, [find_house(name) for name in options.houses])
            say(f"{runs[0].cause}. Houses changed: {len(runs):,}." if runs else "Nothing changed.")
        else:
            for line in list(map(_line, weather.list_weather())) or ["No weather is stored."]:
                say(line)


def _line(stored: weather.StoredWeather) -> str:
    first, last = stored.celsius.dates("UTC")
    counts = f"Files: {len(stored.files):,}. Houses: {stored.houses:,}."
    return f"{stored.name}: {first} to {last} (UTC). {counts}"
