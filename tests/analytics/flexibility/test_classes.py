import numpy as np
import pytest

from analytics.flexibility.classes import suggest, type_of
from analytics.flexibility.plan import FIXED
from tests.analytics.flexibility.made import DAY, daily, made

NAMES = {
    "a washing machine": "WashingMachine;washer_dryer_1;Clothes Washer;Waschmaschine;Lave-linge",
    "a dryer": "Barn-Clothes Dryer-Dryer;TUMBLE_DRYER;Heat pump dryer;Wäschetrockner;drier2",
    "a dishwasher": "dish_washer;dishwaser;Kitchen-Dishwasher;Geschirrspüler;sensor.dishwasher_w",
    "a car charger": "EV;EVCharger;car1 charger;Garage-Electric Vehicle/RV-Tesla;Wallbox",
    "a water heater": "Barn-Water Heater-Water Heater;Heat pump water heater;immersion;Hot tub",
    "heating or cooling": "Barn-Heat Pump-Heat Pump;A/C;AC 2;Air Conditioner;electric_heat_1",
    "a pool pump": "Pool pump;House-Pump-Pool",
}
FIXED_NAMES = (
    "hair_dryer;Hairdryer;Pressure washer;Tankless water heater;Gas water heater;Barn-Pump-Well;"
    "washing_machine_microwave_breadmaker;Spare;Level;Mac;boiler;Circuit_5;冷蔵庫;Spa lights;fridge"
)


@pytest.mark.parametrize(("kind", "names"), NAMES.items())
def test_usual_spellings(kind, names):
    assert {name: type_of(name).name for name in names.split(";")} == dict.fromkeys(
        names.split(";"), kind
    )


@pytest.mark.parametrize("name", FIXED_NAMES.split(";"))
def test_names_that_only_look_flexible(name):
    assert type_of(name) is None or type_of(name).suggested == FIXED


@pytest.mark.parametrize(
    ("watts", "reason"),
    [
        (daily(18, 60, 2000), "Named like a dryer."),
        (daily(18, 60, 40), "it draws only 40 W"),
        (daily(18, 4, 2000), "it runs for 4 minutes at a time"),
        (daily(2, 900, 2000), "it runs for 900 minutes at a time"),
        (daily(18, 60, 0), "it is never on"),
        (np.r_[daily(18, 60, 2000)[: 2 * DAY], np.full(6 * DAY, np.nan)], "only 2 of 8 days"),
    ],
)
def test_behaviour_can_overrule_a_name(watts, reason):
    record = made({"dryer": watts, "tv": daily(20, 60, 100)})
    suggestion = suggest(record, record.house["dryer"])
    assert reason in suggestion.reason
    assert (suggestion.suggested == FIXED) == ("but" in suggestion.reason)
