import numpy as np
import pytest

from analytics.model.house import Role
from harness.houses import house_of, real_house

MINUTE = np.arange(10 * 1440)
CYCLING = 90.0 * (MINUTE % 60 < 20)


@pytest.mark.parametrize(
    ("watts", "role"),
    [
        pytest.param(CYCLING, Role.BACKGROUND, id="fridge"),
        pytest.param(CYCLING * (MINUTE < 5 * 1440), Role.BACKGROUND, id="half of the days"),
        pytest.param(CYCLING * (MINUTE < 4 * 1440), Role.APPLIANCE, id="under half"),
        pytest.param(CYCLING * (MINUTE % 1440 >= 60), Role.APPLIANCE, id="rests for an hour"),
        pytest.param(CYCLING[:600], Role.APPLIANCE, id="seen for part of a day"),
        pytest.param(np.where(MINUTE < 720, 0, 5), Role.BACKGROUND, id="router"),
        pytest.param(np.where(MINUTE < 721, 0, 5), Role.UNUSED, id="too often unplugged"),
        pytest.param(np.where(MINUTE < 143, 11, 8), Role.BACKGROUND, id="on under 1%"),
        pytest.param(np.where(MINUTE < 144, 11, 8), Role.APPLIANCE, id="on 1%"),
        pytest.param(np.where(MINUTE == 9, 900, 8), Role.BACKGROUND, id="one spike"),
        pytest.param(np.where(MINUTE % 1440 < 3, 900, 8), Role.APPLIANCE, id="a microwave"),
        pytest.param(MINUTE * 0, Role.UNUSED, id="never on"),
    ],
)
def test_a_role_follows_from_behaviour(watts, role):
    assert house_of({"plug": watts})["plug"].role is role


def test_mains_come_first():
    house = house_of({"total": CYCLING, "tv": CYCLING}, facts={"total": {"kind": "total"}})
    assert [each.key for each in house.loads] == ["tv"]


def test_background_in_a_real_house():
    house = real_house("ukdale/house_2_month.zip")
    background = {each.key for each in house.appliances if each.role is Role.BACKGROUND}
    assert background == {"fridge", "server", "router", "modem"}
