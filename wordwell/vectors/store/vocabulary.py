"""A model's keys, held in flat arrays so that they are memory-mapped rather than parsed."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import overload
from zlib import crc32

import numpy as np

from wordwell.errors import WordwellError

ROW_BITS = 32
ROW_MASK = (1 << ROW_BITS) - 1


def vocabulary_arrays(keys: Iterable[str], prefix: str = "") -> dict[str, np.ndarray]:
    """The arrays that `Vocabulary` reads. A model's further vocabularies have a `prefix` to their names."""
    encoded = [key.encode() for key in keys]
    order = sorted(range(len(encoded)), key=encoded.__getitem__)
    if len(set(encoded)) < len(encoded):
        first, second = next((a, b) for a, b in pairwise(order) if encoded[a] == encoded[b])
        raise WordwellError(
            "bad_file",
            f"The key {encoded[first].decode()!r} is in rows {first + 1} and {second + 1}. Keep only one.",
        )
    hashes = np.fromiter(map(crc32, encoded), np.uint64)
    return {
        f"{prefix}key_bytes": np.frombuffer(b"".join(encoded), np.uint8),
        f"{prefix}key_offsets": np.cumsum([0, *map(len, encoded)], dtype=np.int64),
        f"{prefix}key_order": np.array(order, np.int32),
        f"{prefix}key_hashes": np.sort(hashes << ROW_BITS | np.arange(len(encoded), dtype=np.uint64)),
    }


class Vocabulary(Sequence[str]):
    """The key of each row, and the row of each key."""

    def __init__(self, arrays: Mapping[str, np.ndarray], prefix: str = "") -> None:
        # Single items come out of a memoryview several times faster than out of an array.
        self._bytes = arrays[f"{prefix}key_bytes"].data
        self._offsets = arrays[f"{prefix}key_offsets"].data
        self._hashes = arrays[f"{prefix}key_hashes"].data
        self._order = arrays[f"{prefix}key_order"]

    def __len__(self) -> int:
        return len(self._order)

    @overload
    def __getitem__(self, row: int) -> str: ...
    @overload
    def __getitem__(self, row: slice) -> list[str]: ...
    def __getitem__(self, row: int | slice) -> str | list[str]:
        rows = range(len(self))[row]
        return self.keys_of(rows) if isinstance(rows, range) else self.keys_of([rows])[0]

    def __iter__(self) -> Iterator[str]:
        return (str(self._bytes[start:stop], "utf-8") for start, stop in pairwise(self._offsets))

    def __contains__(self, key: object) -> bool:
        return isinstance(key, str) and self.row_of(key) is not None

    def keys_of(self, rows: Iterable[int]) -> list[str]:
        text, offsets = self._bytes, self._offsets
        return [str(text[offsets[row] : offsets[row + 1]], "utf-8") for row in rows]

    def row_of(self, key: str) -> int | None:
        """The row of exactly this key."""
        encoded = _encode(key)
        hashed, entries = crc32(encoded), self._hashes
        place = bisect_left(entries, hashed << ROW_BITS)
        while place < len(entries) and entries[place] >> ROW_BITS == hashed:
            row = entries[place] & ROW_MASK
            if self._encoded(row) == encoded:
                return row
            place += 1
        return None

    def rows_starting_with(self, prefix: str) -> np.ndarray:
        """In alphabetical order."""
        encoded = _encode(prefix)
        return self._order[self._place(encoded) : self._place(encoded + b"\xff")]  # 0xff is never in UTF-8

    def rows_around(self, key: str, reach: int) -> np.ndarray:
        """The rows to each side of where `key` would stand in alphabetical order."""
        place = self._place(_encode(key))
        return self._order[max(0, place - reach) : place + reach]

    def _place(self, encoded: bytes) -> int:
        return bisect_left(self._order.data, encoded, key=self._encoded)

    def _encoded(self, row: int) -> bytes:
        return self._bytes[self._offsets[row] : self._offsets[row + 1]].tobytes()


def _encode(key: str) -> bytes:
    """A lone surrogate, which JSON can carry, matches nothing instead of raising."""
    return key.encode(errors="surrogatepass")
