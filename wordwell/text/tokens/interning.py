"""A compiled scan that splits bytes at separators and gives each distinct piece a number."""

from typing import Any

import numpy as np

from wordwell.compiled.jit import inline, kernel
from wordwell.text.blocks import KEY_END, LIST_END, SPACES
from wordwell.text.tokens.hashing import (
    HALF,
    LOOK_AHEAD,
    ONE,
    home_slot,
    load_word,
    mix,
    next_slot,
    prefetch_slot,
)

END = -1
"""Stands in a stream of ids where a sentence ends."""

_BETWEEN_PIECES, _ENDS_SENTENCE = 1, 2


def _byte_classes(between: bytes, ends: bytes) -> np.ndarray:
    classes = np.zeros(256, np.uint8)
    classes[list(between)], classes[list(ends)] = _BETWEEN_PIECES, _ENDS_SENTENCE
    return classes


IN_TEXT = _byte_classes(SPACES, b"\n")
IN_LISTS = _byte_classes(KEY_END, LIST_END)

# A slot is two 64-bit words: a piece's first 8 bytes; its next 4 bytes above its id + 1. Unused bytes are
# 0xFF, which UTF-8 never holds. So nearly every look-up reads one cache line and compares no strings.
# A longer piece has its hash in the first word and _LONG in place of the 4 bytes.
_INLINE_BYTES = 12
_PADDING = np.array([[0] * size + [0xFF] * (16 - size) for size in range(_INLINE_BYTES + 1)], np.uint8)
_PADDING = _PADDING.view(np.uint64)
_LONG, _LOW_HALF = np.uint64(0xFEFEFEFE << 32), np.uint64(0xFFFFFFFF)
_OVERREAD = bytes(16)
_STORED_END = LIST_END[0]


class Interner:
    """Distinct pieces, numbered from 0 in the order of their first appearance."""

    def __init__(self) -> None:
        self.count = 0
        self._slots = np.zeros((16, 2), np.uint64)
        self._text = np.zeros(0, np.uint8)  # the pieces, each followed by LIST_END
        self._offsets = np.zeros(1, np.int64)

    def __getitem__(self, number: int) -> bytes:
        return self._text[self._offsets[number] : self._offsets[number + 1] - 1].tobytes()

    @property
    def stored_bytes(self) -> int:
        return int(self._offsets[self.count])

    def since(self, number: int) -> bytes:
        """The pieces from `number` on, each followed by LIST_END."""
        return self._text[self._offsets[number] : self.stored_bytes].tobytes()

    def sizes(self, since: int = 0) -> np.ndarray:
        return np.diff(self._offsets[since : self.count + 1]) - 1

    def scan(self, block: bytes, classes: np.ndarray) -> np.ndarray:
        """The ids of the pieces of a block that ends in a separator, with END for each sentence end."""
        data = np.frombuffer(block + _OVERREAD, np.uint8)
        stops = np.empty(len(block) + 1, np.uint32)
        stops = stops[: _find_separators(data[: len(block)], classes, stops)]
        self._reserve(min(len(stops), len(block) // 2), len(block))
        ids = np.empty(2 * len(stops), np.int32)
        size, self.count = _intern(
            data, stops, classes, self._slots, self._text, self._offsets, self.count, ids
        )
        return ids[:size]

    def _reserve(self, pieces: int, size: int) -> None:
        self._text = grown(self._text, self.stored_bytes + size + len(_OVERREAD))
        self._offsets = grown(self._offsets, self.count + pieces + 1)
        if 3 * (self.count + pieces) > 2 * len(self._slots):
            old, self._slots = (
                self._slots,
                np.zeros((1 << (2 * (self.count + pieces)).bit_length(), 2), np.uint64),
            )
            _move_slots(old, self._slots)


def grown(array: np.ndarray, size: int) -> np.ndarray:
    """The array if it has room for `size` elements, or else a copy with twice that room."""
    if size <= len(array):
        return array
    larger = np.empty(2 * size, array.dtype)
    larger[: len(array)] = array
    return larger


@inline
def _inline_key(data: Any, start: Any, size: Any) -> Any:
    row = min(size, np.uint64(_INLINE_BYTES))
    head = load_word(data, start) | _PADDING[row, 0]
    return head, (load_word(data, start + np.uint64(8)) | _PADDING[row, 1]) << HALF


@kernel
def _find_separators(data: Any, classes: Any, stops: Any) -> Any:
    found = np.uint64(0)
    for index in range(len(data)):  # no branch, since word lengths cannot be predicted
        stops[found] = index
        found += np.uint64(classes[data[index]] != 0)
    return found


@kernel
def _intern(
    data: Any, stops: Any, classes: Any, slots: Any, text: Any, offsets: Any, count: Any, ids: Any
) -> Any:
    written, start = np.uint64(0), np.uint64(0)
    for index in range(len(stops)):
        if index + LOOK_AHEAD < len(stops):
            coming = np.uint64(index + LOOK_AHEAD)
            its_start = np.uint64(stops[coming - ONE]) + ONE
            head, tail = _inline_key(data, its_start, np.uint64(stops[coming]) - its_start)
            prefetch_slot(slots, home_slot(head, tail, slots))
        stop = np.uint64(stops[index])
        size = stop - start
        if size:
            head, tail = _inline_key(data, start, size)
            if size > _INLINE_BYTES:
                for middle in range(np.int64(start) + 8, np.int64(stop) - 8, 8):
                    head = mix(head, load_word(data, middle))
                head, tail = mix(head, load_word(data, stop - np.uint64(8))), _LONG
            slot = home_slot(head, tail, slots)
            while True:
                entry = slots[slot, 1]
                number = np.int64(entry & _LOW_HALF) - 1
                if slots[slot, 0] == head and (entry & ~_LOW_HALF) == tail and entry:
                    if tail != _LONG or _is_stored(
                        data, start, size, text, offsets[number], offsets[number + 1]
                    ):
                        break
                elif not entry:
                    number, count = count, count + 1
                    slots[slot, 0], slots[slot, 1] = head, tail | np.uint64(count)
                    at = np.uint64(offsets[number])
                    for step in range(size):
                        text[at + np.uint64(step)] = data[start + np.uint64(step)]
                    text[at + size] = _STORED_END
                    offsets[count] = at + size + ONE
                    break
                slot = next_slot(slot, slots)
            ids[written] = number
            written += ONE
        if classes[data[stop]] == _ENDS_SENTENCE:
            ids[written] = END
            written += ONE
        start = stop + ONE
    return written, count


@inline
def _is_stored(data: Any, start: Any, size: Any, text: Any, offset: Any, next_offset: Any) -> Any:
    last = np.int64(size) - 8
    if next_offset - offset - 1 != np.int64(size):
        return False
    differences = load_word(data, np.int64(start) + last) ^ load_word(text, offset + last)
    for step in range(0, last, 8):
        differences |= load_word(data, np.int64(start) + step) ^ load_word(text, offset + step)
    return not differences


@kernel
def _move_slots(old: Any, new: Any) -> None:
    for index in range(len(old)):
        head, entry = old[index, 0], old[index, 1]
        if entry:
            slot = home_slot(head, entry, new)
            while new[slot, 1]:
                slot = next_slot(slot, new)
            new[slot, 0], new[slot, 1] = head, entry
