"""Saving a run's state now and then, so that another worker can take it up."""

import shutil
import time
import zipfile
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Checkpoints:
    """Where a job keeps its checkpoint: `fetch` gives a local copy of the last, `keep` stores a new one."""

    fetch: Callable[[], Path | None]
    keep: Callable[[Path], None]
    every_seconds: float


class Checkpointer:
    """Saves and restores, in place, the arrays that make up one run. `run` says what is being trained."""

    def __init__(self, store: Checkpoints, scratch: Path, run: str, state: Mapping[str, NDArray]) -> None:
        self._store, self._file, self._state = store, scratch / "checkpoint.npz", state
        self._label = f"{FORMAT_VERSION} {run}"
        self._due = time.monotonic() + store.every_seconds

    def restore(self) -> None:
        """Take up the last checkpoint. One that is damaged, or of another run, is ignored."""
        if not (file := self._store.fetch()) or not zipfile.is_zipfile(file):
            return
        with np.load(file) as saved:
            if saved.zip.testzip() is None and saved["label"] == self._label:
                for name, array in self._state.items():
                    array[...] = saved[name]

    def save_if_due(self) -> None:
        if (began := time.monotonic()) >= self._due:
            size = sum(array.nbytes for array in self._state.values())
            with suppress(OSError):  # training goes on without a checkpoint that does not fit
                if size < shutil.disk_usage(self._file.parent).free:
                    np.savez(self._file, allow_pickle=False, label=self._label, **self._state)
                    self._store.keep(self._file)
            self._file.unlink(missing_ok=True)
            # However large the model, saving takes no more than a tenth of the run.
            self._due = time.monotonic() + max(self._store.every_seconds, 9 * (time.monotonic() - began))
