"""The list of houses."""

from pydantic import Field

from services.views.query import ViewQuery


class HousesQuery(ViewQuery):
    """The text that names are searched for, and the page of the list."""

    name: str = Field("", max_length=120)
    page: int = Field(1, ge=1)
