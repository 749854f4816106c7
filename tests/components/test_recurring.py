import pytest

from analytics.portfolio.recurring import recurring_links
from analytics.portfolio.summary import Details, TypedLink
from components.portfolio.recurring import recurring_text


@pytest.mark.parametrize(
    ("are_weak", "said"),
    [
        ([False], "No link recurs"),
        ([False, True, True], "Only weak links recur"),
        ([False, False, True], "washer then dryer: it is clear in 2 of the 3 houses"),
    ],
)
def test_only_a_link_that_is_clear_in_two_houses_is_named(are_weak, said):
    links = [TypedLink("washer", "dryer", True, 0, 3.0, 1.0, each) for each in are_weak]
    houses = [Details(profile_kw=[], types=["washer", "dryer"], links=[each]) for each in links]
    assert said in recurring_text(recurring_links(houses))
