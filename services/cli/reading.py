"""What `import` and `analyze` share: their files, their choices, and what they print."""

import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager

lazy from rich.console import Console
lazy from rich.progress import Progress as Bars

from analytics.analyses.loading import sources_at
from analytics.associations.presets import PRESETS
from analytics.ingest import Choices, Report, Source
from analytics.model.house import GivenRole, given_role
from analytics.prepare.named_roles import mains_among
from analytics.progress import Progress, silent
from services.cli.options import FLAGS


def sources_of(options: Namespace) -> list[Source]:
    """Return the files and folders to read."""
    return sources_at(options.paths)


def events_of(options: Namespace) -> Source | None:
    """Return the file of events, if one was given."""
    return sources_at([options.events])[0] if options.events else None


def choices_of(options: Namespace) -> Choices:
    """Return how the options say that the files are read."""
    given = {field: value for field in FLAGS if (value := getattr(options, field)) is not None}
    given |= {field: dict(pairs) for field, pairs in given.items() if isinstance(pairs, list)}
    return Choices(**given, own_timezone=None, mains=mains_among(roles_of(options)))


def roles_of(options: Namespace) -> dict[str, GivenRole]:
    """Return the roles that were given, by channel name."""
    return {name: given_role(role) for name, role in options.roles or ()}


def threshold_of(options: Namespace) -> float | None:
    """Return the watts above which an appliance is on, or None for each one's own."""
    return PRESETS[options.preset].threshold_w if options.threshold is None else options.threshold


def say(line: str) -> None:
    """Print a line with no control characters, so that no file's text can steer a terminal."""
    print("".join(each if each.isprintable() else " " for each in line))


def tell_of(report: Report) -> None:
    """Print what an import read, skipped, dropped, replaced and assumed."""
    counts = f"  Read {report.rows_read:,} rows; skipped {report.rows_skipped:,}"
    if report.rows_repeated or not report.replaced:
        counts += f"; {report.rows_repeated:,} were repeated"
    if dropped := report.readings_dropped:
        counts += f"; dropped {dropped:,} reading{'s' * (dropped > 1)}"
    say(f"{counts}.")
    for fault in report.faults:
        say(f"  {fault}")
    for replacement in report.replaced:
        say(f"  Replaced {replacement.summary}.")
    for each in report.skipped:
        lines = ", ".join(map(str, each.lines))
        say(f"  Skipped {each.rows:,} in {each.file} ({each.reason}), at line {lines}.")
    for assumption in report.assumptions:
        say(f"  {assumption}")


@contextmanager
def shown_progress() -> Iterator[Progress]:
    """Yield a callback that draws a progress bar, if there is a terminal to draw it on."""
    if not sys.stderr.isatty():
        yield silent
        return
    with Bars(console=Console(stderr=True), transient=True, redirect_stdout=False) as bars:
        bar = bars.add_task("", total=1)
        yield lambda stage, done: bars.update(bar, description=stage, completed=done)
