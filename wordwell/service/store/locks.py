"""Locks that all hosts of a store obey, for the few changes that must read and write in one step."""

import random
import secrets
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path

from filelock import FileLock, Timeout
from obstore.store import S3Store

from wordwell.errors import WordwellError

STALE = timedelta(seconds=30)  # a lock is held for a few requests, so a claim this old has lost its owner
WAIT_SECONDS = 45
_claiming = threading.Lock()  # one claim at a time from each process, or they would keep meeting


@contextmanager
def folder_lock(file: Path) -> Iterator[None]:
    """It ends with its process, and takes no room on the disk."""
    try:
        with FileLock(file).acquire(WAIT_SECONDS, poll_interval=0.005):
            yield
    except Timeout:
        raise _held_too_long() from None


@contextmanager
def s3_lock(store: S3Store, prefix: str) -> Iterator[None]:
    """Each writes a claim and then looks for others. Of two that race, one at least steps back."""
    own, deadline = f"{prefix}/{secrets.token_hex(8)}", time.monotonic() + WAIT_SECONDS
    while time.monotonic() < deadline:
        if not _claiming.acquire(timeout=1):
            continue
        try:
            store.put(own, b"")
            try:
                if _is_alone(store, prefix, own):
                    yield
                    return
            finally:
                store.delete(own)
        finally:
            _claiming.release()
        time.sleep(random.uniform(0.01, 0.25))
    raise _held_too_long()


def _is_alone(store: S3Store, prefix: str, own: str) -> bool:
    """Ages are by the store's clock, since the hosts' clocks may differ."""
    written = {claim["path"]: claim["last_modified"] for claim in store.list(prefix).collect()}
    now = written.pop(own, None)
    stale = [claim for claim, at in written.items() if now and now - at > STALE]
    for claim in stale:
        store.delete(claim)
    return now is not None and len(stale) == len(written)


def _held_too_long() -> WordwellError:
    return WordwellError(
        "storage_unavailable", "Another process has held the store's lock for too long. Try again."
    )
