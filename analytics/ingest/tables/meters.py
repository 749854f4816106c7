"""Infers whether the meters in a table are separate houses, or one house's appliances."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...model.spelling import is_among, listed
from ..base import names
from ..base.context import ImportContext
from ..base.kind_words import clue
from ..base.series import HOUR, MINUTE, Times, median_gap
from . import cells, times
from .paths import HOUSE_IN_PATH
from .schema import TableSchema, ValueColumn

TOTAL = "total"  # the name of a house's one channel
_BILLING_STEP = 15 * MINUTE  # A utility's meters report on the quarter hour, or more seldom.
_HOUSE_WATTS = (80, 50_000)  # A house's median lies between these, and few appliances' does.

_METER = re.compile(r"(\w+ )?(meter|unit|zähler|compteur)( ?\w+){0,2}|id|serial( \w+)?|name")
_METER_ID = re.compile(r"meter ?(id|no|number|serial( number)?)")
_IDENTIFIER = re.compile(  # M001, meter 7, MAC000002 or a UUID, but not fridge_2, tv1 or CH1
    r"(?i)((meter|mtr|unit|id|[a-z])[ _#-]?)?\d+[a-z]?|[a-z]{2,4}[ _-]?\d{3,}|"
    r"(?=(.*\d){4})[\da-z-]{8,}"
)
_DWELLING = re.compile(r"(?i)(apartment|apt|flat|customer|dwelling|hh)[ _#-]?\w?\d+\w?")


def with_houses(schema: TableSchema, context: ImportContext) -> TableSchema:
    """Return the schema with each meter as a house, if that is what its meters are.

    Meters that are named, such as fridge and dryer, are appliances. Those that are only numbered
    are judged by their readings. Raises OpenQuestion if these leave it open.
    """
    choices, header = context.choices, schema.raw.header
    if schema.house is not None or choices.name_column or schema.vendor.name:
        return schema
    if choices.meters_are_houses is False or not schema.readable:
        return schema
    if schema.name is not None:
        if not _rows_are_houses(schema, schema.name, context):
            return schema
        context.assume(f"Each value of {header[schema.name]} is read as a house.")
        values = [_as_total(each) if each.is_unnamed else each for each in schema.values]
        return replace(schema, house=schema.name, name=None, values=values)
    if _columns_are_houses(schema, context):
        context.assume("Each column is read as the total of a house.")
        values = [replace(_as_total(each), house=each.name) for each in schema.readable]
        others = [each.name for each in schema.values if each.ignored]
        return replace(schema, values=values, unused=[*schema.unused, *others])
    for each in schema.values:  # Beside columns of appliances, a meter's number is the house's.
        if _METER_ID.fullmatch(" ".join(names.words(header[each.col]))):
            rest = [other for other in schema.values if other is not each]
            return replace(schema, house=each.col, values=rest)
    return schema


def _as_total(column: ValueColumn) -> ValueColumn:
    return replace(column, name=TOTAL, is_unnamed=False)


def _is_dwelling(label: str) -> bool:
    return bool(HOUSE_IN_PATH.fullmatch(label) or _DWELLING.fullmatch(label))


def _rows_are_houses(schema: TableSchema, col: int, context: ImportContext) -> bool:
    """Whether the column that was taken to name appliances names houses."""
    labels = sorted(set(filter(None, schema.raw.head[:, col])))
    if context.choices.meters_are_houses or all(map(_is_dwelling, labels)):
        return True
    heading = " ".join(names.words(schema.raw.header[col]))
    if not _METER.fullmatch(heading) or not all(map(_IDENTIFIER.fullmatch, labels)):
        return False
    if context.previous:
        return all(each.is_mains for each in context.previous) and not _is_known(labels, context)
    instants = _distinct_times(schema)
    signs = _is_billed(instants), _is_house_sized(schema, schema.readable[0], instants)
    return all(signs) or (any(signs) and _ask(labels, context))


def _columns_are_houses(schema: TableSchema, context: ImportContext) -> bool:
    """Whether each column of a wide table is a house."""
    labels = [each.name for each in schema.readable]
    if len(labels) < 2 or _is_known(labels, context):
        return False
    if context.choices.meters_are_houses or all(map(_is_dwelling, labels)):
        return True
    if not all(_IDENTIFIER.fullmatch(each) and not clue(each).meter for each in labels):
        return False
    if context.previous:
        return all(each.is_mains for each in context.previous)
    instants = _distinct_times(schema)
    sized = sum(_is_house_sized(schema, each, instants) for each in schema.readable)
    return _is_billed(instants) and 4 * sized > 3 * len(labels) and _ask(labels, context)


def _is_known(labels: Sequence[str], context: ImportContext) -> bool:
    """Whether the house that is appended to has a channel of one of these names."""
    known = [each.name for channel in context.previous for each in (channel, *channel.sources)]
    return is_among(known, *labels)


def _distinct_times(schema: TableSchema) -> Times:
    """The times of the first rows. Day and month may be swapped, which changes no time of day."""
    column = times.time_cells(schema.raw.head, schema.time.used)
    either = (times.parse_times(column, order).times for order in times.DAY_OR_MONTH_FIRST)
    return max((np.unique(each[each > 0]) for each in either), key=len)


def _is_billed(instants: Times) -> bool:
    return not (instants % _BILLING_STEP).any()


def _is_house_sized(schema: TableSchema, column: ValueColumn, instants: Times) -> bool:
    """Whether the first readings are mostly as high as a house's, or lacking a unit, above 0."""
    texts = schema.raw.head[:, column.col]
    parsed = cells.parse_cells(texts, cells.decimal_marks(texts)[0] == ",")
    values, unit = parsed.in_one_unit(column.unit, column.scale)
    values = np.abs(values[~np.isnan(values)])
    median = float(np.median(values)) if len(values) else 0.0
    if not unit:
        return median > 0
    hours = (median_gap(np.diff(instants)) or HOUR) / HOUR if unit.endswith("Wh") else 1
    low, high = _HOUSE_WATTS
    return low <= median * (1000 if unit.startswith("k") else 1) / hours <= high


def _ask(labels: Sequence[str], context: ImportContext) -> bool:
    text = f"Meters such as {listed(labels[:3])} could each be a house, or an appliance."
    options = {True: "a house each", False: "one house's appliances"}
    return bool(context.ask("meters_are_houses", text, options))
