"""Named arrays to compressed bytes and back, without pickle."""

import io
from typing import Any

import numpy as np
import zstandard
from numpy.typing import NDArray


def pack(**arrays: NDArray[Any]) -> bytes:
    """Equal arrays give equal bytes, so an append can tell which months it has changed."""
    buffer = io.BytesIO()
    for array in (np.array(list(arrays)), *arrays.values()):
        np.lib.format.write_array(buffer, np.ascontiguousarray(array), allow_pickle=False)
    # Copied, or even a tiny result would keep the compressor's worst-case buffer alive.
    return bytes(memoryview(zstandard.compress(buffer.getbuffer(), level=1)))


def unpack(packed: bytes, count: int | None = None) -> dict[str, NDArray[Any]]:
    """The arrays, or only the first `count` of them, which saves decompressing the rest."""
    with zstandard.ZstdDecompressor().stream_reader(packed) as stream:
        names = np.lib.format.read_array(stream, allow_pickle=False)[:count]
        return {str(name): np.lib.format.read_array(stream, allow_pickle=False) for name in names}
