import numpy as np
import pytest

from analytics.analyses import ANALYSES
from analytics.analyses.flexibility import replayed, replayed_by_hour, same_peak_days
from analytics.analyses.plan_settings import FlexibilitySettings
from analytics.analyses.settings import BadSetting
from analytics.analyses.subject import Subject
from harness.houses import house_of

DAYS = 14


def daily(watts, start, end):
    day = np.zeros(1440)
    day[round(60 * start) : round(60 * end)] = watts
    return np.tile(day, DAYS)


# The dryer runs on every other evening, so that no rule ties it to the lamp.
SERIES = {
    "Dryer": daily(2000, 18, 19) * np.repeat(np.arange(DAYS) % 2, 1440),
    "Lamp": daily(100, 17.5, 22),
}


def subject_of(series, **facts):
    house = house_of(series, facts=facts)
    return Subject(house, {each.key: each.name for each in house.appliances})


def hourly(subject, **settings):
    answer = ANALYSES["flexibility"].answer(subject, FlexibilitySettings.parse(settings))
    return answer.frame.set_index(["appliance", "hour"])


def test_load_leaves_the_peak_and_returns_when_it_may():
    found = hourly(subject_of(SERIES), resume="21:00")
    assert list(found.index) == [(n, h) for n in ("(total)", "Dryer", "Lamp") for h in range(24)]
    assert found.loc["(total)", "load_kw"].tolist()[16:23] == [0, 0.05, 1.1, 0.1, 0.1, 0.1, 0]
    moved = found["reduction_kw"][found["reduction_kw"] != 0]
    assert moved.to_dict() == {
        (name, hour): kw for name in ("(total)", "Dryer") for hour, kw in ((18, 1), (21, -1))
    }


@pytest.mark.parametrize("peak", ["17:00", "16:30"])
def test_the_hours_add_up_to_the_pages_figure(peak):
    subject, settings = subject_of(SERIES), {"peak": peak, "hours": 3, "resume": "22:00"}
    total = hourly(subject, **settings).loc["(total)", "reduction_kw"]
    page = replayed(subject, FlexibilitySettings.parse(settings)).impact
    assert total[total > 0].sum() / 3 == pytest.approx(page.mean_kw) == 1 / 3
    assert total.sum() == 0


def test_the_total_is_the_mains_where_there_is_one():
    series = SERIES | {"Mains": SERIES["Dryer"] + SERIES["Lamp"] + 300 + np.arange(DAYS * 1440) % 2}
    found = hourly(subject_of(series, Mains={"kind": "total"}))
    assert found.loc["(total)", "load_kw"][[3, 18]].tolist() == [0.3005, 1.4005]
    assert "Mains" not in found.index


def test_a_house_with_no_watts_or_no_day_gets_no_rows_and_the_reason():
    def notes(subject, **settings):
        answer = ANALYSES["flexibility"].answer(subject, FlexibilitySettings.parse(settings))
        assert answer.frame.empty and len(answer.frame.columns) == 4
        return answer.notes[0]

    assert "needs watts" in notes(subject_of({"tv": daily(1, 3, 4)}, tv={"is_state": True}))
    assert "17:00 to 20:00" in notes(subject_of(SERIES), season="summer")


def test_the_default_days_are_the_peak_days_and_can_be_spelt_out():
    cooling = daily(1, 12, 21) * np.repeat(np.arange(DAYS), 1440) * 200
    subject = subject_of(SERIES | {"AC": cooling})
    assert hourly(subject).loc[("AC", 18), "load_kw"] == 2.2  # of the last five days
    for every_day in ("all", ""):
        assert hourly(subject, peak_days=every_day).loc[("AC", 18), "load_kw"] == 1.3
    dates = same_peak_days(subject, FlexibilitySettings())
    assert dates == ",".join(f"2024-01-{day}" for day in range(10, 15))
    assert hourly(subject, peak_days=dates).equals(hourly(subject))
    [note] = ANALYSES["flexibility"].answer(subject, FlexibilitySettings()).notes
    assert note.startswith("Peak days: the 5 days of highest load") and "2024-01-10" in note


def test_given_days_are_replayed_by_appliance_and_hour():
    subject, settings = subject_of(SERIES), FlexibilitySettings(resume="21:00", season="summer")
    first = subject.house.usage.days.start
    found = replayed_by_hour(subject, settings, np.array([first + 2, first + 3, first + 99]))
    assert (found.days - first).tolist() == [2, 3] and found.keys == ("dryer", "lamp")
    assert found.load_kw[:, :, 18] == pytest.approx(np.array([[0, 2], [0.1, 0.1]]))
    assert np.argwhere(found.reduction_kw).tolist() == [[0, 1, 18], [0, 1, 21]]
    assert found.reduction_kw[0, 1, [18, 21]] == pytest.approx([2, -2])
    assert replayed_by_hour(subject, settings, np.array([first + 99])) is None


@pytest.mark.parametrize("bad", [{"cycling": 101}, {"release": "soon"}, {"release": 241}])
def test_a_bad_strategy_is_refused(bad):
    with pytest.raises(BadSetting, match=next(iter(bad))):
        FlexibilitySettings.parse(bad)
