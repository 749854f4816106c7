"""What a load, a house or a group would have used without its events, and how sure that is.

Every table is days × 24 local clock hours, with NaN where unknown. An hour is a position in the
flattened table, so 17:00 on its third day is 65.

`estimate` is the way in. It runs the `operators`' baselines and Coload's `model` on each event and
on its `placebos`, which are days like it with no event. `ranges` turns their errors into ranges.
"""
