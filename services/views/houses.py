"""The list of houses."""

from pydantic import Field

from services.views.query import ViewQuery


class HousesQuery(ViewQuery):
    name: str = Field("", max_length=120)
    page: int = Field(1, ge=1)
