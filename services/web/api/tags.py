"""Houses' tags."""

from pydantic import BaseModel, Field

from analytics.analyses.settings import Many, Settings
from services.houses.tags import change_tags, chosen_houses, tag_counts
from services.web.api.routes import endpoint


class Tags(BaseModel):
    tags: dict[str, int] = Field(description="The number of houses with each tag")


class Tagging(Settings):
    houses: Many[str] = Field((), description="Houses, by id, name or source id")
    tagged: Many[str] = Field((), description="And the houses that have all these tags")
    add: Many[str] = ()
    remove: Many[str] = ()


@endpoint("GET", "/tags")
def get_tags() -> Tags:
    """List the tags in use."""
    return Tags(tags=tag_counts())


@endpoint("POST", "/tags")
def post_tags(form: Tagging) -> Tags:
    """Add tags to houses and remove others. If one house is unknown, nothing is changed."""
    change_tags(chosen_houses(form.houses, form.tagged), form.add, form.remove)
    return get_tags()
