"""How well each appliance can be predicted, by two models and by simple baselines.

`spmm` is the prediction paper's Support-Pruned Markov Model, and `forecaster` uses gradient-boosted
trees. Neither imports the other. `timeline` replays either, and the other modules serve both.

These words have one meaning throughout:

- A *key* identifies an appliance. A *minute* is counted from the Unix epoch, in UTC.
- A *step* is one interval of the series, as long as the house's coarsest readings.
- The *window* is the m steps that end at the present one. The *horizon* is the steps after it.
- The *truth* at a step is whether the appliance is on at any step of the horizon.
- The steps before the *split* are the training part, and the rest are the test part.
- A *spell* is an unbroken period on, or off.
"""
