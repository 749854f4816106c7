"""What a skilled analyst would write to get each channel's minute means from a file."""

import zipfile
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
from numpy.typing import NDArray

Means = list[NDArray[Any]]
Peer = Callable[[Path], Means | None]
_DAT = {"seconds": pl.Int64, "watts": pl.Float32}


def ukdale_pandas(folder: Path) -> Means:
    means = []
    for path in folder.glob("channel_*.dat"):
        rows = pd.read_csv(path, sep=" ", names=list(_DAT), dtype={"watts": "float32"})
        means.append(rows["watts"].groupby(rows["seconds"] // 60).mean().to_numpy())
    return means


def ukdale_polars(folder: Path) -> Means:
    return [
        pl.scan_csv(path, separator=" ", has_header=False, schema=_DAT)
        .group_by(pl.col("seconds") // 60)
        .agg(pl.col("watts").mean())
        .sort("seconds")
        .collect()["watts"]
        .to_numpy()
        for path in folder.glob("channel_*.dat")
    ]


def ukdale_parsing(folder: Path) -> None:
    for path in folder.glob("channel_*.dat"):
        pl.read_csv(path, separator=" ", has_header=False, schema=_DAT)


def _eco(path: Path, day_means: Callable[[Any], NDArray[Any]]) -> Means:
    plugs = defaultdict(list)
    with zipfile.ZipFile(path) as archive:
        for name in archive.namelist():
            if name.endswith(".csv"):
                plugs[Path(name).parent].append(day_means(archive.open(name)))
    return [np.concatenate(days) for days in plugs.values()]


def eco_pandas(path: Path) -> Means:
    def day_means(file: Any) -> NDArray[Any]:
        watts = pd.read_csv(file, header=None, dtype="float32")[0]
        return _by_sixty(watts.to_numpy())

    return _eco(path, day_means)


def eco_polars(path: Path) -> Means:
    def day_means(file: Any) -> NDArray[Any]:
        watts = pl.read_csv(file.read(), has_header=False, schema={"watts": pl.Float32})["watts"]
        return _by_sixty(watts.to_numpy())

    return _eco(path, day_means)


def _by_sixty(watts: NDArray[Any]) -> NDArray[Any]:
    seconds = watts.reshape(-1, 60)
    with np.errstate(invalid="ignore"):
        return seconds.clip(0).sum(axis=1) / (seconds >= 0).sum(axis=1)


def _resampled(table: pd.DataFrame) -> Means:
    return list(table.resample("1min").mean().to_numpy().T)


def wide_pandas(path: Path) -> Means:
    return _resampled(pd.read_csv(path, index_col="time", parse_dates=True))


def long_pandas(path: Path) -> Means:
    rows = pd.read_csv(path, parse_dates=["time"], dtype={"appliance": "category"})
    minutes = rows.groupby(["appliance", rows["time"].dt.floor("min")])["value"].mean()
    return list(minutes.unstack().to_numpy())


def fleet_pandas(path: Path) -> Means:
    """Hourly means, and not those of minutes."""
    rows = pd.read_csv(path, parse_dates=["time"], dtype={"circuit": "category"})
    hours = rows.groupby(["house", "circuit", rows["time"].dt.floor("h")])["kW"].mean()
    return [hours.to_numpy()]


def parquet_pandas(path: Path) -> Means:
    return _resampled(pd.read_parquet(path).set_index("time"))


def excel_pandas(path: Path) -> Means:
    table = pd.read_excel(path, engine="calamine", index_col="time")
    return _resampled(table.set_axis(pd.DatetimeIndex(table.index).round("s")))
