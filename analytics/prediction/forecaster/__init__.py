"""The forecaster: gradient-boosted trees that, unlike the SPMM, know how long a state has lasted.

It has one *estimator* for each appliance, task and horizon. `training` plans and scores them all,
`fitting` fits one, and `latest` forecasts from the end of the data.
"""

from .training import ForecastResult, train

__all__ = ["ForecastResult", "train"]
