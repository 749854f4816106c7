"""The base class of prediction results, which packs them to bytes and back."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from ..model.json_values import adapter
from ..model.packing import pack, unpack

_SUMMARY = "(summary)"


@dataclass(frozen=True, kw_only=True)
class PackableResult:
    """A result whose fitted models stay compressed until they are used, so scores load quickly.

    Its field names, and those of the dataclasses inside it, are a stored format.
    """

    note: str = ""  # why the result is empty, if it is
    packed_models: Mapping[str, bytes] = field(default_factory=dict, repr=False)

    def pack(self) -> bytes:
        """Return the fields as JSON, compressed together with the packed models."""
        kind: type = type(self)
        summary = adapter(kind).dump_json(self, exclude={"packed_models"})
        parts = {_SUMMARY: summary, **self.packed_models}
        return pack(**{name: np.frombuffer(part, np.uint8) for name, part in parts.items()})

    @classmethod
    def unpack(cls, packed: bytes) -> Self:
        """Rebuild a result from the bytes that `pack` returned."""
        parts = {name: part.tobytes() for name, part in unpack(packed).items()}
        kind: type = cls
        summary: Self = adapter(kind).validate_json(parts.pop(_SUMMARY))
        return replace(summary, packed_models=parts)
