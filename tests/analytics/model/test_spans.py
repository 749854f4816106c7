import numpy as np
import pytest

from analytics.model.channels import Stretch, merge_stretches
from analytics.model.spans import Spans

DAY = 1440


@pytest.mark.parametrize(
    ("spans", "joined"),
    [
        ([], []),
        ([(8, 9), (0, 5), (5, 6)], [(0, 6), (8, 9)]),
        ([(0, 9), (1, 2), (4, 5)], [(0, 9)]),
        ([(3, 3), (7, 4), (0, 1)], [(0, 1)]),
    ],
)
def test_any_spans_are_sorted_and_joined(spans, joined):
    assert list(Spans.of(spans)) == joined


def test_spans_are_clipped():
    assert list(Spans.of([(0, 2), (3, 6), (8, 12)]).within(4, 9)) == [(4, 6), (8, 9)]


def test_differing_spans():
    these, those = Spans.of([(0, 5), (8, 9)]), Spans.of([(0, 7), (8, 9), (12, 13)])
    assert list(these.differing(those)) == [(5, 7), (12, 13)]


@pytest.mark.parametrize("seed", range(5))
def test_stretches_merge_alike_in_any_order(seed):
    days = [(0, 2, 1), (3, 4, 1), (6, 7, 1), (4, 6, 60), (1, 2, 60)]
    merged = ()
    for start, end, step in np.random.default_rng(seed).permutation(days).tolist():
        merged = merge_stretches([*merged, Stretch(start * DAY, end * DAY, step)])
    in_days = [(start / DAY, end / DAY, step) for start, end, step in merged]
    assert in_days == [(0, 4, 1), (1, 2, 60), (4, 6, 60), (6, 7, 1)]
