"""The SPMM as the prediction paper defines it (§2): slow, with no code from the real one."""

from collections import Counter, defaultdict
from fractions import Fraction
from math import isnan


def sequences_in(window, longest):
    """Return every sequence, up to `longest` long, in a window given as a list of sets."""
    found = {()}
    for transaction in window:
        found |= {(*s, each) for s in found if len(s) < longest for each in transaction}
    return found - {()}


class LiteralSpmm:
    """A model of `series`, {name: watts at each step}, fitted on the steps before `split`.

    As in the paper, d is the name of the target appliance, t a step and s a sequence.
    """

    def __init__(self, series, split, m=5, k=5, r=0.2, certainty="wavg", threshold=10):
        self.series = {name: [float(w) for w in watts] for name, watts in series.items()}
        self.split, self.m, self.k, self.certainty = split, m, k, certainty
        self.length = len(next(iter(series.values())))
        self.transactions = [
            {name for name, watts in self.series.items() if watts[t] > threshold}
            for t in range(self.length)
        ]
        counts = {name: Counter() for name in series}
        for t in range(m - 1, split):
            contained = sequences_in(self.window(t), k)
            for d in series:
                if self.known(d, t - m + 1, t):
                    counts[d].update(contained)
        limit = Fraction(str(r))
        self.supports = {
            d: {s: w[(*s, d)] / w[s] for s in w if len(s) < k and w[(*s, d)] > limit * w[s]}
            for d, w in counts.items()
        }

    def window(self, t):
        """Return the m transactions that end at step t."""
        return self.transactions[t - self.m + 1 : t + 1]

    def known(self, d, first, last):
        """Return whether d is known at every step from `first` to `last`, inclusive."""
        inside = first >= 0 and last < self.length
        return inside and not any(map(isnan, self.series[d][first : last + 1]))

    def scored(self, d):
        """Return the test steps whose window and horizon are known."""
        steps = range(self.split, self.length)
        return [t for t in steps if self.known(d, t - self.m + 1, t + self.m)]

    def truth(self, d, t):
        """Return whether d is on in any of the m steps after t."""
        return any(d in each for each in self.transactions[t + 1 : t + self.m + 1])

    def certainty_at(self, d, t, failed=False):
        """Return the certainty at step t (§2.2.1), with a failed sensor if asked (§2.2.3)."""
        contained = sequences_in(self.window(t), self.k - 1)
        kept = [s for s in contained if s in self.supports[d] and not (failed and d in s)]
        weights = [len(s) if self.certainty == "wavg" else 1 for s in kept]
        total = sum(weight * self.supports[d][s] for s, weight in zip(kept, weights, strict=True))
        return total / sum(weights) if kept else 0

    def predict_on(self, d, failed=False):
        """Return {step: whether d is predicted on} for the scored steps."""
        return {t: round(self.certainty_at(d, t, failed), 11) > 0.5 for t in self.scored(d)}

    def confusion(self, d, predicted):
        """Count the true on, false on, false off and true off in the result of `predict_on`."""
        cases = Counter((on, self.truth(d, t)) for t, on in predicted.items())
        return cases[True, True], cases[True, False], cases[False, True], cases[False, False]

    def power(self, d, bands, predicted):
        """Return {step: the next step's predicted watts}, from that of `predict_on` (§2.2.2)."""
        rounded = [
            None if isnan(watts) else min(bands, key=lambda band: abs(band - watts))
            for watts in self.series[d]
        ]
        nexts = defaultdict(Counter)
        for t in range(3, self.split):
            if None not in rounded[t - 3 : t + 1]:
                nexts[tuple(rounded[t - 3 : t])][rounded[t]] += 1

        def likeliest(t):
            seen = nexts.get(tuple(rounded[t - 2 : t + 1]))
            return max(sorted(seen), key=seen.get) if seen else rounded[t]

        return {t: likeliest(t) if on else bands[0] for t, on in predicted.items()}
