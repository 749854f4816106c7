"""A new house: its first run from what was read, and its place in the catalog."""

from dataclasses import replace

from analytics.ingest import Recording
from analytics.prepare.appending import new_house
from analytics.prepare.conventions import first_conventions
from analytics.prepare.silences import unplugged_notes
from analytics.progress import Progress
from db.models import HouseRow
from db.store import Transaction
from services.houses import catalog
from services.houses.publishing import PendingRun, stage
from services.intake.plans import ImportPlan, with_settings
from services.runs import WeatherVersion, load_weather


def first_run(
    job_id: str,
    plan: ImportPlan,
    recording: Recording,
    progress: Progress,
    weather: WeatherVersion | None = None,
) -> PendingRun:
    """Return the run with which a house begins."""
    channels, blocks = recording.channels, recording.blocks
    house = new_house(channels, blocks, recording.timezone, plan.threshold_w, progress)
    names = {each.key: each.name for each in house.appliances}
    recording = recording.with_notes(unplugged_notes(house, names))
    house = with_settings(house, plan, names, progress)
    progress("Mining rules", 0)
    conventions = first_conventions(plan.choices, recording)
    house = replace(house, weather=load_weather(weather)) if weather else house
    run = stage(job_id, house, None, "Imported", conventions, house.blocks, recording, names)
    return replace(run, weather=weather)


def house_name(session: Transaction, plan: ImportPlan, own_name: str, is_alone: bool) -> str:
    """Return the name asked for, or else one from the files, numbered if it is taken."""
    if plan.name and is_alone:
        return catalog.free_name(session, plan.name)
    return catalog.numbered_name(session, f"{plan.name} {own_name}")


def add_house(session: Transaction, run: PendingRun, name: str, is_simulated: bool = False) -> None:
    """Add the house of a first run, which must be published in the same transaction."""
    row = HouseRow(id=run.house_id, name=name, folded_name=name.casefold(), latest_run_id="")
    row.is_simulated = is_simulated
    session.add(row)
    session.flush()
