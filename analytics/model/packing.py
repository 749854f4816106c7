"""Packs named arrays as compressed bytes, and unpacks them, without pickle."""

import io
import math
from functools import lru_cache
from typing import Any, BinaryIO

import numpy as np
import zstandard
from numpy.typing import NDArray


def pack(**arrays: NDArray[Any]) -> bytes:
    """Return the named arrays as compressed bytes. Equal arrays give equal bytes."""
    parts: list[Any] = []
    for array in map(np.ascontiguousarray, (np.array(list(arrays)), *arrays.values())):
        parts += [_header(array.shape, array.dtype), array.reshape(-1).view(np.uint8)]
    # Copied, or even a tiny result would keep the compressor's worst-case buffer alive.
    return bytes(memoryview(zstandard.compress(b"".join(parts), level=1)))


def unpack(packed: bytes, count: int | None = None) -> dict[str, NDArray[Any]]:
    """Return the arrays by name, or only the first `count`, which saves decompressing the rest."""
    with zstandard.ZstdDecompressor().stream_reader(packed) as stream:
        return {str(name): _read(stream) for name in _read(stream)[:count]}


@lru_cache(maxsize=256)
def _header(shape: tuple[int, ...], dtype: np.dtype[Any]) -> bytes:
    """Return an array's .npy header. numpy's write_array formats it anew, and copies data twice."""
    fields = {"descr": np.lib.format.dtype_to_descr(dtype), "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(header := io.BytesIO(), fields)
    return header.getvalue()


def _read(stream: BinaryIO) -> NDArray[Any]:
    """Read the next array. numpy's read_array would spend half its time on parsing the header."""
    size = stream.read(np.lib.format.MAGIC_LEN + 2)[-2:]
    shape, dtype = _shape_and_dtype(size + stream.read(int.from_bytes(size, "little")))
    data = stream.read(math.prod(shape) * dtype.itemsize)
    return np.frombuffer(data, dtype).reshape(shape).copy()


@lru_cache(maxsize=256)
def _shape_and_dtype(header: bytes) -> tuple[tuple[int, ...], np.dtype[Any]]:
    shape, _, dtype = np.lib.format.read_array_header_1_0(io.BytesIO(header))
    return shape, dtype
