"""The room on this host's disk, and a reserve of it with which jobs can still end when it is full."""

import os
import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from wordwell.errors import WordwellError
from wordwell.limits import MIB

LOW_BYTES = 32 * MIB  # with less, the host does not count as ready
RESERVE_BYTES = 4 * MIB
SLICE_BYTES = 64 * 1024  # given up at a time, since another writer may take it first
T = TypeVar("T")


class DiskFull(WordwellError):
    """It passes when room is made, so it is no fault of the job that meets it."""


class Disk:
    def __init__(self, folder: Path) -> None:
        self._folder, self._reserve = folder, folder / "reserve"

    def free_bytes(self) -> int:
        return shutil.disk_usage(self._folder).free

    def refill_reserve(self) -> None:
        with suppress(OSError), self._reserve.open("ab") as file:
            if self.free_bytes() > 2 * RESERVE_BYTES:
                file.write(bytes(max(0, RESERVE_BYTES - file.tell())))

    def with_reserve(self, change: Callable[[], T]) -> T:
        """Make a small change that is safe to repeat, even on a full disk."""
        while True:
            try:
                return change()
            except DiskFull:
                if not (self._reserve.exists() and (held := self._reserve.stat().st_size)):
                    raise
                os.truncate(self._reserve, max(0, held - SLICE_BYTES))
