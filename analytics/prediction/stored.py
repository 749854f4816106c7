"""The stored form of a result: its fields as JSON, and each fitted model packed on its own.

Scores are thus read without decompressing any model.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any, Self

import numpy as np
from pydantic import TypeAdapter

from ..model.packing import pack, unpack

_SUMMARY = "(summary)"


@dataclass(frozen=True, kw_only=True)
class Stored:
    note: str = ""  # why the result is empty, if it is
    packed_models: Mapping[str, bytes] = field(default_factory=dict, repr=False)

    def pack(self) -> bytes:
        summary = _adapter(type(self)).dump_json(self, exclude={"packed_models"})
        parts = {_SUMMARY: summary, **self.packed_models}
        return pack(**{name: np.frombuffer(part, np.uint8) for name, part in parts.items()})

    @classmethod
    def unpack(cls, packed: bytes) -> Self:
        parts = {name: part.tobytes() for name, part in unpack(packed).items()}
        summary: Self = _adapter(cls).validate_json(parts.pop(_SUMMARY))
        return replace(summary, packed_models=parts)


_adapter: Any = cache(TypeAdapter)
