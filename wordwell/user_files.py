"""The files that a caller names: inputs that can be read twice, and outputs that are whole or absent."""

import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import BinaryIO

from wordwell.errors import WordwellError
from wordwell.schema.exports import FILE_TYPES, ExportFormat

PathName = str | os.PathLike[str]
Input = PathName | BinaryIO
"""A path, or a file that is open in binary mode."""

FORMAT_OF_ENDING: dict[str, ExportFormat] = {
    **{ending: format for format, (ending, _) in FILE_TYPES.items()},
    ".vec": "word2vec-text",
}


@contextmanager
def on_disk(file: Input) -> Iterator[Path]:
    """A regular file as it is. A pipe or an open file is copied, since readers and retries go back."""
    if isinstance(file, str | os.PathLike) and (path := Path(file).expanduser()).is_file():
        yield path
        return
    opened = Path(file).expanduser().open("rb") if isinstance(file, str | os.PathLike) else nullcontext(file)
    with opened as stream, tempfile.TemporaryDirectory(prefix="wordwell-") as folder:
        with (path := Path(folder, "input")).open("wb") as copy:
            shutil.copyfileobj(stream, copy)
        yield path


def format_of(path: Path) -> ExportFormat:
    """The format that a file's ending stands for."""
    if endings := [ending for ending in FORMAT_OF_ENDING if path.name.lower().endswith(ending)]:
        return FORMAT_OF_ENDING[max(endings, key=len)]
    raise WordwellError(
        "invalid_request",
        f"The name {path.name!r} does not tell the format. "
        f"Give one, or end it in {', '.join(FORMAT_OF_ENDING)}.",
        param="format",
    )


def write_whole(path: Path, chunks: Iterable[bytes]) -> None:
    """What was at `path` stays until the last chunk is written. A pipe or device is written directly."""
    if path.exists() and not path.is_file():
        with path.open("wb") as file:
            file.writelines(chunks)
        return
    path = path.resolve()
    with beside(path) as folder:
        with (folder / "part").open("wb") as file:
            file.writelines(chunks)
        (folder / "part").replace(path)


@contextmanager
def beside(path: Path) -> Iterator[Path]:
    """A temporary folder from which one rename reaches `path`."""
    path.parent.stat()  # so that a missing folder is named, and not the temporary one in it
    with tempfile.TemporaryDirectory(prefix=".wordwell-", dir=path.parent) as folder:
        yield Path(folder)
