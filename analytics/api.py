"""The Python API, which the package `coload` offers: read a house, and call its analyses."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any, Literal, TypedDict, Unpack

import pandas as pd
import polars as pl
from pydantic import BeforeValidator, Field, create_model

from .analyses import Analyses, GroupAnalyses, GroupEventAnalyses
from .analyses.frames import to_polars
from .analyses.group import GroupSubject
from .analyses.loading import load, sources_at
from .analyses.settings import Settings
from .analyses.subject import Subject
from .errors import InputError
from .ingest import Choices, OpenQuestion, PlainUnit, Question, Recording, Report, Source, Unit
from .model.house import given_role
from .model.spelling import listed, numbered

__all__ = ["Group", "House", "InputError", "ReadOptions", "read", "read_houses"]

type Data = str | os.PathLike[str] | pd.DataFrame | pl.DataFrame

# An unnamed index of smaller whole numbers counts rows. Larger ones are seconds since 1970.
_LEAST_EPOCH = 10**8


def _as_list(names: Any) -> Any:
    """A DataFrame's labels and a house's id may be numbers, and are matched as text."""
    return tuple(map(str, names if pd.api.types.is_list_like(names) else [names]))


_Kind = Literal["load", "total", "net_total", "generation"]
_Label = Annotated[str, BeforeValidator(str)]
_Names = Annotated[Sequence[str], BeforeValidator(_as_list)]


class ReadOptions(TypedDict, total=False):
    """The keyword arguments of `read` and `read_houses`, which `read` describes."""

    timezone: _Label | None
    source_timezone: _Label | None
    unit: PlainUnit | None
    only: _Names
    leave_out: _Names
    houses: _Names
    time_column: _Label | None
    name_column: _Label | None
    house_column: _Label | None
    meters_are_houses: bool | None
    year: int | None
    day_first: bool | None
    decimal_comma: bool | None
    time_is_end: bool | None
    change_only: bool | None
    largest_is_total: bool | None
    units: Mapping[_Label, Unit]
    names: Mapping[_Label, str]
    roles: Mapping[_Label, Literal["appliance", "background", "unused", "mains"] | _Kind]
    end_uses: Mapping[_Label, str]
    threshold: Annotated[float, Field(ge=0)] | None
    weather: Any  # a path, a DataFrame or a list of them
    weather_unit: Literal["C", "F"] | None
    events: Any  # a path or a DataFrame


_OPTIONS: Any = {name: (kind, None) for name, kind in ReadOptions.__annotations__.items()}
_CheckedOptions = create_model("_CheckedOptions", __base__=Settings, **_OPTIONS)


class House(Analyses):
    """One home's readings, ready for analysis. `read` and `read_houses` make one.

    Each analysis is a method that takes keyword arguments and returns a pandas DataFrame, with
    the columns of the file that `coload analyze` writes. An appliance may be given by its name
    or its key, in any letter case. A setting that cannot be used raises `InputError`. Where the
    record cannot give an answer, the frame has no rows and a warning says why.

    Attributes
    ----------
    name : str
        The house's name or id in the files, or else the file's name.
    timezone : str
        The zone of every hour and day in its results, such as "Europe/Zurich".
    report : Report
        How it was read: `report.assumptions` in sentences, `report.skipped` rows with their
        lines, `report.faults` for readings that were dropped or changed, and counts of readings,
        gaps and faults in `report.channels`.
    """

    def __init__(self, recording: Recording, subject: Subject) -> None:
        self.name: str = recording.name
        self.timezone: str = recording.timezone
        self.report: Report = recording.report
        self._subject = subject

    def __repr__(self) -> str:
        house = self._subject.house
        size = f"{len(house.appliances)} channels, {len(house.usage.days)} days"
        return f"<House {self.name!r}: {size}, {self.timezone}>"


class Group(GroupAnalyses, GroupEventAnalyses):
    """Several houses, for which a programme is sized, and whose summed use is forecast as one.

    Each analysis is a method, as on a `House`. A warning names any house that is left out.

    Parameters
    ----------
    houses : dict or list of House
        Such as `read_houses` returns. A dict's keys name the houses.

    Examples
    --------
    >>> group = coload.Group(coload.read_houses("street.csv", house_column="home"))
    >>> group.programme(peak="18:00", hours=2, enrolment=5000)[["end_use", "houses"]]
       end_use  houses
    0  (total)       2
    """

    def __init__(self, houses: Mapping[str, House] | Iterable[House]) -> None:
        chosen: Any = houses.values() if isinstance(houses, Mapping) else houses
        chosen = list(chosen) if isinstance(chosen, Iterable) else []
        if not chosen or not all(isinstance(each, House) for each in chosen):
            raise InputError("A group needs a list or a dict of houses, as read_houses returns.")
        given = houses if isinstance(houses, Mapping) else [each.name for each in chosen]
        names = numbered(list(map(str, given)))
        subjects = {name: each._subject for name, each in zip(names, chosen, strict=True)}
        self._subject = GroupSubject({name: name for name in subjects}, subjects.__getitem__)


def read(data: Data | Sequence[Data], **options: Unpack[ReadOptions]) -> House:
    """Read one house from meter files or from a DataFrame.

    Layout, times and units are inferred as on upload. The options settle what the data leaves
    open, or correct a guess. `house.report.assumptions` lists what was assumed.

    Parameters
    ----------
    data : path, DataFrame, or a list of them
        Files, zips or folders, or pandas or polars frames. A frame is read as the same table in
        a file would be. It may be wide, with a column for each appliance, or long, with a column
        of names. Its time may be a column or its index, with or without a zone. NaN is unknown.
    timezone : str, optional
        The zone whose hours are shown, and that of times which carry none. By default, the zone
        that the data suggests, or else UTC, in which times that carry none stay as written.
    source_timezone : str, optional
        The zone of times that carry none, if it is not `timezone`.
    unit : {"W", "kW", "Wh", "kWh"}, optional
        The unit, where the data does not say. Wh and kWh are the energy of one row.
    only, leave_out : list of str, optional
        The channels to read, or to skip. `only` keeps the mains too, as they reveal outages.
    houses : list of str, optional
        The houses to read, where the data holds several.
    time_column, name_column, house_column : str, optional
        The columns that hold the time, a long table's appliance names, and the house's id.
    meters_are_houses : bool, optional
        Whether each of a table's meters is a house, and not an appliance.
    year : int, optional
        The year of the first row, where the dates have none.
    day_first, decimal_comma : bool, optional
        Whether 01/02 is the first of February, and whether 1,234 is less than 2.
    time_is_end, change_only : bool, optional
        Whether a row's time ends its interval, and whether a value holds until the next row.
    largest_is_total : bool, optional
        Whether a channel that includes the others is the house's total, where that is in doubt.
    units : dict, optional
        Units by channel, which may also be "Wh counter", "kWh counter" or "state".
    names : dict, optional
        New names by channel. Channels that are given one name are summed.
    roles : dict, optional
        "appliance", "background", "unused" or "mains" by channel, in place of what is detected.
        Or only its kind: "load", "total", "net_total" or "generation".
    end_uses : dict, optional
        End uses by channel, such as "water heater" or "other", in place of what the names show.
    threshold : float, optional
        An appliance is on above this many watts. By default, each gets its own threshold.
    weather : path, DataFrame, or a list of them, optional
        The outdoor temperature, at any step. It may run on past the readings, as a forecast.
    weather_unit : {"C", "F"}, optional
        Its unit, where neither its heading nor its values tell.
    events : path or DataFrame, optional
        Demand-response events, with the columns `start`, `end` and perhaps `name`. Times with no
        zone are on the house's clock. Their days stay out of forecasts and, by default, of rules.

    Returns
    -------
    House

    Raises
    ------
    InputError
        If the data cannot be read, holds several houses, or is ambiguous. In the last two cases
        the message names the keyword that settles it.

    Examples
    --------
    >>> house = coload.read("house.csv", timezone="Europe/London")
    >>> house.rules(hour=21)[["antecedent", "consequent", "days_together"]]
      antecedent consequent  days_together
    0         tv       lamp             37
    1       lamp         tv             37
    """
    houses = read_houses(data, **options)
    if len(houses) > 1:
        raise InputError(
            f"This holds {len(houses)} houses: {listed(list(houses))}. "
            f"Pass houses={[next(iter(houses))]!r} to choose one, or call read_houses for all."
        )
    return next(iter(houses.values()))


def read_houses(data: Data | Sequence[Data], **options: Unpack[ReadOptions]) -> dict[str, House]:
    """Read every house from meter files or from a DataFrame.

    Parameters
    ----------
    data, **options
        As for `read`. The options hold for every house.

    Returns
    -------
    dict of str to House
        The houses by name, in the data's order.

    Examples
    --------
    >>> houses = coload.read_houses("street.csv", house_column="home")
    >>> {name: len(house.rules()) for name, house in houses.items()}
    {'north': 4, 'south': 4}
    """
    checked = _CheckedOptions.parse(options)
    given = {name: value for name, value in checked if value is not None}
    threshold_w = given.pop("threshold", None)
    roles = {name: given_role(role) for name, role in given.pop("roles", {}).items()}
    end_uses, weather = given.pop("end_uses", {}), given.pop("weather", None)
    events = given.pop("events", None)
    try:
        with _as_sources(data) as sources, ExitStack() as stack:
            files = [] if weather is None else stack.enter_context(_as_sources(weather))
            calls = None if events is None else stack.enter_context(_as_sources([events]))[0]
            states = threshold_w, roles, end_uses
            loaded = load(
                sources, Choices(**given, own_timezone=None), *states, weather=files, events=calls
            )
            houses = [House(*each) for each in loaded]
    except OpenQuestion as error:
        raise InputError(_with_keyword(error.question)) from None
    return dict(zip(numbered([each.name for each in houses]), houses, strict=True))


def _with_keyword(question: Question) -> str:
    answers = (f"{question.field}={each.value!r} for {each.label}" for each in question.options)
    return f"{question.text} Pass {', or '.join(answers)}."


@contextmanager
def _as_sources(data: Data | Sequence[Data]) -> Iterator[list[Source]]:
    """A frame goes through a temporary Parquet file, so that one set of readers serves both."""
    is_several = isinstance(data, Sequence | Iterator) and not isinstance(data, str | bytes)
    items: Any = data if is_several else [data]
    sources = []
    with TemporaryDirectory(prefix="coload-") as folder:
        for number, each in enumerate(items):
            if isinstance(each, str | os.PathLike):
                sources += sources_at([Path(each).expanduser()])
            else:
                _as_polars(each).write_parquet(path := Path(folder) / str(number))
                sources.append(Source(path, "DataFrame"))
        if not sources:
            raise InputError("There is nothing to read: the list of paths is empty.")
        yield sources


def _as_polars(frame: object) -> pl.DataFrame:
    if isinstance(frame, pl.DataFrame):
        return frame
    if not isinstance(frame, pd.DataFrame | pd.Series):
        raise InputError(f"Coload reads paths and DataFrames, not {type(frame).__name__}.")
    table = pd.DataFrame(frame)
    levels = [table.index.get_level_values(at) for at in range(table.index.nlevels)]
    index = [
        level.to_frame(index=False, name=level.name or "time")
        for level in levels
        if not _is_row_number(level) and not (level.name and level.name in table.columns)
    ]
    return to_polars(pd.concat([*index, table.reset_index(drop=True)], axis=1))


def _is_row_number(index: pd.Index[Any]) -> bool:
    return index.name is None and index.dtype.kind in "iu" and not (index >= _LEAST_EPOCH).any()
