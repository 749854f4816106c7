"""One sensor's blocks while they are being built."""

from ...model.blocks import Block, split_by_month
from ..base.series import Values


class Canvas:
    """Blocks by month, on which values are laid."""

    def __init__(self) -> None:
        self.months: dict[int, Block] = {}

    def lay(self, first: int, watts: Values, weights: Values, step: int = 1) -> None:
        """Lay a value for each `step` minutes from the minute `first` over the months so far."""
        for month, block in split_by_month(first, watts, weights, step):
            old = self.months.get(month)
            self.months[month] = old.overlaid(block) if old else block

    def clear(self, start: int, end: int) -> None:
        """Make the minutes from `start` to `end` unknown again."""
        for month, block in self.months.items():
            self.months[month] = block.without(month, [(start, end)])
