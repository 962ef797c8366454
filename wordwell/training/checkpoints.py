"""Saving a run's state now and then, so that another worker can take it up."""

import ast
import re
import shutil
import time
import zipfile
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

FORMAT_VERSION = 2  # which has more options in its label, and the state of `spelling`
_LABEL = re.compile(r"([12]) \w+\((.*)\) (\(\d+, \d+\) \d+) (\d+)")


@dataclass(frozen=True)
class Checkpoints:
    """Where a job keeps its checkpoint: `fetch` gives a local copy of the last, `keep` stores a new one."""

    fetch: Callable[[], Path | None]
    keep: Callable[[Path], None]
    every_seconds: float


class Checkpointer:
    """Saves and restores, in place, the arrays that make up one run. `run` says what is being trained."""

    def __init__(
        self, store: Checkpoints, scratch: Path, run: str, rounds: int, state: Mapping[str, NDArray]
    ) -> None:
        self._store, self._file, self._state = store, scratch / "checkpoint.npz", state
        self._label = f"{FORMAT_VERSION} {run} {rounds}"
        self._due = time.monotonic() + store.every_seconds

    def restore(self) -> int:
        """Take up the last checkpoint, and return the rounds that an epoch had in it.

        One that is damaged, or of another run, is ignored, and the answer is 0.
        """
        file = self._store.fetch()
        (_, options, sizes, rounds), (_, own_options, own_sizes, _) = (
            _parse(_label_of(file)),
            _parse(self._label),
        )
        if file and sizes == own_sizes and options.items() <= own_options.items():
            with np.load(file) as saved:
                if saved.zip.testzip() is None and self._state.keys() <= saved.keys():
                    for name, array in self._state.items():
                        array[...] = saved[name]
                    return rounds
        return 0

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


def options_of_format_1(checkpoints: Checkpoints) -> dict[str, Any]:
    """Those of a run that was under way before an upgrade. It ends as it began, whatever today's defaults."""
    version, options, *_ = _parse(_label_of(checkpoints.fetch()))
    return options if version == "1" else {}


def _label_of(file: Path | None) -> str:
    with suppress(zipfile.BadZipFile, KeyError, ValueError):
        if file and zipfile.is_zipfile(file):
            with np.load(file) as saved:
                return str(saved["label"])
    return ""


def _parse(label: str) -> tuple[str, dict[str, Any], str, int]:
    """The format version, the options, the sizes of the run, and its rounds in an epoch."""
    if not (parts := _LABEL.fullmatch(label)):
        return "", {}, "", 0
    call: Any = ast.parse(f"options({parts[2]})", mode="eval").body
    return (
        parts[1],
        {each.arg: ast.literal_eval(each.value) for each in call.keywords},
        parts[3],
        int(parts[4]),
    )
