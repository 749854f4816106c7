"""Former names, until their users have moved."""

from .forecaster.latest import HouseForecast, TrainedForecaster, forecast_latest, train_and_forecast

Outlook = HouseForecast
Trained = TrainedForecaster
what_comes_next = forecast_latest
train_and_look_ahead = train_and_forecast
