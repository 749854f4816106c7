"""Former names, until their users have moved."""

# ruff: noqa: F401
from typing import TYPE_CHECKING

from .forecaster.estimator import CalibrationBin, EstimatorInfo, FeatureImportance

Reliance = FeatureImportance
if TYPE_CHECKING:
    Forecast = EstimatorInfo
else:

    def Forecast(*fields, reliance=(), **named):
        return EstimatorInfo(*fields, importances=reliance, **named)
