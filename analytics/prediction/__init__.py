"""How well each appliance can be predicted: the SPMM of paper P, a forecaster, and baselines."""
