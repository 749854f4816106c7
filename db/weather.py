"""Queries on stored weather, and on the runs that use it."""

from collections.abc import Sequence

from sqlalchemy import Row, bindparam, delete, exists, func, select
from sqlalchemy.orm import Session, defer

from db.models import HouseRow, RunRow, RunWeatherRow, WeatherFileRow, WeatherRow

_OF_LATEST_RUN = RunWeatherRow.run_id == HouseRow.latest_run_id
_OF_RUN = (
    select(WeatherRow.id, RunWeatherRow.version, WeatherRow.version)
    .join(RunWeatherRow)
    .where(RunWeatherRow.run_id == bindparam("run"))
)


def of_run(session: Session, run_id: str) -> Row[str, int, int] | None:
    """The id of a run's weather, its version when the run was made, and its version now."""
    return session.execute(_OF_RUN, {"run": run_id}).first()


def files(
    session: Session, weather_id: str, version: int, with_data: bool = True
) -> Sequence[WeatherFileRow]:
    """The files that make up one version of a weather, oldest first."""
    added, withdrawn = WeatherFileRow.added_in, WeatherFileRow.withdrawn_in
    query = select(WeatherFileRow).filter_by(weather_id=weather_id).order_by(added)
    query = query if with_data else query.options(defer(WeatherFileRow.data))
    in_force = (added <= version) & (withdrawn.is_(None) | (withdrawn > version))
    return session.scalars(query.where(in_force)).all()


def every(session: Session) -> Sequence[WeatherRow]:
    """Every stored weather, in order of name."""
    return session.scalars(select(WeatherRow).order_by(WeatherRow.name)).all()


def house_counts(session: Session) -> dict[str, int]:
    """How many houses have each weather now, by its id."""
    query = select(RunWeatherRow.weather_id, func.count()).join(HouseRow, _OF_LATEST_RUN)
    return dict(session.execute(query.group_by(RunWeatherRow.weather_id)).all())


def of_houses(session: Session) -> Sequence[Row[str, str]]:
    """The id of each house that has weather now, with that of its weather."""
    query = select(HouseRow.id, RunWeatherRow.weather_id).join(RunWeatherRow, _OF_LATEST_RUN)
    return session.execute(query).all()


def houses_lacking(session: Session, zone: str) -> Sequence[str]:
    """The ids of the houses in a time zone that have no weather, in order of name."""
    query = select(HouseRow.id).join(RunRow, RunRow.id == HouseRow.latest_run_id)
    is_in_zone = RunRow.summary["timezone"].as_string() == zone
    query = query.where(is_in_zone, ~exists().where(_OF_LATEST_RUN))
    return session.scalars(query.order_by(HouseRow.folded_name)).all()


def locked(session: Session, weather_id: str) -> WeatherRow | None:
    """A weather, which nobody else can change or remove until this transaction ends."""
    return session.get(WeatherRow, weather_id, with_for_update=True, populate_existing=True)


def remove_unused(session: Session) -> None:
    """Delete the weather that no run has. One that is locked is being given to a run."""
    is_unused = ~exists().where(RunWeatherRow.weather_id == WeatherRow.id)
    unused = select(WeatherRow.id).where(is_unused).with_for_update(skip_locked=True)
    ids = session.scalars(unused).all()
    session.execute(delete(WeatherRow).where(WeatherRow.id.in_(ids), is_unused))
