"""The Support-Pruned Markov Model (SPMM) of the prediction paper.

`sequences` is its §2.1, §2.2.1 and §2.2.3, `bands` its §2.2.2, `evaluation` the experiments of its
§3.2, and `sweep` the tuning of its §3.2.1.
"""

from .evaluation import SpmmResult, evaluate

__all__ = ["SpmmResult", "evaluate"]
