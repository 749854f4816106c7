import re

import pytest

from analytics.model.end_uses import END_USES, FIXED, end_use_of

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


@pytest.mark.parametrize(("named_like", "names"), NAMES.items())
def test_usual_spellings(named_like, names):
    found = {name: end_use_of(name, strict=True).named_like for name in names.split(";")}
    assert found == dict.fromkeys(names.split(";"), named_like)


@pytest.mark.parametrize("name", FIXED_NAMES.split(";"))
def test_names_that_only_look_flexible(name):
    end_use = end_use_of(name, strict=True)
    assert end_use is None or end_use.flexibility == FIXED


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("TV_livingroom", "TV"),
        ("Television", "TV"),
        ("kitchen_lights2", "light"),
        ("hair_dryer", "hair dryer"),
        ("Tumble Dryer", "dryer"),
        ("amp_livingroom", "sound system"),
        ("kitchen outlets", None),
        ("pressure washer", None),
        ("plug 3", None),
    ],
)
def test_types_for_recurring_rules(name, expected):
    end_use = end_use_of(name)
    assert (end_use and end_use.rule_type) == expected


def test_a_weak_spelling_does_not_decide_flexibility():
    assert end_use_of("Long range EV").name == "cooker"
    assert end_use_of("Long range EV", strict=True).name == "car_charger"
    assert end_use_of("Projector", strict=True) is None


@pytest.mark.parametrize("end_use", END_USES, ids=lambda each: each.name)
def test_no_row_is_hidden_by_an_earlier_one(end_use):
    spellings = f"{end_use.spellings}|{end_use.weak_spellings}"
    words = re.findall("[a-z][a-z ]+", spellings)
    assert end_use in [end_use_of(each) for each in words]
