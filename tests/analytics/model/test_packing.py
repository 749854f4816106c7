import numpy as np
import pytest

from analytics.model.packing import pack, unpack

ARRAYS = {
    "watts": np.array([1.5, np.nan], np.float32),
    "transposed": np.arange(6).reshape(2, 3).T,
    "empty": np.zeros((0, 4), np.bool_),
    "names": np.array(["tv", "Küche"]),
    "long": np.random.default_rng(0).random(300_000),
}


def test_arrays_come_back_equal_and_writable():
    found = unpack(pack(**ARRAYS))
    assert list(found) == list(ARRAYS)
    for name, array in ARRAYS.items():
        np.testing.assert_array_equal(found[name], array, strict=True)
        assert found[name].flags.writeable


def test_the_first_arrays_can_be_read_alone():
    assert list(unpack(pack(**ARRAYS), count=2)) == ["watts", "transposed"]


def test_bytes_that_were_cut_short_are_refused():
    with pytest.raises(ValueError, match=r"reshape|size"):
        unpack(pack(**ARRAYS)[:-1000])
