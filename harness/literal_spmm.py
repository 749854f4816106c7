"""The SPMM as its definitions read: slow, and sharing no code with the real one."""

from collections import Counter, defaultdict
from fractions import Fraction
from math import isnan


def sequences_in(window, longest):
    """One appliance from each of some of the window's steps, in order."""
    found = {()}
    for transaction in window:
        found |= {(*s, each) for s in found if len(s) < longest for each in transaction}
    return found - {()}


class LiteralSpmm:
    """`series` is {name: watts per step}. Windows that end before step `split` train."""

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
            held = sequences_in(self.window(t), k)
            for d in series:
                if self.known(d, t - m + 1, t):
                    counts[d].update(held)
        limit = Fraction(str(r))
        self.supports = {
            d: {s: w[(*s, d)] / w[s] for s in w if len(s) < k and w[(*s, d)] > limit * w[s]}
            for d, w in counts.items()
        }

    def window(self, t):
        return self.transactions[t - self.m + 1 : t + 1]

    def known(self, d, first, last):
        inside = first >= 0 and last < self.length
        return inside and not any(map(isnan, self.series[d][first : last + 1]))

    def scored(self, d):
        steps = range(self.split, self.length)
        return [t for t in steps if self.known(d, t - self.m + 1, t + self.m)]

    def truth(self, d, t):
        return any(d in each for each in self.transactions[t + 1 : t + self.m + 1])

    def certainty_at(self, d, t, failed=False):
        held = sequences_in(self.window(t), self.k - 1)
        kept = [s for s in held if s in self.supports[d] and not (failed and d in s)]
        weights = [len(s) if self.certainty == "wavg" else 1 for s in kept]
        total = sum(weight * self.supports[d][s] for s, weight in zip(kept, weights, strict=True))
        return total / sum(weights) if kept else 0

    def says_on(self, d, failed=False):
        return {t: round(self.certainty_at(d, t, failed), 11) > 0.5 for t in self.scored(d)}

    def confusion(self, d, said):
        """True on, false on, false off, true off."""
        cases = Counter((on, self.truth(d, t)) for t, on in said.items())
        return cases[True, True], cases[True, False], cases[False, True], cases[False, False]

    def power(self, d, bands, said):
        """The watts predicted for the step after each scored one."""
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

        return {t: likeliest(t) if on else bands[0] for t, on in said.items()}
