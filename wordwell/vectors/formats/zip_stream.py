"""Writes a zip archive as a stream, holding one chunk at a time."""

import io
import zipfile
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple


class Member(NamedTuple):
    name: str
    chunks: Iterable[bytes]
    compression: int = zipfile.ZIP_STORED


class _Outlet(io.RawIOBase):
    """A file that cannot seek, which makes zipfile put each member's size after its data."""

    def __init__(self) -> None:
        self._written: list[bytes] = []

    def write(self, data: Any) -> int:
        self._written.append(bytes(data))
        return len(data)

    def drain(self) -> bytes:
        written, self._written = self._written, []
        return b"".join(written)


def zip_stream(members: Iterable[Member]) -> Iterator[bytes]:
    outlet = _Outlet()
    with zipfile.ZipFile(outlet, "w") as archive:
        for member in members:
            entry = zipfile.ZipInfo(member.name)  # undated, so that one model always gives the same bytes
            entry.compress_type = member.compression
            entry.external_attr = 0o644 << 16
            with archive.open(entry, "w", force_zip64=True) as file:
                for chunk in member.chunks:
                    file.write(chunk)
                    yield outlet.drain()
    yield outlet.drain()
