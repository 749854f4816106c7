"""The former home of these names."""

from .arrays import Watts
from .blocks import Block, Blocks, read_minutes, to_blocks
from .channels import LONGEST_YEARS, Channel, Gaps
from .spans import true_spans as stretches

__all__ = [
    "LONGEST_YEARS",
    "Block",
    "Blocks",
    "Channel",
    "Gaps",
    "Watts",
    "read_minutes",
    "stretches",
    "to_blocks",
]
