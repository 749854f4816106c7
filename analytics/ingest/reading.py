"""Imports an upload: one Recording for each of its houses."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, nullcontext

from ..errors import InputError
from ..model.channels import Channel
from ..model.spelling import is_among, listed
from ..progress import Progress, silent
from .base.api import Choices, OpenQuestion, Recording, Source
from .base.context import ImportContext
from .base.zones import check_clock_changes, check_one_clock
from .gridding.assembly import assemble
from .houses import FoundHouse, find_houses, of_house

Guard = Callable[[str], AbstractContextManager[object]]
"""Given a house's name, a context that may suppress its error. That house is then passed over."""


def read(
    sources: Sequence[Source],
    choices: Choices,
    progress: Progress = silent,
    previous: Sequence[Channel] = (),
    is_typed: bool = True,
    choose: Callable[[Sequence[str]], str] | None = None,
    guard_for: Callable[[int], Guard] = lambda _: nullcontext,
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
        guard_for: Given the number of houses, returns the Guard within which each is read.

    Raises:
        InputError: The files cannot be read. It is an OpenQuestion if a choice would settle that.
    """
    context = ImportContext(choices, previous)
    refusals: list[InputError] = []
    named: dict[str, None] = {}
    held: Recording | None = None  # The last house must wait, to tell of any left out after it.
    with ExitStack() as stack:
        asked = {name.strip().casefold() for name in choices.houses}
        found = find_houses(
            sources, context, stack, progress, lambda name: not asked or name.casefold() in asked
        )
        houses = _chosen_houses(found, choices.houses, choose)
        check_one_clock(context)
        guard = guard_for(len(houses))
        for each in houses:
            own, recording = context.for_house(context.choices, previous), None
            try:
                with guard(each.name):
                    house = each.grid(own)
                    check_clock_changes(house.conflicting_hours, own)
                    if each is houses[-1]:  # The caller goes on to later stages before it asks.
                        progress("Reading files", 1)
                    named |= dict.fromkeys(house.names)
                    _check_names(() if previous else choices.only, house.names, house.name)
                    recording = assemble(house, each.dataset, own)
            except InputError as refusal:  # One bad house does not stop the others.
                if isinstance(refusal, OpenQuestion) or len(houses) == 1:
                    raise
                refusals.append(of_house(each.name, refusal))
            if held and recording:
                yield held
            held = recording or held
    if held:
        yield held.with_notes(f"Left out: {each}" for each in refusals)
    if refusals and (choices.houses or not held):
        raise refusals[0]
    if is_typed and not previous:  # One night's append need not hold every channel.
        typed = [*choices.leave_out, *choices.names, *choices.units]
        _check_names(typed, [*named, *context.unused], "these files")


def _chosen_houses(
    found: list[FoundHouse], asked: Sequence[str], choose: Callable[[Sequence[str]], str] | None
) -> list[FoundHouse]:
    """The houses to read. Raises InputError if one that was asked for is not there."""
    names = [each.name for each in found]
    if choose and len(found) > 1 and not asked:
        asked = [choose(names)]
    known, wanted = set(map(str.casefold, names)), {each.strip().casefold(): each for each in asked}
    if missing := [name for folded, name in wanted.items() if folded not in known]:
        raise InputError(f"There is no house '{missing[0]}' here, only {listed(names, 20)}.")
    return [each for each in found if not wanted or each.name.casefold() in wanted]


def _check_names(given: Sequence[str], names: Sequence[str], where: str) -> None:
    """Refuse a given name that is not among `names`, or a misspelt choice would seem followed."""
    for name in given:
        if not is_among(names, name.strip()):
            only = listed(list(dict.fromkeys(names)), 60)
            raise InputError(f"There is no channel '{name}' in {where}, only {only}.")
