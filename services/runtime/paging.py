"""Long lists, a page at a time."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Paging:
    """A list of `total` rows, with `size` on a page."""

    total: int
    size: int

    @property
    def pages(self) -> int:
        """How many pages it has. An empty list has one."""
        return max(-(-self.total // self.size), 1)

    def rows(self, page: int) -> slice:
        """The rows on a page, which counts from 1. One beyond the last is the last."""
        first = (min(page, self.pages) - 1) * self.size
        return slice(first, first + self.size)
