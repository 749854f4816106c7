"""Reads a text file as blocks of whole lines in UTF-8, whatever its encoding and line endings."""

import io
from codecs import BOM_UTF8
from collections.abc import Iterator
from itertools import repeat
from math import inf
from typing import IO, Any

import numpy as np
from charset_normalizer import from_bytes

from ...errors import InputError
from ..base import limits
from .listing import File, check_size

_ENCODINGS = ["utf_8", "utf_16", "cp1252", "latin_1"]  # the first that fits is taken
_PROBES = 16  # places in a file from which a sample is taken


def whole_lines(file: File, size: int) -> Iterator[bytes]:
    """Yield all of a file, in blocks of about `size` bytes that each end in a newline."""
    return _blocks(file, repeat((None, size)))


def first_lines(file: File, size: int) -> bytes:
    """Return the whole lines in about the first `size` bytes of a file."""
    return b"".join(_blocks(file, iter([(None, size)])))


def sampled_lines(file: File, size: int) -> Iterator[bytes]:
    """Yield about the first `size` bytes of lines, and as many again from all over the file.

    A file that cannot seek cheaply, as in an archive, gives only its first lines.
    """
    probe = size // _PROBES
    starts = (file.size * (n + 1) // _PROBES - probe for n in range(_PROBES))
    later = [(start, probe) for start in starts if file.can_seek and start > size]
    return _blocks(file, iter([(None, size), *later]))


def _blocks(file: File, places: Iterator[tuple[int | None, int]]) -> Iterator[bytes]:
    """A block for each byte offset and size. With no offset, a block follows the one before."""
    total = 0
    with file.open() as raw:
        stream: IO[Any] = raw
        for start, size in places:
            # UTF-16 can only be read on from its first bytes, which give their order.
            if start is not None and getattr(stream, "encoding", None) != "utf_16":
                stream.seek(start)
                stream.readline(limits.LINE_BYTES)
            if not (block := stream.read(size)):
                return
            rest = stream.readline(limits.LINE_BYTES)
            block += rest
            # Lines of ASCII need no decoding, and say nothing of how later ones are encoded.
            if stream is raw and not (block.isascii() and b"\n" in block):
                raw.seek(raw.tell() - len(block))
                stream = io.TextIOWrapper(raw, _encoding(block), "replace")
                block = stream.read(size) + (rest := stream.readline(limits.LINE_BYTES))
            if len(rest) == limits.LINE_BYTES:
                raise InputError(f"{file.name} has a line of over {len(rest):,} characters.")
            total += len(block)
            check_size(total, limits.UNPACKED_BYTES, f"Unpacked, {file.name} is")
            lines = block if stream is raw else block.encode().removeprefix(BOM_UTF8)
            if b"\r" in lines:
                lines = lines.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
            yield lines if lines.endswith(b"\n") else lines + b"\n"


def _encoding(block: bytes) -> str:
    """The encoding of the first line that is not ASCII. A garbled later one changes nothing."""
    start = int((np.frombuffer(block, np.uint8) > 127).argmax())
    line = block[start : block.find(b"\n", start) + 1 or None]
    line += bytes(len(line) % 2)  # In UTF-16, a line break has a second byte.
    fitting = from_bytes(line, cp_isolation=_ENCODINGS, threshold=inf, preemptive_behaviour=False)
    return min((each.encoding for each in fitting), key=_ENCODINGS.index)
