import re

import pytest

from analytics.model.end_uses import END_USES, FIXED, end_use_of

NAMES = {
    "a washing machine": "WashingMachine;washer_dryer_1;Clothes Washer;Waschmaschine;Lave-linge",
    "a dryer": "Barn-Clothes Dryer-Dryer;TUMBLE_DRYER;Heat pump dryer;Wäschetrockner;drier2",
    "a dishwasher": "dish_washer;dishwaser;Kitchen-Dishwasher;Geschirrspüler;sensor.dishwasher_w",
    "a car charger": "EV;EVCharger;car1 charger;Garage-Electric Vehicle/RV-Tesla;Wallbox",
    "a water heater": "Barn-Water Heater-Water Heater;Heat pump water heater;immersion;Hot tub",
    "heating or cooling": "Barn-Heat Pump-Heat Pump;Electric furnace;electric_heat_1",
    "an air conditioner": "A/C;AC 2;Air Conditioner;Central air",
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


PUBLISHED = {  # Pecan Street's circuits, then those of Smart* and Open Power System Data
    "air_conditioner": "air1;air3;airwindowunit1;AC",
    "air_handler": "furnace1;Furnace",
    "aquarium": "aquarium1",
    "car_charger": "car1;car2;ev;Long range EV",
    "circulation_pump": "circpump1;circulation_pump",
    "cooker": "oven1;range1",
    "dishwasher": "dishwasher1",
    "dryer": "drye1;dryg1;Dryer + egauge",
    "extractor_fan": "venthood1;air_exhaust",
    "fan": "housefan1",
    "fridge_or_freezer": "freezer1;refrigerator2;winecooler1;Fridge (R)",
    "heating_or_cooling": "heater1;heat_pump",
    "light": "lights_plugs1;outsidelights_plugs2;poollight1",
    "microwave": "microwave1",
    "other_on_demand": "disposal1;icemaker1;kitchenapp1",
    "pool_pump": "pool1;poolpump1",
    "sprinkler": "sprinkler1",
    "washing_machine": "clotheswasher1;clotheswasher_dryg1;Washer",
    "water_heater": "waterheater1;jacuzzi1",
    "water_pump": "wellpump1;sumppump1;sewerpump1",
    None: "bathroom1;bedroom5;garage1;kitchen1;office1;pump1;security1;shed1;Air fryer;Car port",
}


@pytest.mark.parametrize(("expected", "names"), PUBLISHED.items())
def test_the_circuits_of_public_data_sets(expected, names):
    found = {name: getattr(end_use_of(name), "name", None) for name in names.split(";")}
    assert found == dict.fromkeys(names.split(";"), expected)


def test_a_weak_spelling_does_not_decide_flexibility():
    assert end_use_of("Projector").name == "tv"
    assert end_use_of("Projector", strict=True) is None


@pytest.mark.parametrize("end_use", END_USES, ids=lambda each: each.name)
def test_no_row_is_hidden_by_an_earlier_one(end_use):
    spellings = f"{end_use.spellings}|{end_use.weak_spellings}"
    words = re.findall("[a-z][a-z ]+", spellings)
    assert end_use in [end_use_of(each) for each in words]
