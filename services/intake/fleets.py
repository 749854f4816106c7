"""An upload of many houses, new or stored: it is read once, and stored in batches."""

import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from functools import lru_cache, partial
from itertools import chain

import db.batches
import db.houses
import db.uploads
from analytics import ingest
from analytics.errors import InputError
from analytics.ingest import Recording, Source
from analytics.model.json_values import from_json
from analytics.model.spelling import listed
from analytics.prepare.conventions import Conventions, choices_for
from analytics.prepare.named_roles import check_named
from analytics.prepare.source_ids import Directory
from db.errors import StoreError
from db.models import Json
from db.store import Transaction
from services.errors import NotFound
from services.intake import commands, reports, weather
from services.intake.batches import Arrival, reporting
from services.intake.dealing import Dealer, Helpers
from services.intake.plans import ImportPlan
from services.intake.reports import Line, Outcome
from services.jobs import turns
from services.jobs.attempts import Attempt
from services.jobs.records import live_workers
from services.runs import Facts
from services.runtime.settings import store

FEW_HOUSES = 20  # An upload of more is a fleet, whose houses get no models unasked.
_WAITING = "An earlier change of this house is waiting for a worker. Start one, or cancel that job."


def directory() -> Directory:
    """Every stored house, to be found by what files call it."""
    with store().reading() as session:
        return Directory(db.houses.source_ids(session))


def append(
    attempt: Attempt,
    plan: ImportPlan,
    meters: Sequence[Source],
    outdoors: Sequence[Source],
    helpers: Helpers | None,
) -> None:
    """Add each house in the files to the stored one with its source id, and report on each."""
    if not meters:
        raise InputError(
            "This is weather alone. Add it to one house, and all that share it get it."
        )
    waiting, houses = _await_turn(attempt), directory()
    earlier = lru_cache(1)(partial(_earlier, plan))

    def look_up(name: str) -> ingest.Earlier | None:
        if len(found := houses.find(name)) == 1:
            with reporting([], name):  # Its own turn reports what is wrong with it.
                return earlier(found[0])[1]
        return None

    asked = {each.strip().casefold() for each in plan.choices.houses}
    with ingest.open_fleet(meters, plan.choices, look_up, attempt.progress) as fleet:
        names = [each for each in fleet.houses if not asked or each.casefold() in asked]
        if missing := asked - {each.casefold() for each in names}:
            raise InputError(f"There is no house {listed(sorted(missing))} in these files.")
        ids = {house_id for name in names for house_id in houses.find(name)}
        outcome = weather.keep_for_stored(attempt, outdoors, plan, ids) if outdoors else {}
        dealer, is_one_of_few = Dealer(attempt, len(names), helpers), len(names) <= FEW_HOUSES
        for name, house_id in _matched(names, houses, dealer):
            with reporting(dealer.lines, name, house_id):
                if house_id in waiting:
                    raise InputError(_WAITING)
                run_id, _ = earlier(house_id)
                arrival = Arrival(fleet.read(name), house_id, run_id, is_one_of_few=is_one_of_few)
                dealer.add(name, arrival)
    with _finishing(attempt, dealer, outcome) as session:
        if not asked:
            why = fleet.unread and f"It may be in what could not be read: {fleet.unread}."
            db.batches.report_others(session, attempt.job.id, Outcome.ABSENT, why)


def read_new(
    attempt: Attempt, plan: ImportPlan, sources: Sequence[Source], helpers: Helpers | None
) -> tuple[Iterator[Recording], Dealer | None]:
    """Begin to read new houses. If there are more than FEW_HOUSES, they come with their dealer."""
    dealers: list[Dealer] = []
    first_error: list[Exception] = []

    @contextmanager
    def guard(name: str) -> Iterator[None]:
        with reporting([] if name in dealers[0].dealt else dealers[0].lines, name):
            try:
                yield
            except Exception as error:
                first_error[:] = first_error or [error]
                raise

    def guard_for(houses: int) -> ingest.Guard:
        if houses <= FEW_HOUSES:
            return nullcontext
        dealers.append(Dealer(attempt, houses, helpers))
        return guard

    recordings = ingest.read(
        sources, plan.choices, attempt.progress, is_typed=not plan.is_reviewed, guard_for=guard_for
    )
    if (first := next(recordings, None)) is None:
        raise first_error[0]  # It holds for all, and may be a question.
    return chain([first], recordings), next(iter(dealers), None)


def add(
    attempt: Attempt,
    plan: ImportPlan,
    dealer: Dealer,
    recordings: Iterable[Recording],
    outdoors: Sequence[Source],
) -> None:
    """Store new houses as they are read, and report on each."""
    version, outcome = None, dict[str, object]()
    channels: set[str] = set()
    try:
        for each in recordings:
            if outdoors and not version:
                file = weather.read_for_new(outdoors, plan, each)
                with attempt.writing() as session:
                    version, outcome = weather.keep(session, file, plan, None)
            channels.update(channel.name for channel in each.channels)
            if each.name not in dealer.dealt:
                dealer.add(each.name, Arrival(each, weather=version))
            dealer.deal_if_full()
        check_named(plan.roles, plan.end_uses, channels)
    except InputError as error:
        if isinstance(error, StoreError) or not dealer.has_begun:
            raise
        outcome["problem"] = str(error)  # A misspelt name shows only once all have been read.
    with _finishing(attempt, dealer, outcome):
        added = reports.lines(attempt.job.id, [Outcome.ADDED])
        outcome["runs"] = [{"house_id": each.house, "run_id": each.run} for each in added]


@contextmanager
def _finishing(attempt: Attempt, dealer: Dealer, outcome: Json) -> Iterator[Transaction]:
    dealer.finish()
    outcome["has_report"] = True
    with attempt.finishing(outcome) as session:
        yield session
        db.uploads.discard(session, attempt.job.upload_ids)


def _await_turn(attempt: Attempt) -> set[str | None]:
    """Wait for earlier changes. Return the houses of those that no process is alive to do."""
    while earlier := turns.ahead_of(attempt.job):
        if not (live_workers() or any(each.queue is None for each in earlier)):
            break
        attempt.progress("Waiting for earlier changes", 0)
        time.sleep(0.5)
        commands.drop_killed()
    if any(each.kind == turns.NIGHT for each in earlier):
        raise InputError("An earlier upload for these houses is waiting. Start a worker first.")
    return {each.house_id for each in earlier}


def _matched(names: Sequence[str], houses: Directory, dealer: Dealer) -> Iterator[tuple[str, str]]:
    """Yield each name that is yet to be dealt with its house's id, and report the others."""
    found = {name: houses.find(name) for name in names}
    claims = Counter(ids[0] for ids in found.values() if len(ids) == 1)
    for name, ids in found.items():
        if name in dealer.dealt:
            continue
        if not ids:
            dealer.lines.append(Line(name, Outcome.UNKNOWN, "No stored house has this source id."))
        elif len(ids) > 1:
            said = f"{len(ids)} stored houses have this source id. Append to one of them by name."
            dealer.lines += [Line(name, Outcome.FAILED, said, each) for each in ids]
        elif claims[ids[0]] > 1:
            said = "The files spell this source id in several ways, as if of several houses."
            dealer.lines.append(Line(name, Outcome.FAILED, said, ids[0]))
        else:
            yield name, ids[0]
        dealer.deal_if_full()


def _earlier(plan: ImportPlan, house_id: str) -> tuple[str, ingest.Earlier]:
    """A house's latest run's id, and how it reads its files. No day record is loaded."""
    with store().reading() as session:
        if (row := db.houses.latest_reading(session, house_id)) is None:
            raise NotFound("The house has been deleted.")
    facts, conventions = from_json(Facts, row.facts), from_json(Conventions, row.conventions)
    choices = choices_for(facts, conventions, plan.choices, plan.is_reviewed)
    return row.id, ingest.Earlier(choices, [each.channel for each in facts.appliances])
