"""Demand response for one house: what load can leave an event window, and what that is worth.

Start at `replay.replay`, which simulates a `Plan` on a house's `LoadHistory`. It shifts the
schedulable loads, curtails the interruptible ones, keeps tied appliances together, and sets the
result against the baseline. docs/flexibility.md describes the method.
"""
