"""A corpus as int32 token ids on disk, passed over in chunks so that memory does not follow its size."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from wordwell.compiled.jit import kernel
from wordwell.progress import Monitor
from wordwell.text.tokens.interning import END

CHUNK_TOKENS = 1 << 18


class TokenFile:
    """Each pass tells the monitor how many ids it has gone over."""

    def __init__(self, path: Path, monitor: Monitor) -> None:
        self.path, self._monitor = path, monitor

    def __len__(self) -> int:
        return self.path.stat().st_size // 4

    def write(self, parts: Iterable[np.ndarray]) -> tuple[int, int]:
        """Store the ids, less the ends of empty sentences. Gives the numbers of tokens and sentences."""
        sentences, ended = 0, True
        with self.path.open("wb") as file:
            for ids in filter(len, parts):
                ends = np.flatnonzero(ids == END)
                empty = ends[np.diff(ends, prepend=-1 if ended else -2) == 1]
                sentences, ended = sentences + len(ends) - len(empty), ids[-1] == END
                file.write((np.delete(ids, empty) if len(empty) else ids).data)
        return len(self) - sentences, sentences

    def chunks(self) -> Iterator[np.ndarray]:
        """Runs of whole sentences, but for a sentence that is longer than a chunk."""
        with self.path.open("rb", buffering=0) as file:
            while len(chunk := np.fromfile(file, np.int32, CHUNK_TOKENS)):
                after_last_end = int(np.argmax(chunk[::-1] == END))
                file.seek(-4 * after_last_end, 1)
                self._monitor.advance(len(chunk) - after_last_end)
                yield chunk[: len(chunk) - after_last_end]

    def rewrite(self, change: Callable[[np.ndarray], np.ndarray]) -> None:
        """Put in place of each chunk what `change` makes of it, which must be no longer."""
        with self.path.open("r+b") as file:
            for chunk in self.chunks():
                file.write(change(chunk).data)
            file.truncate()

    def tally(self, distinct: int) -> tuple[np.ndarray, np.ndarray]:
        """The count of each id below `distinct`, and those that occur in the order they first do."""
        counts, order, seen = np.zeros(distinct + 1, np.int64), np.empty(distinct + 1, np.int32), 0
        counts[0] = 1  # the place of END, which is never new
        for chunk in self.chunks():
            seen = _tally(chunk, counts, order, seen)
        return counts[1:], order[:seen]

    def renumber(self, order: np.ndarray, distinct: int) -> None:
        """Give the token `order[i]` the id i."""
        new_ids = np.full(distinct + 1, END, np.int32)  # END, as an index, wraps to the last
        new_ids[order] = np.arange(len(order))
        self.rewrite(new_ids.take)


@kernel
def _tally(tokens: Any, counts: Any, order: Any, seen: Any) -> Any:
    for token in tokens:
        place = np.uint32(token + 1)
        if not counts[place]:
            order[seen] = token
            seen += 1
        counts[place] += 1
    return seen
