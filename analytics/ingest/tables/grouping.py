"""Gathers the rows of a long table into groups, one for each house, appliance and unit.

Each group costs some Python, so groups must be few and large. A table in order of time has a
few rows of every house in each block. Such blocks are first dealt, by house, into a temporary file.
"""

import os
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, repeat
from typing import Any, NamedTuple, cast

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ..base import limits

BATCH_ROWS = 500_000  # that are grouped at once
_DEALT_BATCHES = 4  # at once, so that each pile and each group still gets many rows
PILE_HOUSES = 100  # whose rows are dealt together

Columns = Mapping[str, NDArray[Any]]
"""Arrays of one length, by name. One that only some blocks have is 0 in the others."""


class GroupKey(NamedTuple):
    """What a row's cells call its house, appliance and unit. None if there is no such column."""

    house: str | None = None
    label: str | None = None
    unit: str | None = None


Group = tuple[GroupKey, Columns]


class Grouper:
    """Groups one table's rows. It keeps only the first `most_houses`, if that is given."""

    def __init__(self, most_houses: int | None = None) -> None:
        self.most_houses = most_houses
        self.has_more_houses = False
        self._categories = {name: pl.Categories.random() for name in GroupKey._fields}
        # polars forgets the codes once no series has them.
        self._empty = {n: pl.Series(dtype=pl.Categorical(c)) for n, c in self._categories.items()}

    def groups(self, blocks: Iterable[tuple[pl.DataFrame, Columns]]) -> Iterator[list[Group]]:
        """Yield the rows in batches of groups. A group's rows keep their order throughout.

        Each block has its key cells, under the names of GroupKey's fields, and its other columns.
        Raises InputError if there are too many houses.
        """
        frames = filter(len, (self._coded(*block) for block in blocks))
        for batch in _by_house(_batches(frames, BATCH_ROWS)):
            texts = {name: each.to_series() for name, each in self._categories.items()}
            yield _groups(batch, {name: each for name, each in texts.items() if name in batch})

    def _coded(self, keys: pl.DataFrame, columns: Columns) -> pl.DataFrame:
        """The block as one frame, with each key's texts numbered in order of arrival."""
        texts = (each.cast(pl.String) for each in keys)
        filled = (each.fill_null("") if each.has_nulls() else each for each in texts)
        codes = [each.cast(self._empty[each.name].dtype).to_physical() for each in filled]
        frame = pl.DataFrame([*codes, *(pl.Series(*each) for each in columns.items())])
        limits.check_houses(count := _house_count(frame))
        if self.most_houses and count > self.most_houses:
            self.has_more_houses = True
            return frame.filter(pl.col("house") < self.most_houses)
        return frame


def _house_count(frame: pl.DataFrame) -> int:
    """The houses up to the last of those in a frame, as they are numbered in order of arrival."""
    return cast(int, frame["house"].max() or 0) + 1 if "house" in frame else 1


def _batches(frames: Iterable[pl.DataFrame], rows: int) -> Iterator[pl.DataFrame]:
    held: list[pl.DataFrame] = []
    for frame in frames:
        if held and sum(map(len, held)) + len(frame) > rows:
            batch, held = _joined(held), []
            yield batch
        held.append(frame)
    if held:
        yield _joined(held)


def _joined(frames: list[pl.DataFrame]) -> pl.DataFrame:
    joined = pl.concat(frames, how="diagonal_relaxed")
    return joined.fill_null(0) if any(each.has_nulls() for each in joined) else joined


def _by_house(batches: Iterator[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    """The same rows. From where many houses begin to take turns, they come pile by pile."""
    for batch in batches:
        if _house_count(batch) > PILE_HOUSES and not batch["house"].is_sorted():
            rows = _DEALT_BATCHES * BATCH_ROWS
            yield from _batches(_dealt(_batches(chain([batch], batches), rows)), rows)
        else:
            yield batch


def _dealt(batches: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    places: dict[int, list[tuple[int, int]]] = defaultdict(list)  # offsets and sizes, by pile
    with tempfile.TemporaryFile() as file:
        for batch in batches:
            piles = batch.with_columns(pile=pl.col("house") // PILE_HOUSES)
            for (pile,), rows in piles.partition_by(
                "pile", as_dict=True, include_key=False
            ).items():
                offset = file.seek(0, os.SEEK_END)
                places[pile].append((offset, file.write(rows.write_ipc(None).getbuffer())))
        for offset, size in (place for pile in sorted(places) for place in places[pile]):
            file.seek(offset)
            yield pl.read_ipc(file.read(size))


def _groups(batch: pl.DataFrame, texts: Mapping[str, pl.Series]) -> list[Group]:
    """A batch's groups in order of their first rows. `texts` has each key's cells, by code."""
    rows = batch.lazy().select(*texts).with_row_index()
    found = rows.group_by(*texts, maintain_order=True).agg("index").collect(engine="in-memory")
    order, ends = found["index"].explode().to_numpy(), found["index"].list.len().cum_sum().to_list()
    order = order.astype(np.intp)
    columns = {each.name: each.to_numpy().take(order) for each in batch if each.name not in texts}
    cells = {name: each[found[name]].str.strip_chars().to_list() for name, each in texts.items()}
    keys = map(
        GroupKey, *(cells.get(name, repeat(None)) for name in GroupKey._fields), strict=False
    )
    # Copied, so that a group which is kept does not keep its whole batch.
    return [
        (key, {name: each[start:end].copy() for name, each in columns.items()})
        for key, start, end in zip(keys, [0, *ends], ends, strict=False)
    ]
