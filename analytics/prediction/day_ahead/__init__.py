"""Hourly kW a day ahead, with a range, for a load, a house's use or a group of houses.

Every table is days × 24 local clock hours, with NaN where unknown. The model walks through the days
in order, and forecasts each before it learns from it. So there is no training part: the forecasts
of past days are the backtest, and the last one is tomorrow's.

`model` joins `expected` (the mean) and `ranges` (the percentiles), which are built from the
learners in `online` and `analogues`. `outlook` and `group` apply it to houses, `backtest` scores
it, and `tables` gives its frames.
"""
