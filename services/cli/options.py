"""Every command and option."""

import argparse
from argparse import Action, ArgumentParser, ArgumentTypeError, BooleanOptionalAction, Namespace
from collections.abc import Callable
from datetime import date
from pathlib import Path
from typing import Any, NoReturn

MODELS = ("spmm", "forecaster", "day_ahead")
UNITS = ("W", "kW", "Wh", "kWh")
ROLES = ("appliance", "background", "unused", "mains", "load", "total", "net_total", "generation")
ACCOUNT_ROLES = ("admin", "analyst", "viewer")


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"coload: {message}. See {self.prog} --help.\n")


class _Together(Action):
    """Joins the lists of an option that is given more than once."""

    def __call__(self, _: Any, options: Namespace, values: Any, __: Any = None) -> None:
        setattr(options, self.dest, (*(getattr(options, self.dest) or ()), *values))


def _names(text: str) -> tuple[str, ...]:
    return tuple(name.strip() for name in text.split(",") if name.strip())


def _one_of(*choices: str) -> Callable[[str], str]:
    """Return an option's type that takes one of the choices, in any letter case."""

    def choose(text: str) -> str:
        for choice in choices:
            if choice.lower() == text.strip().lower():
                return choice
        raise ArgumentTypeError(f"'{text}' is not one of {', '.join(choices)}")

    return choose


def _pair(value: Callable[[str], str] = str.strip) -> Callable[[str], tuple[str, str]]:
    def split(text: str) -> tuple[str, str]:
        name, equals, rest = text.rpartition("=")
        if not (name.strip() and equals and rest.strip()):
            raise ArgumentTypeError(f"'{text}' is not of the form NAME=VALUE")
        return name.strip(), value(rest)

    return split


def _models(text: str) -> tuple[str, ...]:
    return tuple(name for name in map(_one_of(*MODELS, "none"), _names(text)) if name != "none")


def _number(kind: type, what: str, lowest: float, highest: float) -> Callable[[str], Any]:
    def convert(text: str) -> Any:
        try:
            if lowest <= (number := kind(text)) <= highest:
                return number
        except ValueError:
            pass
        raise ArgumentTypeError(f"'{text}' is not {what} from {lowest:,} to {highest:,}")

    return convert


def _date(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise ArgumentTypeError(f"'{text}' is not a date such as 2012-11-01") from None


def _option(flag: str, meaning: str, metavar: str = "", **how: Any) -> tuple[str, dict[str, Any]]:
    return flag, {"help": meaning, **({"metavar": metavar} if metavar else {}), **how}


_EITHER: dict[str, Any] = {"action": BooleanOptionalAction}
_NAMES: dict[str, Any] = {"type": _names, "action": _Together}
_READING = {  # by the field of Choices that each sets
    "timezone": _option(
        "--timezone", "whose hours are shown; also the zone of times that carry none", "ZONE"
    ),
    "source_timezone": _option(
        "--source-timezone", "the zone of times that carry none, if different", "ZONE"
    ),
    "unit": _option("--unit", "where the file does not say", "|".join(UNITS), type=_one_of(*UNITS)),
    "only": _option("--only", "read only these appliances", "NAME,NAME", **_NAMES),
    "leave_out": _option("--leave-out", "do not read these channels", "NAME,NAME", **_NAMES),
    "houses": _option("--source-houses", "which of the files' houses", "NAME,NAME", **_NAMES),
    "time_column": _option("--time-column", "the column that holds the time", "NAME"),
    "name_column": _option("--name-column", "a long table's column of appliance names", "NAME"),
    "house_column": _option("--house-column", "the column that names the house", "NAME"),
    "meters_are_houses": _option(
        "--meters-are-houses", "whether each meter is a house, not an appliance", **_EITHER
    ),
    "year": _option("--year", "the first row's year, where dates have none", "YEAR", type=int),
    "day_first": _option("--day-first", "whether 01/02 is the first of February", **_EITHER),
    "decimal_comma": _option("--decimal-comma", "whether 1,234 is less than 2", **_EITHER),
    "time_is_end": _option("--time-is-end", "whether a row's time ends its interval", **_EITHER),
    "change_only": _option("--change-only", "whether a value holds until the next row", **_EITHER),
    "largest_is_total": _option(
        "--largest-is-total", "whether a channel that includes the rest is the total", **_EITHER
    ),
    "units": _option(
        "--channel-unit",
        f"one channel's unit: {', '.join(UNITS)}, 'Wh counter', 'kWh counter' or state",
        "NAME=UNIT",
        type=_pair(_one_of(*UNITS, "Wh counter", "kWh counter", "state")),
        action="append",
    ),
    "names": _option(
        "--rename",
        "a channel's new name; channels given one name are summed",
        "OLD=NEW",
        type=_pair(),
        action="append",
    ),
    "weather_unit": _option(
        "--weather-unit", "of the weather, where its file is unclear", "C|F", type=_one_of("C", "F")
    ),
}
FLAGS = {field: flag for field, (flag, _) in _READING.items()}

# The options that are settings of analyses, which hold their defaults and their limits.
SETTINGS = ("preset", "split", "models", "peak", "hours", "peak_days", "cycling", "release", "step")


def parser() -> ArgumentParser:
    """Return the parser. Each command sets `command` to the module and function that run it."""
    top = _Parser(
        prog="coload",
        description="Find which appliances are used together, and how well each can be predicted.",
    )
    commands = top.add_subparsers(title="commands", metavar="COMMAND", required=True)

    def command(name: str, meaning: str, module: str, function: str) -> ArgumentParser:
        added = commands.add_parser(name, help=meaning, description=meaning, allow_abbrev=False)
        added.set_defaults(command=(module, function))
        return added

    serve = command("serve", "run the app and a worker on this computer", "running", "serve")
    add = serve.add_argument
    add("--port", type=_number(int, "a port", 0, 65535), default=8050, help="default 8050")
    add("--sample", default=True, help="put a simulated house into an empty store", **_EITHER)

    store = command("import", "read meter files into the store", "importing", "import_files")
    _add_reading(store, paths="*")
    add = store.add_argument
    add("--house", metavar="NAME", help="the house's name")
    meaning = "add to that house, or without --house to each stored house by its source id"
    add("--append", action="store_true", help=meaning)
    add("--report", type=Path, metavar="FILE", help="write a row for each house, as .csv or .json")
    add("--fresh-thresholds", action="store_true", help="on an append, derive thresholds again")
    add("--force", action="store_true", help="append even what does not seem to belong")
    tags: dict[str, Any] = {"metavar": "TAG,TAG", "default": (), **_NAMES}
    add("--tag", dest="tags", help="tag every house in the files", **tags)

    add = command("tag", "add or remove houses' tags, or list them", "tagging", "tag").add_argument
    add("--add", help="give them these tags", **tags)
    add("--remove", help="take these tags from them", **tags)
    add("--house", dest="houses", action="append", default=[], metavar="NAME", help="this house")
    add(
        "--houses-in", type=Path, metavar="FILE", help="those in a file, a name or source id a line"
    )
    add("--tagged", help="those that have all these tags", **tags)

    undo = command("undo", "take back a house's latest change", "changing", "undo")
    undo.add_argument("--house", required=True, metavar="NAME", help="the house's name")
    undo.add_argument("--to", metavar="NUMBER", help="go back to this run instead")
    meaning = "remove a channel, or put right a unit or the zone of the files' times"
    _add_corrections(command("correct", meaning, "changing", "correct"))

    meaning = "list the stored weather, give one to houses, or take back its last file"
    weather = command("weather", meaning, "weather", "manage")
    weather.add_argument("name", nargs="?", metavar="NAME|none", help="the stored weather")
    add = weather.add_mutually_exclusive_group().add_argument
    add("--house", dest="houses", action="append", metavar="NAME", help="give it to this house")
    add("--undo", action="store_true", help="take back the file that was added to it last")

    meaning = "list, add or remove the stored demand-response events of houses"
    _add_events(command("events", meaning, "events", "manage"))

    analyze = command("analyze", "write results as files, with no store", "analyzing", "analyze")
    _add_reading(analyze)
    _add_writing(analyze, "which of spmm, forecaster and day_ahead to run (default all)")

    export = command("export", "write a stored house's results as files", "exporting", "export")
    export.add_argument("--house", required=True, metavar="NAME", help="the house's name")
    export.add_argument("--run", metavar="NUMBER", help="its number or id (default the latest)")
    _add_preset(export)
    _add_day_first(export)
    _add_writing(export, "which of day_ahead and the stored spmm and forecaster (default all)")

    worker = command("worker", "run queued jobs", "running", "work")
    worker.add_argument("--attached", metavar="ID", help=argparse.SUPPRESS)
    command("migrate", "bring the store's schema up to date", "running", "migrate")
    backup = command(
        "backup", "copy the SQLite store, also while it is in use", "running", "backup"
    )
    backup.add_argument("file", type=Path, metavar="FILE", help="a file that does not exist yet")
    prune = command("prune", "remove old runs that nothing names", "running", "prune")
    days = _number(int, "a number of days", 0, 36_500)
    prune.add_argument("--older-than", type=days, default=90, metavar="DAYS", help="default 90")
    prune.add_argument("--dry-run", action="store_true", help="list them, and remove nothing")
    _add_accounts(commands.add_parser("users", help="manage the accounts of a shared server"))
    return top


def _add_corrections(command: ArgumentParser) -> None:
    add, unit = command.add_argument, _one_of(*UNITS)
    add("--house", required=True, metavar="NAME", help="the house's name")
    add("--remove", metavar="NAME,NAME", help="take these channels out", default=(), **_NAMES)
    add("--unit", type=unit, metavar="|".join(UNITS), help="the true unit of every channel")
    pairs: dict[str, Any] = {"type": _pair(unit), "action": "append", "default": []}
    add("--channel-unit", dest="units", metavar="NAME=UNIT", help="that of one channel", **pairs)
    add("--source-timezone", metavar="ZONE", help="the true zone of times that carried none")
    add("--start", type=_date, metavar="DATE", help="the first day to correct, if not all")
    add("--end", type=_date, metavar="DATE", help="the last day to correct")


def _add_events(command: ArgumentParser) -> None:
    many: dict[str, Any] = {"action": "append", "default": []}
    add = command.add_argument
    add("--house", dest="houses", metavar="NAME", help="a house; give it again for more", **many)
    add("--tag", dest="tags", metavar="TAG", help="the houses that now have this tag", **many)
    add = command.add_mutually_exclusive_group().add_argument
    add("--add", dest="events", type=Path, metavar="FILE", help="add a file's: start, end, name")
    add("--remove", metavar="TIME", help="remove the one that starts then, as the list has it")
    add("--take-back", metavar="BATCH", help="remove all that one file or entry added")
    _add_day_first(command)


def _add_day_first(command: ArgumentParser) -> None:
    flag, how = _READING["day_first"]
    command.add_argument(flag, **how)


def _add_accounts(users: ArgumentParser) -> None:
    actions = users.add_subparsers(title="actions", metavar="ACTION", required=True)
    role: dict[str, Any] = {"type": _one_of(*ACCOUNT_ROLES), "metavar": "|".join(ACCOUNT_ROLES)}

    def action(name: str, meaning: str, function: str) -> ArgumentParser:
        added = actions.add_parser(name, help=meaning, description=meaning)
        added.set_defaults(command=("accounts", function))
        if name != "list":
            added.add_argument("name", metavar="NAME")
        return added

    add = action("add", "add a user; the password is asked for, or read from standard input", "add")
    add.add_argument("--role", help="admin for the first user, and analyst after that", **role)
    action("list", "list users and their roles", "show")
    action("role", "change a user's role", "set_role").add_argument("role", **role)
    password = action("password", "set a user's password, and lift their lockout", "set_password")
    password.add_argument(
        "--keep-tokens", action="store_true", help="keep their API tokens, which otherwise end"
    )
    action("remove", "remove a user, with their guest links and API tokens", "remove")
    token = action("token", "print a new API token for a user", "new_token")
    token.add_argument("--label", default="API token", help="what it is for")


def _add_writing(command: ArgumentParser, models_help: str) -> None:
    add = command.add_argument
    add("--out", required=True, type=Path, metavar="DIR", help="where the files go")
    add("--events", type=Path, metavar="FILE", help="demand-response events: start, end, name")
    add("--all-rules", action="store_true", help="every rule with a day together, unfiltered")
    add("--split", type=_date, metavar="DATE", help="train before this day, and score from it")
    add("--models", type=_models, action=_Together, metavar="NAME,NAME|none", help=models_help)
    add("--peak", metavar="HH:MM", help="when the peak starts (default 17:00)")
    add("--hours", metavar="N", help="how long the peak lasts (default 3)")
    add(
        "--peak-days",
        metavar="hottest:N|coldest:N|highest:N|DATE,DATE|all",
        help="count only these days (default: all, but peak days for flexibility)",
    )
    add("--cycling", metavar="PERCENT", help="time off for heating and cooling (default 50)")
    add("--release", metavar="MINUTES|quiet", help="stagger the snapback (default 0: at once)")
    add("--step", metavar="STEP", help="also write cleaned readings, at 1min to 1d, as in 15min")


def _add_preset(group: Any) -> None:
    group.add_argument(
        "--preset",
        type=_one_of("default", "paper"),
        default="default",
        metavar="default|paper",
        help="Coload's settings, or those of the associations paper",
    )


def _add_reading(command: ArgumentParser, paths: str = "+") -> None:
    command.add_argument("paths", nargs=paths, type=Path, metavar="PATH", help="files or folders")
    files: dict[str, Any] = {"type": Path, "action": "append", "default": []}
    command.add_argument("--weather", metavar="FILE", help="the outdoor temperature", **files)
    reading = command.add_argument_group("how the files are read")
    for field, (flag, how) in _READING.items():
        reading.add_argument(flag, dest=field, **how)
    states = command.add_argument_group("what counts as on")
    _add_preset(states)
    states.add_argument(
        "--threshold",
        type=_number(float, "a number of watts", 0, 250_000),
        metavar="WATTS",
        help="on above this power, instead of the preset's threshold",
    )
    states.add_argument(
        "--role",
        dest="roles",
        type=_pair(_one_of(*ROLES)),
        action="append",
        metavar="NAME=ROLE",
        help=f"one channel's role or kind: {', '.join(ROLES)}",
    )
    states.add_argument(
        "--end-use",
        dest="end_uses",
        type=_pair(),
        action="append",
        default=[],
        metavar="NAME=USE",
        help="what one channel is for, such as water_heater, or other",
    )
