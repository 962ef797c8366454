"""Working folders that outlive no process: each is locked by its owner, and swept once it is not."""

import fcntl
import os
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_LOCK = ".lock"
_YOUNG_SECONDS = 1  # a folder is made before it is locked


@contextmanager
def scratch_folder(staging: Path, ids: tuple[str, ...] = ()) -> Iterator[Path]:
    """A new folder in `staging`. Its name holds `ids`, whose leftovers `sweep` will ask to have removed.

    With ids, a folder that is left by an exception stays, emptied, for the sweep to find.
    """
    staging.mkdir(parents=True, exist_ok=True)
    folder = Path(tempfile.mkdtemp(prefix="".join(f"{id}." for id in ids), dir=staging))
    with (folder / _LOCK).open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        try:
            (folder / "work").mkdir()
            yield folder / "work"
        except BaseException:
            shutil.rmtree(folder / "work" if ids else folder, ignore_errors=True)
            raise
        shutil.rmtree(folder, ignore_errors=True)


def sweep(staging: Path, remove_leftovers: Callable[[list[str]], None]) -> None:
    """Remove the folders whose owners are gone, each after the leftovers of its ids."""
    for folder in staging.glob("*"):
        with suppress(FileNotFoundError, BlockingIOError):
            if not (folder / "work").exists() and time.time() - folder.stat().st_mtime < _YOUNG_SECONDS:
                continue
            with (folder / _LOCK).open("w") as lock:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                shutil.rmtree(folder / "work", ignore_errors=True)  # first, since the disk may be full
                remove_leftovers(folder.name.split(".")[:-1])
                shutil.rmtree(folder, ignore_errors=True)


def sync(*paths: Path) -> None:
    """Wait until these files, or these folders' lists of names, are on disk."""
    for path in paths:
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
