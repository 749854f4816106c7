"""What the forecaster's predictions on the timeline rest on."""

from collections.abc import Mapping

from analytics.prediction.forecaster import ForecastResult
from services.views.prediction.timeline import Stretch


def forecast_grounds(shown: Stretch, names: Mapping[str, str]) -> str | None:
    """Return the forecaster's account of its model, or None if the timeline is the SPMM's."""
    if not isinstance(shown.result, ForecastResult):
        return None
    forecast = shown.result.estimator(shown.key, shown.task, shown.horizon)
    return forecast.explanation(names) if forecast else ""
