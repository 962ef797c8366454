"""The files that a caller names: inputs that can be read twice, and outputs that are whole or absent."""

import os
import tarfile
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import IO, Any

from wordwell.errors import WordwellError
from wordwell.schema.exports import FILE_TYPES, ExportFormat

PathName = str | os.PathLike[str]
Input = PathName | IO[Any]
"""A path, or an open file."""

_COPY_BYTES = 1 << 20
_COMPRESSED = (".gz", ".bz2", ".xz")

FORMAT_OF_ENDING: dict[str, ExportFormat] = {
    **{ending: format for format, (ending, _) in FILE_TYPES.items()},
    ".vec": "word2vec-text",
}


def as_path(name: PathName) -> Path:
    if not isinstance(name, str | os.PathLike):
        raise WordwellError("invalid_request", f"{name!r:.40} is not a path. Give a string or a Path.")
    return Path(name).expanduser()


@contextmanager
def on_disk(file: Input) -> Iterator[Path]:
    """A regular file as it is, and a folder as a tar. A pipe or an open file is copied, to be reread."""
    named = None if hasattr(file, "read") else as_path(file)
    if named and named.is_file():
        yield named
        return
    with tempfile.TemporaryDirectory(prefix="wordwell-") as scratch:
        if named and named.is_dir():
            _pack(named, path := Path(scratch, f"{named.resolve().name}.tar"))
        else:
            _copy(named.open("rb") if named else nullcontext(file), path := Path(scratch, "input"))
        yield path


def _copy(opened: AbstractContextManager[Any], path: Path) -> None:
    with opened as stream, path.open("wb") as copy:
        while part := stream.read(_COPY_BYTES):
            copy.write(part.encode(errors="surrogateescape") if isinstance(part, str) else part)


def _pack(folder: Path, path: Path) -> None:
    """All the files below the folder but the hidden, in the order of their names."""

    def fail(error: OSError) -> None:
        raise error

    with tarfile.open(path, "w", dereference=True) as archive:
        for parent, folders, files in os.walk(folder, onerror=fail):
            folders[:] = sorted(name for name in folders if not name.startswith("."))
            for file in (Path(parent, name) for name in sorted(files) if not name.startswith(".")):
                if file.is_file():
                    archive.add(file, file.relative_to(folder).as_posix())
        if not archive.getmembers():
            raise WordwellError("bad_file", f"The folder {folder} holds no file.")


def format_of(path: Path) -> ExportFormat:
    """The format that a file's ending stands for, before any `.gz`, `.bz2` or `.xz`."""
    name = path.stem if path.suffix.lower() in _COMPRESSED else path.name
    if endings := [ending for ending in FORMAT_OF_ENDING if name.lower().endswith(ending)]:
        return FORMAT_OF_ENDING[max(endings, key=len)]
    raise WordwellError(
        "invalid_request",
        f"The name {path.name!r} does not tell the format. "
        f"Give one, or end it in {', '.join(FORMAT_OF_ENDING)}.",
        param="format",
    )


def write_whole(path: Path, chunks: Iterable[bytes]) -> None:
    """What was at `path` stays until the last chunk is written. A pipe or device is written directly.

    A file is compressed if its name says so.
    """
    from xopen import xopen  # a query from the command line does not wait for it

    if path.exists() and not path.is_file():
        with path.open("wb") as file:
            file.writelines(chunks)
        return
    ending, path = path.suffix.lower(), path.resolve()
    with beside(path) as folder:
        part = folder / ("part" + ending * (ending in _COMPRESSED))
        with xopen(part, "wb", threads=0) as file:
            file.writelines(chunks)
        part.replace(path)


@contextmanager
def beside(path: Path) -> Iterator[Path]:
    """A temporary folder from which one rename reaches `path`."""
    path.parent.stat()  # so that a missing folder is named, and not the temporary one in it
    with tempfile.TemporaryDirectory(prefix=".wordwell-", dir=path.parent) as folder:
        yield Path(folder)
