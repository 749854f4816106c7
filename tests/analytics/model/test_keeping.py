import gc
import weakref
from dataclasses import replace

import numpy as np
import pytest

from analytics.model.keeping import kept_with_house
from tests.analytics.flexibility.made import made


@pytest.mark.parametrize("latest_only", [False, True])
def test_a_result_is_kept_for_its_house_and_arguments_and_goes_with_the_house(latest_only):
    counted = kept_with_house(latest_only)(lambda house, size: np.zeros(size))
    one = made({"dryer": np.zeros(1440)}).house
    first, other = counted(one, 1), replace(one)
    assert counted(one, 1) is first and len(counted(one, 2)) == 2
    others = weakref.ref(counted(other, 1))
    assert others() is not first
    del other
    gc.collect()
    assert others() is None
    assert (counted(one, 1) is first) != latest_only
