"""Durable objects under keys, in a local folder or in S3. A write is whole, and lasts once it returns."""

import errno
import json
import os
import secrets
import shutil
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from datetime import timedelta
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from obstore.exceptions import AlreadyExistsError, BaseError
from obstore.store import LocalStore, S3Store
from pydantic import BaseModel

from wordwell.errors import WordwellError
from wordwell.limits import MIB
from wordwell.service.settings import Settings
from wordwell.service.store.disk import Disk, DiskFull
from wordwell.service.store.locks import folder_lock, s3_lock
from wordwell.service.store.scratch import scratch_folder, sync

FORMAT_VERSION = 2
SILENCE_SECONDS = 30  # after which S3 counts as down
PART_SECONDS = 280  # to send one part; obstore asks that retries end within 5 minutes
WRITE_TRIES = 5
HEAD_BYTES = 1024
RecordT = TypeVar("RecordT", bound=BaseModel)
T = TypeVar("T")


class Mark(BaseModel):
    """A record whose key says all."""


class Damaged(WordwellError):
    """A record that cannot be read."""


@contextmanager
def storage_errors() -> Iterator[None]:
    """Turn a failure of the disk or of S3 into our error."""
    try:
        yield
    except (OSError, BaseError) as error:
        if getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT) or "No space left" in str(error):
            message = "The disk is full. Delete corpora or models, or give the data folder more room."
            raise DiskFull("storage_unavailable", message) from error
        message = f"Storage failed: {str(error).partition(chr(10))[0]}. Check the store, then try again."
        raise WordwellError("storage_unavailable", message) from error


class Storage:
    """obstore's runtime does not survive a fork: a process that forks must not use this before it does."""

    def __init__(self, settings: Settings) -> None:
        self.folder, self.staging = settings.store_folder, settings.staging
        self._url = str(settings.storage_url)
        with storage_errors():
            self.staging.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.staging.mkdir(exist_ok=True)
            self._store = LocalStore(self.folder) if self.folder else _s3(self._url, SILENCE_SECONDS, 10)
        self._pool = ThreadPoolExecutor(16, "storage")
        self.disk = Disk(self.staging.parent)
        self._is_checked = False

    def check(self) -> None:
        """Raise `unsupported_store` unless a key can be written only once: each job's outcome rests on it."""
        if self._is_checked:
            return
        key = f"probes/{secrets.token_hex(8)}.json"
        try:
            fault = (
                "" if [self.write(key, Mark(), once=True) for _ in range(2)] == [True, False] else "ignores"
            )
        except DiskFull:
            raise
        except WordwellError:
            self.write(key, Mark())  # if this fails too, the store is only down
            fault = "refuses"
            with suppress(WordwellError):  # or it has come back just now
                fault = "ignores" if self.write(key, Mark(), once=True) else ""
        self.delete(key)
        if fault:
            feature = "hard links" if self.folder else "If-None-Match on PUT"
            raise WordwellError(
                "unsupported_store",
                f"The store {fault} {feature}, without which a job could have two outcomes. "
                "Set WORDWELL_STORAGE_URL to a folder or an S3 server that supports this.",
            )
        self._is_checked = True

    @contextmanager
    def lock(self) -> Iterator[None]:
        """Exclude every other holder, on any host. Hold it for a few small changes, and never twice."""
        with storage_errors():
            if isinstance(self._store, S3Store):
                lock = s3_lock(self._store, "locks")
            else:
                lock = folder_lock(self.staging.parent / "lock")
            with lock:
                yield

    @cached_property
    def _uploads(self) -> S3Store:
        """obstore's timeouts for reading and for retrying both run while a request is still being sent."""
        return _s3(self._url, PART_SECONDS, PART_SECONDS)

    @storage_errors()
    def read(self, key: str, kind: type[RecordT], up_to: str | None = None) -> RecordT | None:
        """With `up_to`, only the few short fields ahead of that one are fetched."""
        try:
            text = self._bytes(key, HEAD_BYTES if up_to else None)
        except FileNotFoundError:
            return None
        if up_to and (end := text.find(f', "{up_to}": '.encode())) > 0:
            text = text[:end] + b"}"
        try:
            fields = json.loads(text)
            if fields.pop("format_version") > FORMAT_VERSION:
                raise WordwellError("newer_format", f"A newer wordwell wrote {key}. Upgrade to read it.")
            return kind.model_validate(fields)
        except (ValueError, LookupError, TypeError, AttributeError):
            raise Damaged(
                "record_damaged",
                f"The stored record {key} is damaged. Restore it from a backup, or delete it.",
            ) from None

    def _bytes(self, key: str, most: int | None) -> bytes:
        if self.folder:
            with (self.folder / key).open("rb") as file:
                return file.read(most)
        return bytes(self._store.get(key, options={"range": (0, most)} if most else None).buffer())

    @storage_errors()
    def write(self, key: str, record: BaseModel, *, once: bool = False) -> bool:
        """Store a record. With `once`, only the first writer of the key succeeds, and is told so."""
        text = json.dumps({"format_version": FORMAT_VERSION, **record.model_dump(mode="json")}).encode()
        if self.folder:
            try:
                with scratch_folder(self.staging) as scratch:
                    (scratch / "record").write_bytes(text)
                    _move_durably(scratch / "record", self.folder, key, once)
            except FileExistsError:
                return False
            return True
        for _ in range(WRITE_TRIES):
            try:
                self._store.put(key, text, mode="create" if once else "overwrite")
                return True
            except AlreadyExistsError:  # also what obstore makes of S3's 409, which means "try again"
                if once and self.exists(key):
                    return False
        raise OSError(f"S3 keeps reporting a conflict on {key}")

    @storage_errors()
    def move_in(self, source: Path, key: str) -> None:
        """Take a file, or a flat folder, out of `staging` into the store. A local store copies nothing."""
        if self.folder:
            _move_durably(source, self.folder, key)
        elif source.is_dir():
            for file in source.iterdir():
                self._upload(file, f"{key}/{file.name}")
        else:
            self._upload(source, key)

    def _upload(self, file: Path, key: str) -> None:
        part = max(8 * MIB, file.stat().st_size // 9000)  # S3 allows 10,000 parts
        self._uploads.put(key, file, chunk_size=part, max_concurrency=6)

    @storage_errors()
    def fetch(self, key: str, target: Path) -> Path | None:
        """The object as a local file, for reading only: the object itself, or a copy at `target`."""
        if self.folder:
            return self.folder / key if self.exists(key) else None
        try:
            download = self._store.get(key)
        except FileNotFoundError:
            return None
        with target.open("wb") as file:
            file.writelines(download.stream(4 * MIB))
        return target

    @storage_errors()
    def exists(self, key: str) -> bool:
        try:
            return bool((self.folder / key).stat() if self.folder else self._store.head(key))
        except FileNotFoundError:
            return False

    def keys(self, prefix: str, after: str = "") -> Iterator[str]:
        """The keys in the folder `prefix` that sort after `after`, in order, read only as far as asked."""
        with storage_errors():
            if self.folder:  # obstore would read the whole tree, and in no order
                yield from _walk(self.folder, prefix, after)
            else:
                for batch in self._store.list(prefix, offset=after or None):
                    yield from (entry["path"] for entry in batch)

    @storage_errors()
    def delete(self, key: str) -> None:
        with suppress(FileNotFoundError):
            self._store.delete(key)
            if self.folder:
                sync((self.folder / key).parent)
                with suppress(OSError):  # or lists would walk ever more empty folders
                    for parent in Path(key).parents[:-2]:
                        (self.folder / parent).rmdir()

    @storage_errors()
    def delete_folder(self, prefix: str) -> None:
        if self.folder:
            shutil.rmtree(self.folder / prefix, ignore_errors=True)
        elif keys := list(self.keys(prefix)):
            self._store.delete(keys)

    def each(self, read: Callable[[str], T], names: Iterable[str]) -> list[T]:
        """`read` of every name, side by side where each costs a round trip."""
        return list((map if self.folder else self._pool.map)(read, names))


def _s3(url: str, silence_seconds: float, retry_seconds: float) -> S3Store:
    """A large download may take any time, so long as it never stalls."""
    silence = timedelta(seconds=silence_seconds)
    return S3Store.from_url(
        url,
        client_options={"allow_http": True, "timeout": "7d", "read_timeout": silence},
        retry_config={"max_retries": 4, "retry_timeout": timedelta(seconds=retry_seconds)},
    )


def _move_durably(source: Path, root: Path, key: str, once: bool = False) -> None:
    """obstore never calls fsync, so a power cut could leave a name with no bytes behind it."""
    sync(*source.glob("*"), source)
    target = root / key
    while True:
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            (os.link if once else os.replace)(source, target)
            break
        except FileNotFoundError:  # a delete took the empty folder away in between
            source.stat()
    sync(*(root / parent for parent in Path(key).parents))


def _walk(root: Path, prefix: str, after: str) -> Iterator[str]:
    try:
        with os.scandir(f"{root}/{prefix}") as entries:
            keys = sorted(f"{prefix}/{entry.name}{'/' if entry.is_dir() else ''}" for entry in entries)
    except FileNotFoundError:
        return
    for key in keys:
        if not key.endswith("/"):
            if key > after:
                yield key
        elif key > after or after.startswith(key):
            yield from _walk(root, key[:-1], after)
