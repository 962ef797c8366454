"""Character n-grams: their hashes, and vectors composed from them for words that a model never saw."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

SHORTEST, LONGEST = 3, 6  # characters, counting the marks at each end, as in fastText
WORD_START, WORD_END = 0x110000, 0x110001  # past Unicode, so that no text can pose as them
FIRST_IDEOGRAPH = 0x2E80  # from here on one character means as much as a short word, so it counts alone
MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
FNV_START, FNV_PRIME = np.uint32(2166136261), np.uint32(16777619)


def ngram_hashes(
    words: Sequence[str], shortest: int = SHORTEST, longest: int = LONGEST
) -> tuple[NDArray, NDArray]:
    """The 64-bit hash of every n-gram of `words`, and beside each the index of its word."""
    lengths = np.fromiter(map(len, words), np.int64, len(words)) + 2
    text = "".join(f"<{word}>" for word in words).encode("utf-32-le", "surrogatepass")
    characters = np.frombuffer(text, np.uint32).astype(np.uint64)
    ends = np.cumsum(lengths)
    characters[ends - lengths], characters[ends - 1] = WORD_START, WORD_END
    owners = np.repeat(np.arange(len(words)), lengths)
    room = ends[owners] - np.arange(len(characters))
    ideographs = (characters >= FIRST_IDEOGRAPH) & (characters < WORD_START)
    running, found = np.zeros_like(characters), []
    for size in range(1, longest + 1):
        running = (running + np.roll(characters, 1 - size) + np.uint64(1)) * MULTIPLIER
        wanted = (room >= size) & (ideographs | (size >= shortest))
        found.append((running[wanted], owners[wanted]))
    hashes, indices = zip(*found, strict=True)
    return np.concatenate(hashes), np.concatenate(indices)


def fasttext_buckets(words: Sequence[bytes], lengths: NDArray, buckets: int) -> tuple[NDArray, NDArray]:
    """As `ngram_hashes`, but the rows that fastText gives n-grams of the shortest to the longest length."""
    sizes = np.fromiter(map(len, words), np.int64, len(words)) + 2
    text = np.frombuffer(b"".join(b"<%b>" % word for word in words) + b"\0", np.int8)
    begins_character = (text & -64) != -128
    at = np.flatnonzero(begins_character[:-1])
    owners = np.repeat(np.arange(len(words)), sizes)[at]
    ends = np.cumsum(sizes)[owners]
    is_mark = (at == ends - 1) | (at == ends - sizes[owners])
    hashes, characters, found = np.full(len(at), FNV_START), np.zeros(len(at), np.int64), []
    while len(at):  # each n-gram takes in one more byte, which fastText reads as signed
        hashes = (hashes ^ text[at].astype(np.uint32)) * FNV_PRIME
        at = at + 1
        characters = characters + (whole := begins_character[at])
        wanted = whole & (characters >= lengths[0]) & ~(is_mark & (characters == 1))
        found.append((hashes[wanted].astype(np.int64) % buckets, owners[wanted]))
        going = (at < ends) & (characters < lengths[1])
        at, owners, ends, is_mark, hashes, characters = (
            each[going] for each in (at, owners, ends, is_mark, hashes, characters)
        )
    rows, indices = zip(*found, strict=True)
    return np.concatenate(rows), np.concatenate(indices)


def find_ngrams(known: NDArray, hashes: NDArray) -> NDArray:
    """The row of each of `hashes` in the sorted array `known`, or −1."""
    rows = np.minimum(np.searchsorted(known, hashes), len(known) - 1)
    return np.where(known[rows] == hashes, rows, -1)


def compose(arrays: Mapping[str, NDArray], word: str) -> NDArray | None:
    """The mean of the word's known n-grams in the model's served coordinates, or None if it has none."""
    if "ngram_buckets" in arrays:  # imported from fastText
        table = arrays["ngram_buckets"]
        rows, _ = fasttext_buckets([word.encode(errors="replace")], arrays["ngram_lengths"], len(table))
        return table[rows].mean(axis=0) if len(rows) else None
    if "ngram_hashes" not in arrays:
        return None
    rows = find_ngrams(arrays["ngram_hashes"], ngram_hashes([word])[0])
    if not (rows >= 0).any():
        return None
    mean = arrays["ngram_vectors"][rows[rows >= 0]].mean(axis=0)
    return mean @ arrays["ngram_transform"] + arrays["ngram_offset"]
