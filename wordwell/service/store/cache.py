"""This host's bounded set of local copies of models, for a store that cannot be memory-mapped."""

import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

from wordwell.service.store.catalog import files_of, working_on
from wordwell.service.store.scratch import sync
from wordwell.service.store.storage import Storage, storage_errors
from wordwell.vectors.store.manifest import MANIFEST_FILE, damaged, verify_files


def verify_published(folder: Path) -> None:
    """The folder of a model that has a record, so one with no manifest is damaged and not merely absent."""
    if not (folder / MANIFEST_FILE).exists():
        raise damaged(f"{MANIFEST_FILE} is missing")
    verify_files(folder)


class ModelCache:
    """Shared by the processes of a host. A copy may go while it is mapped: its pages stay valid."""

    def __init__(self, storage: Storage, root: Path, most_bytes: int) -> None:
        self._storage, self._root, self._most_bytes = storage, root, most_bytes

    @storage_errors()
    def folder(self, model: str, size: int) -> Path:
        """The model's local folder, downloaded unless it is here. `size` is its bytes."""
        folder = self._root / model
        # A fixed set of lock files never needs cleaning, and one download seldom holds up another.
        with FileLock(self._root / f"{model[-1]}.lock"):
            if not folder.exists():
                self._make_room(size)
                with working_on(self._storage) as scratch:
                    self._download(model, scratch)
                    sync(*scratch.iterdir(), scratch)
                    scratch.rename(folder)
            os.utime(folder)
        return folder

    def verify_original(self, model: str) -> None:
        with working_on(self._storage) as scratch:
            self._download(model, scratch)

    def evict(self, model: str) -> None:
        """A rename first, so that no one finds half a folder."""
        with working_on(self._storage) as scratch, suppress(FileNotFoundError):
            (self._root / model).rename(scratch / model)

    def models(self) -> list[str]:
        return [folder.name for folder in self._root.glob("model_*")]

    def _download(self, model: str, folder: Path) -> None:
        """Only a sound copy passes, so that mending the store is enough to mend a model."""
        keys = list(self._storage.keys(files_of(model)))
        with ThreadPoolExecutor(4) as pool:  # of its own, or lists would wait behind large files
            list(pool.map(self._storage.fetch, keys, [folder / key.rpartition("/")[2] for key in keys]))
        verify_published(folder)

    def _make_room(self, size: int) -> None:
        """Drop the copies that were opened longest ago. A model larger than the bound is kept alone."""
        copies = []
        for folder in self._root.glob("model_*"):
            with suppress(FileNotFoundError):
                held = sum(file.stat().st_size for file in folder.iterdir())
                copies.append((folder.stat().st_mtime_ns, held, folder.name))
        for _, held, model in sorted(copies, reverse=True):
            size += held
            if size > self._most_bytes:
                self.evict(model)
