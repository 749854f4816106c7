import numpy as np
from numpy.testing import assert_array_equal

from analytics.model.blocks import Block, read_minutes, to_blocks
from analytics.model.packing import pack, unpack
from harness.houses import minute


def test_minutes_come_back_across_a_months_end_with_unknown_around_them():
    start = minute("2024-02-29T23:58Z")
    blocks = to_blocks("tv", start, np.float32([1, 2, np.nan, 4]))
    assert len(blocks) == 2
    expected = [np.nan, 1, 2, np.nan, 4, np.nan]
    assert_array_equal(read_minutes(blocks, "tv", start - 1, start + 5), expected)


def test_the_fuller_minute_wins_and_on_a_tie_the_newer():
    old = Block(np.float32([1, 1, 1, np.nan]), np.float32([9, 5, 2, 0]))
    both = old.overlaid(Block(np.float32([2, 2, 2, np.nan]), np.float32([5, 5, 5, 0])))
    assert_array_equal(both.watts, [1, 2, 2, np.nan])
    assert_array_equal(both.weights, [9, 5, 5, 0])


def test_packed_arrays_come_back_whole_or_only_the_first():
    arrays = {"big": np.random.default_rng(0).random((700, 300)), "names": np.array(["a", "é"])}
    packed = pack(**arrays)
    for name, array in unpack(packed).items():
        assert_array_equal(array, arrays.pop(name), strict=True)
    assert not arrays
    assert list(unpack(packed, count=1)) == ["big"]
