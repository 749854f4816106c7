"""Imports an upload: one Recording for each of its houses."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace

from ..errors import InputError
from ..model.channels import Channel
from ..model.spelling import is_among, listed
from ..progress import Progress, silent
from .base.api import Choices, Recording, Source
from .base.context import ImportContext
from .gridding.assembly import assemble, check_readings
from .houses import gridded_houses


def read(
    sources: Sequence[Source],
    choices: Choices,
    progress: Progress = silent,
    previous: Sequence[Channel] = (),
    is_typed: bool = True,
    choose: Callable[[Sequence[str]], str] | None = None,
) -> Iterator[Recording]:
    """Read an upload, and yield a Recording for each of its houses, one at a time.

    Args:
        sources: The files, archives and folders that make up the upload.
        choices: The analyst's corrections to how they are read.
        progress: Called with a stage's name and the share of it that is done.
        previous: On an append, the channels that the house has. They are read as they were before.
        is_typed: Whether the channel names in `choices` were typed, and not picked from a survey.
            If so, a name that matches no channel is refused.
        choose: Given the names of several houses, returns the only one to read. It is not asked
            if `choices` names the houses.

    Raises:
        InputError: The files cannot be read. It is an OpenQuestion if a choice would settle that.
    """
    context = ImportContext(choices, previous)
    refusals, count = [], 0
    named: list[str] = []
    held: Recording | None = None  # The last house must wait, to tell of any left out after it.
    with ExitStack() as stack:
        for dataset, house in gridded_houses(sources, context, stack, progress, choose):
            count += 1
            named += house.names
            _check_names(() if previous else choices.only, house.names, house.name)
            try:
                check_readings(house)
            except InputError as refusal:  # One house with no readings does not stop the others.
                refusals.append(refusal)
                continue
            if held:
                yield held
            held = assemble(house, dataset, context)
    if held:
        said = (*held.report.assumptions, *(f"Left out: {each}" for each in refusals))
        yield replace(held, report=replace(held.report, assumptions=said))
    if refusals and (choices.houses or len(refusals) == count):
        raise refusals[0]
    if is_typed and not previous:  # One night's append need not hold every channel.
        typed = [*choices.leave_out, *choices.names, *choices.units]
        _check_names(typed, [*named, *context.unused], "these files")


def _check_names(given: Sequence[str], names: Sequence[str], where: str) -> None:
    """Refuse a given name that is not among `names`, or a misspelt choice would seem followed."""
    for name in given:
        if not is_among(names, name.strip()):
            only = listed(list(dict.fromkeys(names)), 60)
            raise InputError(f"There is no channel '{name}' in {where}, only {only}.")
