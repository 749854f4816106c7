"""Tells what a HomeWizard socket or kWh meter is on. All of them export the same two counters."""

import re
from dataclasses import replace

import numpy as np
import polars as pl

from . import cells
from .paths import appliances_in_paths
from .raw import RawTable
from .vendors import HOMEWIZARD, Vendor

_STANDBY_SHARE = 0.02  # of the other counter's rise, which an idle inverter or a motor may show
_BATTERY = re.compile(r"(?i)bat(ter\w+)?(?![a-z])")  # Its flows are not the house's.


def with_exports(vendor: Vendor, raw: RawTable) -> Vendor:
    """Return the vendor with the columns to read: a load's, an inverter's or both of a house's."""
    if vendor is not HOMEWIZARD or _BATTERY.match(raw.file.path.name):
        return vendor
    frames = [rows.frame for rows in raw.blocks((), None)] or [raw.head]
    imported, exported = (_movement([each[:, col] for each in frames]) for col in (1, 2))
    if exported <= _STANDBY_SHARE * imported:
        return vendor
    if imported > _STANDBY_SHARE * exported:
        return replace(vendor, rewrites={"(Im|Ex)port kWh": r"\g<0>"})
    [name] = appliances_in_paths([raw.file.path]).values()
    heading = f"{name} generation (kWh)".replace("\\", "/")  # A backslash would be an escape.
    return replace(vendor, rewrites={"Export kWh": heading})


def _movement(pieces: list[pl.Series]) -> float:
    """The sum of a counter's changes, false zeros aside."""
    texts = pl.concat([each.cast(pl.String) for each in pieces])
    totals = cells.parse_cells(texts, cells.decimal_marks(texts)[0] == ",").values
    return float(np.abs(np.diff(totals[np.isfinite(totals) & (totals > 0)])).sum())
