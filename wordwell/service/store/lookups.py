"""Remembering for a moment what a name stands for, so that a query seldom waits for S3."""

import secrets
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Generic, TypeVar

from wordwell.service.store.storage import Storage

REMEMBER_SECONDS = 0.5  # how long another host's change to S3 may go unseen
NameT = TypeVar("NameT")


class Lookups(Generic[NameT]):
    """A folder is quick enough to ask each time."""

    def __init__(self, storage: Storage, data_dir: Path, look_up: Callable[[NameT], str]) -> None:
        self._is_local, self._look_up = storage.folder is not None, look_up
        # Rewritten at each change, so that the other processes of this host forget what they remember.
        self._change_file = data_dir / "last-change"
        self._remembered: dict[NameT, tuple[str, float, bytes]] = {}

    def fresh(self, name: NameT) -> str:
        asked_at, change = time.monotonic(), self._last_change()
        value = self._look_up(name)
        self._remembered[name] = (value, asked_at + REMEMBER_SECONDS, change)
        return value

    def at_once(self, name: NameT) -> str | None:
        """In microseconds: None where it would have to ask over the network."""
        if self._is_local:
            return self._look_up(name)
        value, until, change = self._remembered.get(name, (None, 0, b""))
        return value if time.monotonic() < until and change == self._last_change() else None

    def announce_change(self) -> None:
        self._remembered = {}
        if not self._is_local:
            with suppress(OSError):  # on a full disk, the others see the change when their memory runs out
                self._change_file.write_bytes(secrets.token_bytes(16))

    def _last_change(self) -> bytes:
        try:
            return self._change_file.read_bytes()
        except FileNotFoundError:
            return b""
