"""Packs named arrays as compressed bytes, and unpacks them, without pickle."""

import io
import math
import threading
from collections.abc import Iterable
from functools import lru_cache
from typing import Any, BinaryIO

import numpy as np
import zstandard
from numpy.typing import NDArray

_PATCH_LEVEL = 3  # At lower levels, zstd finds no matches as far back as a month of minutes.


class _Codecs(threading.local):
    """Each thread's own, as making one takes longer than packing a month of coarse rows."""

    def __init__(self) -> None:
        self.compressor = zstandard.ZstdCompressor(level=1)
        self.decompressor = zstandard.ZstdDecompressor()


_CODECS = _Codecs()


def pack(**arrays: NDArray[Any]) -> bytes:
    """Return the named arrays as compressed bytes. Equal arrays give equal bytes."""
    parts: list[Any] = []
    for array in map(np.ascontiguousarray, (np.array(list(arrays)), *arrays.values())):
        parts += [_header(array.shape, array.dtype), array.reshape(-1).view(np.uint8)]
    return _compressed(b"".join(parts))


def unpack(packed: bytes, count: int | None = None) -> dict[str, NDArray[Any]]:
    """Return the arrays by name, or only the first `count`, which saves decompressing the rest."""
    with _CODECS.decompressor.stream_reader(packed) as stream:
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


def patch_from(newer: bytes, older: bytes) -> bytes:
    """Return what `patched` needs to get `older` back. It is tiny if `newer` only adds to that."""
    compressor = zstandard.ZstdCompressor(_PATCH_LEVEL, _as_dictionary(zstandard.decompress(newer)))
    return bytes(memoryview(compressor.compress(zstandard.decompress(older))))


def patched(packed: bytes, patches: Iterable[bytes]) -> bytes:
    """Return the packed arrays that these patches lead back to, one after the other."""
    plain = zstandard.decompress(packed)
    for patch in patches:
        plain = zstandard.ZstdDecompressor(_as_dictionary(plain)).decompress(patch)
    return _compressed(plain)


def _as_dictionary(plain: bytes) -> zstandard.ZstdCompressionDict:
    return zstandard.ZstdCompressionDict(plain, zstandard.DICT_TYPE_RAWCONTENT)


def _compressed(plain: bytes) -> bytes:
    # Copied, or even a tiny result would keep the compressor's worst-case buffer alive.
    return bytes(memoryview(_CODECS.compressor.compress(plain)))
