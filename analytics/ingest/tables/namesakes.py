"""Tells apart the devices of a long table that share a name, by their ids."""

import re
from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from ..base import names
from ..base.context import ImportContext
from ..base.series import SAMPLE_BYTES
from .raw import with_column
from .schema import TableSchema

_DEVICE_ID = re.compile(r"(device|appliance|plug|sensor|circuit|channel) ?id")


def with_namesakes_apart(
    schemas: Sequence[TableSchema], context: ImportContext
) -> list[TableSchema]:
    """Return the tables with each name that several devices have followed by the device's id.

    On an append, a device that the house knows in that way keeps its id even if it is alone.
    """
    ids = [_id_column(each) for each in schemas]
    sample = SAMPLE_BYTES if context.is_survey else None
    pairs = [
        rows.frame.select(_text(each.name).alias("name"), _id(col).alias("id")).unique()
        for each, col in zip(schemas, ids, strict=True)
        if col is not None and each.name is not None
        for rows in each.raw.blocks((), sample)
    ]
    if not pairs:
        return list(schemas)
    devices = pl.concat(pairs).unique().drop_nulls().filter(pl.col("id") != "")
    known = [each.name for channel in context.previous for each in (channel, *channel.sources)]
    is_known = _with_id(pl.col("name"), pl.col("id")).is_in(known)
    shared = devices.filter(pl.col("name").is_duplicated() | is_known)["name"].to_list()

    def renamed(schema: TableSchema, col: int | None) -> TableSchema:
        if col is None or schema.name is None or not shared:
            return schema
        name = _text(schema.name)
        label = pl.when(name.is_in(shared)).then(_with_id(name, _id(col))).otherwise(name)
        return replace(schema, raw=with_column(schema.raw, schema.name, label))

    return [renamed(*each) for each in zip(schemas, ids, strict=True)]


def _id_column(schema: TableSchema) -> int | None:
    """The column of device ids. Reading it takes a pass, so that needs a sign of namesakes."""
    if schema.house is not None or schema.name is None:
        return None
    words = (" ".join(names.words(each)) for each in schema.raw.header)
    found = (col for col, each in enumerate(words) if _DEVICE_ID.fullmatch(each))
    col = next((col for col in found if col != schema.name), None)
    if col is None or schema.vendor.omits_zeros:  # There, the first rows show few of the devices.
        return col
    devices = schema.raw.head[:, [schema.name, col]].unique()
    return col if devices[:, 0].is_duplicated().any() else None


def _text(col: int) -> pl.Expr:
    return pl.nth(col).cast(pl.String).str.strip_chars()


def _id(col: int) -> pl.Expr:
    return _text(col).str.normalize("NFKC").str.to_lowercase().str.strip_chars_end(".")


def _with_id(name: pl.Expr, device: pl.Expr) -> pl.Expr:
    return pl.format("{} ({})", name, device)
