"""pandas frames as polars ones, so that Parquet can be written without pyarrow."""

from typing import Any

import numpy as np
import pandas as pd
import polars as pl

from ..model.clock import zone_names
from ..model.spelling import numbered

# What pandas finds in a column of objects, with its type in polars. All else becomes text.
_KINDS = {
    "boolean": pl.Boolean,
    "date": pl.Date,
    "integer": pl.Int64,
    "floating": pl.Float64,
    "mixed-integer-float": pl.Float64,
    "string": pl.String,
}


def to_polars(frame: pd.DataFrame) -> pl.DataFrame:
    """Convert a frame's columns, but not its index. Labels become text, and NaN becomes null."""
    labels = [
        " ".join(map(str, label)).strip() if isinstance(label, tuple) else str(label)
        for label in frame.columns
    ]
    columns = (_series(column) for _, column in frame.items())
    return pl.DataFrame(dict(zip(numbered(labels), columns, strict=True)))


def iso_times(times: pd.Series[Any]) -> pd.Series[Any]:
    """Write times that have a zone as ISO 8601 with their offset: 2024-03-31T02:00:00+01:00."""
    wall = times.dt.tz_localize(None)
    seconds = (wall - times.dt.tz_convert(None)).dt.total_seconds()
    offsets = {
        each: f"{'-' if each < 0 else '+'}{abs(each) // 3600:02.0f}:{abs(each) % 3600 // 60:02.0f}"
        for each in seconds.dropna().unique()
    }
    unit: Any = "us" if wall.dt.microsecond.any() else "s"
    clock = pd.Series(np.datetime_as_string(wall.to_numpy(), unit), times.index, dtype="str")
    return clock + seconds.map(offsets).astype("str")


def _series(column: pd.Series[Any]) -> pl.Series:
    if isinstance(column.dtype, pd.CategoricalDtype):
        column = column.astype(object)
    column = column.infer_objects()
    if isinstance(column.dtype, pd.PeriodDtype):
        column = column.dt.start_time
    if isinstance(column.dtype, pd.DatetimeTZDtype):
        zone = getattr(column.dt.tz, "key", None) or str(column.dt.tz)
        if zone.lower() in zone_names():
            utc = pl.Series(_fine(column.dt.tz_convert(None))).dt.replace_time_zone("UTC")
            return utc.dt.convert_time_zone(zone)
        column = iso_times(column)  # a fixed offset, for which polars has no zone
    if column.dtype.kind in "mM":
        return pl.Series(_fine(column))
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "biuf":
        return pl.Series(column.to_numpy(), nan_to_null=True)
    values = column.astype(object).where(column.notna(), None).tolist()
    kind = _KINDS.get(pd.api.types.infer_dtype(values))
    if kind is None:
        values = [None if each is None else str(each) for each in values]
    return pl.Series(values, dtype=kind or pl.String, strict=False)


def _fine(times: pd.Series[Any]) -> Any:
    """polars takes times in milliseconds or finer, and pandas may hold them in seconds."""
    return times.dt.as_unit("us").to_numpy()
