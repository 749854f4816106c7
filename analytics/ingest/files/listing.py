"""Lists the files of an upload, whatever folders and archives they came in.

Nothing is ever extracted under its own name: a member's name is only a label.
"""

import gzip
import io
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import IO, cast

from ...errors import InputError
from ..base import limits
from ..base.api import Source

DAMAGE = (zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, EOFError, NotImplementedError)
_ZIP, _GZIP = b"PK\x03\x04", b"\x1f\x8b"
_GZIP_RATIO = 8  # typical of readings as text, as gzip records no reliable size
_GZIP_PROBE_BYTES = 16_000  # These unpack to 17 MB at the most.
_MAX_SIZE_ERROR = 200  # A file that is read whole may be this many times its estimated size.
_ARCHIVES = {".zip", ".gz"}
_REFUSED = {
    b"\x89HDF": "is an HDF5 file, which is refused because opening one can run code. Export each "
    "meter from NILMTK with meter.power_series_all_data().to_csv('kettle.csv'), and upload those.",
    b"%PDF": "is a PDF. Export the readings as CSV or Excel.",
    **dict.fromkeys(
        (b"7z\xbc\xaf", b"Rar!", b"\xfd7zX", b"BZh9", b"\x28\xb5\x2f\xfd", b"ustar"),
        "is a kind of archive that cannot be read. Pack it as zip.",
    ),
}


@dataclass(frozen=True)
class File:
    """One file of an upload, on disk or inside an archive."""

    path: PurePosixPath  # the upload's name, then the names inside it
    size: int  # in bytes, unpacked; only an estimate for gzip
    opener: Callable[[], IO[bytes]]
    can_seek: bool = False  # cheaply

    @property
    def name(self) -> str:
        """Its path inside the upload, as messages show it."""
        return "/".join(self.path.parts[1:]) or self.path.name

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """Open the file for reading bytes. Damage to its archive raises InputError."""
        with _reporting_damage(self.name), self.opener() as stream:
            yield stream

    def head(self, size: int) -> bytes:
        """Return the first `size` bytes."""
        with self.open() as stream:
            return stream.read(size)

    def read_whole(self) -> bytes:
        """Return all the bytes, for a file that cannot be read in parts, or raise InputError."""
        self.check_whole_size(self.size)
        content = self.head(min(limits.WORKBOOK_BYTES + 1, _MAX_SIZE_ERROR * self.size))
        self.check_whole_size(len(content))
        return content

    def check_whole_size(self, size: int) -> None:
        """Raise InputError if `size` bytes of this file are too many to hold in memory."""
        if size > limits.WORKBOOK_BYTES:
            most = limits.WORKBOOK_BYTES / limits.GB
            raise InputError(f"{self.name} unpacks to over {most:g} GB. Save it as CSV instead.")

    def refuse_unsupported(self) -> None:
        """Raise InputError, with advice, if the file is HDF5, PDF or an unsupported archive."""
        head = self.head(512)
        if reason := _REFUSED.get(head[:4]) or _REFUSED.get(head[257:262]):
            raise InputError(f"{self.name} {reason}")


def list_files(sources: Sequence[Source], stack: ExitStack) -> list[File]:
    """Return every file that may hold data, in the order of their paths.

    Archives stay open until `stack` closes. Raises InputError if the upload is empty or over a
    limit.
    """
    given = list(islice((file for each in sources for file in _on_disk(each)), limits.FILES + 1))
    check_size(sum(file.size for file in given), limits.UPLOAD_BYTES, "The upload is")
    files, size = [], 0
    for file in (inner for outer in given for inner in _unpacked(outer, stack, 0)):
        files.append(file)
        size += file.size
        check_size(size, limits.UNPACKED_BYTES, "Unpacked, the upload is")
        if len(files) > limits.FILES:
            raise InputError(f"The upload holds more than {limits.FILES:,} files, the limit.")
    if not size:
        names = ", ".join(each.name for each in sources[:3])
        raise InputError(f"{names or 'The upload'} is empty.")
    return sorted(files, key=lambda file: file.path)


def seekable(file: File, stack: ExitStack) -> IO[bytes]:
    """Open a file for random access until `stack` closes. One in an archive is copied first."""
    if file.can_seek:
        return stack.enter_context(file.opener())
    copy = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
    with file.open() as stream:
        while block := stream.read(1_000_000):
            copy.write(block)
            check_size(copy.tell(), limits.UPLOAD_BYTES, f"Unpacked, {file.name} is")
    copy.seek(0)
    return copy


def _on_disk(source: Source) -> Iterator[File]:
    root = PurePosixPath(source.name.replace("\\", "/").lstrip("/") or "upload")
    if not source.path.exists():
        raise InputError(f"{source.name} does not exist.")
    for path in source.path.rglob("*") if source.path.is_dir() else [source.path]:
        label = root / path.relative_to(source.path).as_posix()
        # A browser sends a folder as single files, each named by its path.
        inner = label.relative_to(root if source.path.is_dir() else label.parts[0])
        if path.is_file() and not _is_clutter(inner):
            yield File(label, path.stat().st_size, partial(_open, path), can_seek=True)


def _unpacked(file: File, stack: ExitStack, depth: int) -> Iterator[File]:
    """The file itself, or if it is an archive the files inside it."""
    suffix = file.path.suffix.lower()
    magic = file.head(4) if file.can_seek or suffix in _ARCHIVES else b""
    if not magic.startswith((_ZIP, _GZIP, b"PK\x05\x06")):
        yield file
    elif depth == limits.NESTING:
        raise InputError(f"{file.name} is nested in more than {depth} archives, the limit.")
    elif magic.startswith(_GZIP):
        path = file.path.with_suffix("") if suffix == ".gz" else file.path
        content = File(path, _gunzipped_size(file), partial(_gunzip, file))
        yield from _unpacked(content, stack, depth + 1)
    else:
        with _reporting_damage(file.name):
            archive = stack.enter_context(zipfile.ZipFile(seekable(file, stack)))
        if any(name.startswith("xl/workbook") for name in archive.namelist()):
            yield file
            return
        for member in archive.infolist():
            inner = PurePosixPath(member.filename.replace("\\", "/").lstrip("/"))
            if member.flag_bits & 1:
                raise InputError(f"{file.name} is protected by a password. Zip it without one.")
            if member.file_size and not _is_clutter(inner):
                _check_packing(inner.name, member.file_size, member.compress_size)
                opener = partial(_unzip, archive, member)
                content = File(file.path / inner, member.file_size, opener)
                yield from _unpacked(content, stack, depth + 1)


def _open(path: Path) -> IO[bytes]:
    try:
        return path.open("rb")
    except OSError as error:
        raise InputError(f"{path.name} cannot be opened: {error.strerror}.") from None


def _unzip(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> IO[bytes]:
    try:
        return archive.open(member)
    except (OSError, ValueError) as error:  # an offset or a name that makes no sense
        raise zipfile.BadZipFile(error) from None


def _gunzipped_size(file: File) -> int:
    """An estimate, which is the usual one unless the file's start is packed very tightly."""
    packed, stream = file.head(_GZIP_PROBE_BYTES), zlib.decompressobj(wbits=31)
    with _reporting_damage(file.name):
        ratio = len(stream.decompress(packed)) // (len(packed) - len(stream.unused_data))
    size = file.size * (ratio if ratio > limits.PACKING_RATIO else _GZIP_RATIO)
    _check_packing(file.name, size, file.size)
    return size


class _Gunzipped(gzip.GzipFile):
    """Checks the packing as it is read, since a file's start need not be like the rest."""

    def __init__(self, file: File) -> None:
        self.label, self.packed = file.name, file.opener()
        super().__init__(fileobj=self.packed)
        self.myfileobj = cast(io.FileIO, self.packed)  # so that closing one closes both

    def read(self, size: int | None = -1) -> bytes:
        _check_packing(self.label, self.tell(), self.packed.tell())
        return super().read(size)

    def read1(self, size: int = -1) -> bytes:
        _check_packing(self.label, self.tell(), self.packed.tell())
        return super().read1(size)


def _gunzip(file: File) -> IO[bytes]:
    return cast(IO[bytes], _Gunzipped(file))


def _check_packing(name: str, unpacked: int, packed: int) -> None:
    """Refuses at once a small archive that would take hours to reach the limit on size."""
    if unpacked > max(limits.PACKED_TIGHTLY_BYTES, limits.PACKING_RATIO * packed):
        raise InputError(
            f"{name} unpacks to over {limits.PACKING_RATIO} times its size, the limit. "
            "If it does hold readings, upload it unpacked."
        )


def _is_clutter(path: PurePosixPath) -> bool:
    hidden = any(part.startswith((".", "__MACOSX", "~$")) and part != ".." for part in path.parts)
    return hidden or path.name.lower().startswith(("readme", "licen", "thumbs.db"))


def check_size(size: int, limit: int, subject: str) -> None:
    """Raise InputError if `size` is over `limit` bytes. `subject` starts the message."""
    if size > limit:
        raise InputError(f"{subject} over {limit / limits.GB:g} GB, the limit.")


@contextmanager
def _reporting_damage(name: str) -> Iterator[None]:
    try:
        yield
    except (*DAMAGE, UnicodeDecodeError) as error:
        raise InputError(
            f"{name} is damaged or cut short ({error}). Download or pack it again."
        ) from None
