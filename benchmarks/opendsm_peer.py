"""OpenDSM's hourly model, the peer of `benchmarks.events`. It is no dependency of Coload.

Run it with a Python that has `opendsm` and `multimethod<2`:  python opendsm_peer.py IN.npz OUT.npz
"""

import sys
import time
from importlib import import_module

import numpy as np
import pandas as pd


def main(asked: str, out: str) -> None:
    """Save its kW for every hour of a table, fitted on the known ones, and its CPU seconds."""
    eemeter = import_module("opendsm.eemeter")
    with np.load(asked) as saved:
        kw, celsius, first_day = saved["kw"], saved["celsius"], int(saved["first_day"])
    # The tables are on the local clock already, so no zone may move them.
    hours = pd.date_range(pd.Timestamp(first_day, unit="D", tz="UTC"), periods=kw.size, freq="h")
    columns = {"observed": kw.ravel(), "temperature": celsius.ravel() * 1.8 + 32}
    frame = pd.DataFrame(columns, hours.as_unit("ns"))
    began = time.process_time()
    baseline = eemeter.HourlyBaselineData(frame, is_electricity_data=True)
    model = eemeter.HourlyModel().fit(baseline, ignore_disqualification=True)
    reporting = eemeter.HourlyReportingData(frame, is_electricity_data=True)
    predicted = model.predict(reporting, ignore_disqualification=True)["predicted"]
    seconds = time.process_time() - began
    np.savez(out, kw=predicted.reindex(frame.index).to_numpy().reshape(kw.shape), seconds=seconds)


if __name__ == "__main__":
    main(*sys.argv[1:])
