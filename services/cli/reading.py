"""What `import` and `analyze` share: their files, their choices, and what they tell of both."""

import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from analytics.associations.presets import PRESETS
from analytics.errors import InputError
from analytics.ingest import Choices, Report, Source
from analytics.model.house import Role
from analytics.progress import Progress, silent
from services.cli.options import FLAGS
from services.intake.roles import mains_among


def sources_of(options: Namespace) -> list[Source]:
    for path in options.paths:
        if not path.exists():
            raise InputError(f"There is no file or folder {path}.")
    return [Source(path, path.resolve().name) for path in options.paths]


def choices_of(options: Namespace) -> Choices:
    given = {field: value for field in FLAGS if (value := getattr(options, field)) is not None}
    pairs: dict[str, Any] = {
        field: dict(value) for field, value in given.items() if isinstance(value, list)
    }
    return Choices(**given | pairs, mains=mains_among(roles_of(options)))


def roles_of(options: Namespace) -> dict[str, Role]:
    return {name: Role(role) for name, role in options.roles or ()}


def threshold_of(options: Namespace) -> float | None:
    return PRESETS[options.preset].threshold_w if options.threshold is None else options.threshold


def say(line: str) -> None:
    """Names come from files, and must not be able to steer a terminal."""
    print("".join(each if each.isprintable() else " " for each in line))


def tell_of(report: Report) -> None:
    say(
        f"  Read {report.rows_read:,} rows; skipped {report.rows_skipped:,}; "
        f"{report.rows_repeated:,} were repeated."
    )
    for each in report.skipped:
        lines = ", ".join(map(str, each.lines))
        say(f"  Skipped {each.rows:,} in {each.file} ({each.reason}), at line {lines}.")
    for assumption in report.assumptions:
        say(f"  {assumption}")


@contextmanager
def shown_progress() -> Iterator[Progress]:
    if not sys.stderr.isatty():
        yield silent
        return
    from rich.console import Console
    from rich.progress import Progress as Bars

    with Bars(console=Console(stderr=True), transient=True, redirect_stdout=False) as bars:
        bar = bars.add_task("", total=1)
        yield lambda stage, done: bars.update(bar, description=stage, completed=done)
