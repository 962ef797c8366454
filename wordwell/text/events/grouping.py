"""Events that are sorted by group, as sentences of item ids with the oldest first."""

from collections.abc import Callable, Generator, Iterable, Iterator
from typing import IO, Any

import numpy as np

from wordwell.limits import Limits
from wordwell.text.memory import check_memory
from wordwell.text.tokens.interning import END

EVENT = np.dtype([("time", "f8"), ("line", "i8"), ("item", "i4"), ("usr", "i4"), ("swap", "i4")])
"""`time` and `swap` are as `Times.read` gives them. A user who is not known is −1."""

_CHUNK_ROWS = 1 << 16
_GROUP_BYTES = 64  # its start, size, time, user and place, and their copies while they are sorted


class Groups:
    """The events wait in `file`, so that memory follows only the number of groups."""

    def __init__(self, batches: Iterable[Any], file: IO[bytes], limits: Limits) -> None:
        import pyarrow.compute as pc

        starts, rows, groups, last = [], 0, 0, None
        for batch in filter(len, batches):
            ids = batch["grp"]
            differs = pc.not_equal(ids[1:], ids[:-1]).to_numpy(zero_copy_only=False)
            starts.append(rows + np.flatnonzero(np.append(ids[0].as_py() != last, differs)))
            rows, groups, last = rows + len(batch), groups + len(starts[-1]), ids[-1].as_py()
            check_memory(_GROUP_BYTES * groups, f"{groups:,} groups of events", "Send fewer", limits)
            events = np.empty(len(batch), EVENT)
            for name in EVENT.names or ():
                events[name] = batch[name].to_numpy()
            file.write(events.data)
        file.flush()
        self._events = np.asarray(np.memmap(file, EVENT, "r")) if rows else np.zeros(0, EVENT)
        self._starts = np.concatenate([*starts, [rows]])
        self._order = np.arange(groups)
        self._day_first = self.ordered = False
        self.users = np.zeros(groups, np.int32)

    def arrange(self, user_ranks: np.ndarray, day_first: bool, tick: Callable[[], None]) -> None:
        """Put the groups in order, and find their users and whether the order within them means anything."""
        self._day_first = day_first
        nobody = len(user_ranks)
        ranks, firsts = np.append(user_ranks, nobody), np.zeros(len(self._order))
        varied = spread = 0
        for groups, events, sizes in self._chunks():
            starts, times = np.cumsum(sizes) - sizes, self._times(events)
            firsts[groups] = np.minimum.reduceat(times, starts)
            self.users[groups] = np.minimum.reduceat(ranks[events["usr"]], starts)
            several = np.minimum.reduceat(events["item"], starts) < np.maximum.reduceat(
                events["item"], starts
            )
            varied += int(several.sum())
            spread += int((several & (firsts[groups] < np.maximum.reduceat(times, starts))).sum())
            tick()
        self.ordered = 2 * spread > varied
        self._order = np.argsort(firsts, kind="stable")
        numbers = np.cumsum(np.bincount(self.users, minlength=nobody + 1) > 0, dtype=np.int32) - 1
        numbers[nobody] = -1
        self.users = numbers[self.users[self._order]]

    def sentences(
        self, item_ranks: np.ndarray, on_repeats: Callable[[np.ndarray], None]
    ) -> Generator[np.ndarray]:
        """Item ids with END after each group. `on_repeats` hears the lines that repeat another."""
        for _, events, sizes in self._chunks():
            owners = np.repeat(np.arange(len(sizes)), sizes)
            moments = np.unique(self._times(events), return_inverse=True)[1] if self.ordered else 0 * owners
            places = (owners, moments, item_ranks[events["item"]])
            keys = np.ravel_multi_index(places, [int(place.max()) + 1 for place in places])
            order = np.argsort(keys)
            keys, lines = keys[order], events["line"][order]
            is_new = np.append(True, keys[1:] != keys[:-1])
            on_repeats(np.maximum(lines[1:], lines[:-1])[~is_new[1:]])
            yield np.insert(events["item"][order[is_new]], np.cumsum(is_new)[np.cumsum(sizes) - 1], END)

    def _times(self, events: np.ndarray) -> np.ndarray:
        return events["time"] + events["swap"] if self._day_first else events["time"]

    def _chunks(self) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        """The groups in their present order, some at a time: their numbers, events and sizes."""
        for first in range(0, len(self._order), _CHUNK_ROWS):
            many = self._order[first : first + _CHUNK_ROWS]
            chunk_of = np.cumsum(self._starts[many + 1] - self._starts[many]) // _CHUNK_ROWS
            for groups in np.split(many, np.flatnonzero(np.diff(chunk_of)) + 1):
                starts = self._starts[groups]
                sizes = self._starts[groups + 1] - starts
                rows = np.repeat(starts - np.cumsum(sizes) + sizes, sizes) + np.arange(sizes.sum())
                yield groups, self._events.take(rows), sizes
