"""The files inside an upload: plain, compressed, or many in a zip or tar. All are streamed."""

import contextlib
import io
import lzma
import re
import shutil
import sys
import tarfile
import tempfile
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import PurePosixPath
from typing import IO, Any, Self

import chardet
from xopen import xopen

from wordwell.errors import WordwellError
from wordwell.limits import MIB, Limits
from wordwell.schema.warnings import WarningInfo
from wordwell.text.files.source import Source
from wordwell.text.omissions import Omissions

if sys.version_info >= (3, 14):
    from compression.zstd import ZstdError
else:
    from backports.zstd import ZstdError

PARQUET = "application/vnd.apache.parquet"
EXCEL = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
ZIP, _TAR = "application/zip", "application/x-tar"
_COMPRESSIONS = {
    "application/gzip": "gz",
    "application/x-bzip2": "bz2",
    "application/x-xz": "xz",
    "application/zstd": "zst",
}
_BINARY_NAMES = {
    "application/pdf": "a PDF",
    "application/rtf": "an RTF document",
    "application/vnd.openxmlformats-officedocument.wordprocessingml.document": "a Word file",
    EXCEL: "an Excel workbook",
    "application/vnd.openxmlformats-officedocument.presentationml.presentation": "a PowerPoint file",
    "application/x-ole-storage": "a Word, Excel or PowerPoint file",
    "application/octet-stream": "binary data",
}
# chardet names every other kind of file. It takes a short gzip file for UTF-16.
_SIGNATURES = {
    b"\x1f\x8b\x08": "application/gzip",
    b"\xd0\xcf\x11\xe0": "application/x-ole-storage",
    b"{\\rtf": "application/rtf",
}
_WORKBOOK_PART = re.compile(rb"(?s)PK\x03\x04.{26}xl/")
_DAMAGE = (EOFError, OSError, lzma.LZMAError, tarfile.TarError, zipfile.BadZipFile, zlib.error, ZstdError)

_HEAD_BYTES = 4096
_RATIO_FREE_BYTES = 64 * MIB  # small repetitive files pack far better than any large real text


@dataclass(frozen=True)
class Member:
    """One file of an upload. Its stream is good until the next file is asked for."""

    name: str
    media_type: str
    stream: IO[bytes]
    encoding: str | None = None
    """What its first bytes look like."""


class Upload:
    """An open upload. Iterating gives its readable files, and the attributes say what was found so far."""

    def __init__(self, source: Source, limits: Limits, keep_binary: bool = False) -> None:
        self.source, self.limits, self._keep_binary = source, limits, keep_binary
        self.compression: str | None = None
        self.is_archive = False
        self.skipped: list[str] = []
        self.omissions = Omissions()
        self._warnings: dict[str, WarningInfo] = {}
        # The same text passes through each layer of packing, so each has its own count.
        self._bytes_by_layer: Counter[str] = Counter()
        self._size = source.path.stat().st_size
        self._file = source.path.open("rb")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()

    @property
    def position(self) -> int:
        """How far into the file, as it was sent, the reading has come."""
        return self._file.tell()

    @property
    def warnings(self) -> list[WarningInfo]:
        return [*self._warnings.values(), *self.omissions.warnings()]

    def warn(self, warnings: Iterable[WarningInfo]) -> None:
        """Only the first of each kind is kept, since an archive may hold thousands of like files."""
        for warning in warnings:
            self._warnings.setdefault(warning.code, warning)

    def __iter__(self) -> Iterator[Member]:
        name = self.source.name
        whole = self._decompressed(_identified(name, self._file), "upload")
        if whole.media_type == _TAR or (whole.media_type == ZIP and not self.compression):
            self.is_archive = True
            with _damage_reported(name):
                yield from self._readable(self._tar(whole) if whole.media_type == _TAR else self._zip())
        else:
            self.check_size(self._size)
            yield whole

    def _readable(self, entries: Iterator[tuple[str, IO[bytes]]]) -> Iterator[Member]:
        refusal: WordwellError | None = None
        found = False
        for name, stream in entries:
            if any(part.startswith((".", "__MACOSX")) for part in PurePosixPath(name).parts if part != ".."):
                continue
            member = self._decompressed(self._metered(name, stream, "entries"), "compressed entries")
            if self._keep_binary or is_readable(member):
                found = True
                yield member
            elif member.media_type in (ZIP, _TAR, *_COMPRESSIONS):
                raise unreadable(member)
            else:
                self.skipped.append(name)
                refusal = refusal or unreadable(member)
        if refusal and not found:
            raise refusal

    def _tar(self, whole: Member) -> Iterator[tuple[str, IO[bytes]]]:
        self.compression = f"tar.{self.compression}" if self.compression else "tar"
        with tarfile.open(fileobj=whole.stream, mode="r|", bufsize=1 << 16) as archive:
            for entry in iter(archive.next, None):
                archive.members.clear()  # type: ignore[attr-defined]  # or it keeps every header
                if entry.isfile() and (stream := archive.extractfile(entry)):
                    yield entry.name, stream
            # tarfile takes a damaged or missing header for the end, and stops short of the packer's checksum.
            rest = iter(partial(archive.fileobj.read, 1 << 16), b"")
            if {any(padding) for padding in rest} != {False}:
                raise tarfile.ReadError("it does not end as a tar does")

    def _zip(self) -> Iterator[tuple[str, IO[bytes]]]:
        self.compression = "zip"
        with zipfile.ZipFile(self._file) as archive:
            entries = [entry for entry in archive.infolist() if not entry.is_dir()]
            self.check_size(sum(entry.file_size for entry in entries))
            for entry in entries:
                # zipfile unpacks the other methods with no bound on memory.
                if entry.flag_bits & 1 or entry.compress_type not in (
                    zipfile.ZIP_STORED,
                    zipfile.ZIP_DEFLATED,
                ):
                    raise WordwellError(
                        "unsupported_format",
                        f"{entry.filename} is encrypted, or zipped by a method other than deflate. "
                        "Zip it again with default settings, or send a tar.",
                    )
                with archive.open(entry) as stream:
                    yield entry.filename, stream

    def _decompressed(self, member: Member, layer: str) -> Member:
        compression: Any = _COMPRESSIONS.get(member.media_type)
        if not compression:
            return member
        self.compression = self.compression or compression
        return self._metered(member.name, xopen(member.stream, "rb", threads=0, format=compression), layer)

    def _metered(self, name: str, stream: IO[bytes], layer: str) -> Member:
        metered = io.BufferedReader(_Metered(name, stream, partial(self._count, layer)), _HEAD_BYTES)
        return _identified(name, metered)

    def _count(self, layer: str, size: int) -> None:
        self._bytes_by_layer[layer] += size
        # A zip's sizes were checked before any was read, and its entries may lie in any order.
        self._check(self._bytes_by_layer[layer], self._size if self.compression == "zip" else self.position)

    def check_size(self, unpacked: int) -> None:
        """Refuse the upload if this many unpacked bytes are too many for it."""
        self._check(unpacked, self._size)

    def _check(self, unpacked: int, packed: int) -> None:
        if unpacked > self.limits.unpacked_bytes:
            raise self.limits.exceeded("unpacked_bytes", f"The unpacked size of {self.source.name}")
        if unpacked > max(_RATIO_FREE_BYTES, packed * self.limits.unpack_ratio):
            raise self.limits.exceeded("unpack_ratio", f"The compression ratio of {self.source.name}")


class _Metered(io.RawIOBase):
    """An unpacking stream that tells how much it gives, and names its damage."""

    def __init__(self, name: str, stream: IO[bytes], count: Callable[[int], None]) -> None:
        self._name, self._stream, self._count = name, stream, count

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        with _damage_reported(self._name):
            data = self._stream.read(len(buffer))
        buffer[: len(data)] = data
        self._count(len(data))
        return len(data)


def is_readable(member: Member) -> bool:
    return member.media_type.startswith("text/") or member.media_type in (PARQUET, EXCEL)


def binary_kind(member: Member) -> str:
    return _BINARY_NAMES.get(member.media_type, f"a binary file ({member.media_type})")


def unreadable(member: Member) -> WordwellError:
    """The refusal of a file that holds no plain text."""
    if member.media_type in (ZIP, _TAR, *_COMPRESSIONS):
        reason = "is an archive packed inside another. Unpack the outer one, and upload what it holds."
    else:
        reason = (
            f"is {binary_kind(member)}, not text. Save its text as plain text, CSV, JSON Lines or Parquet."
        )
    return WordwellError("unsupported_format", f"{member.name} {reason}")


@contextlib.contextmanager
def seekable(stream: IO[bytes]) -> Iterator[IO[bytes]]:
    """The stream itself, or a temporary copy of one that is being unpacked."""
    if stream.seekable():
        yield stream
        return
    with tempfile.TemporaryFile() as copy:
        shutil.copyfileobj(stream, copy)
        yield copy


def _identified(name: str, stream: Any) -> Member:
    head = stream.peek(_HEAD_BYTES)[:_HEAD_BYTES]
    for signature, media_type in _SIGNATURES.items():
        if head.startswith(signature):
            return Member(name, media_type, stream)
    if head.startswith(b"PK\x03\x04") and _WORKBOOK_PART.search(head):
        return Member(name, EXCEL, stream)
    found = chardet.detect(head, compat_names=False)
    return Member(name, found["mime_type"] or "text/plain", stream, found["encoding"])


@contextlib.contextmanager
def _damage_reported(name: str) -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        raise WordwellError(
            "bad_file", f"{name} is damaged or cut short ({error}). Pack it and upload it again."
        ) from None
