"""Reads fastText's .bin: its words' vectors, and the n-gram rows from which it composes any other."""

import re
import struct
from collections.abc import Callable
from pathlib import Path
from typing import IO

import numpy as np

from wordwell.errors import WordwellError
from wordwell.limits import MIB, Limits
from wordwell.vectors.formats.keys import AS_WRITTEN, check_memory, decode_keys
from wordwell.vectors.formats.word2vec import bad_file, check_finite
from wordwell.vectors.store.folder import ModelContents
from wordwell.vectors.store.subwords import fasttext_buckets

_MAGIC = struct.pack("<i", 793712314)
_OLD_START = re.compile(rb"(?s)(..\0\0){3}")  # before it had a magic number: dim, window and epochs
_SUPERVISED, _END_OF_LINE = 3, b"</s>"
_CHUNK_WORDS = 4096


def is_fasttext(head: bytes) -> bool:
    return head.startswith(_MAGIC) or bool(_OLD_START.match(head))


class FastTextFile:
    """Opening reads the header. The output matrix, which is the end of the file, is never read."""

    def __init__(self, stream: IO[bytes], limits: Limits) -> None:
        self._stream, self._limits = stream, limits
        start = self._read(4)
        self._is_new = start == _MAGIC
        version, self._dim = self._numbers("<2i") if self._is_new else (0, int.from_bytes(start, "little"))
        *_, model, self._buckets, shortest, longest, _, _ = self._numbers("<11id")
        self._lengths = np.array(
            [shortest, 0 if model == _SUPERVISED and version < 12 else longest], np.int32
        )
        self._entries, self._words, _, _ = self._numbers("<3iq")
        self._pruned = self._numbers("<q")[0] if self._is_new else -1
        if not (0 < self._words <= self._entries and self._dim > 0 <= self._buckets and 0 <= longest < 100):
            raise _damaged()
        if self._dim > limits.dim:
            raise limits.exceeded("dim", f"A vector of {self._dim:,} numbers")

    def contents(self, scratch: Path, limit: int | None, tick: Callable[[], None]) -> ModelContents:
        """`tick` is called after each piece of work."""
        words, counts = self._dictionary(min(self._words, limit or self._words), tick)
        rows = self._input_rows(scratch / "rows", tick)
        ngrams = rows[self._words :]
        has_ngrams = self._buckets > 0 and self._lengths[1] > 0
        vectors = np.memmap(scratch / "vectors", np.float32, "w+", shape=(len(words), self._dim))
        for start in range(0, len(words), _CHUNK_WORDS):
            some = words[start : start + _CHUNK_WORDS]
            own = rows[start : start + len(some)]
            vectors[start : start + len(some)] = self._with_ngrams(some, own, ngrams) if has_ngrams else own
            tick()
        keys, cut = decode_keys(words)
        return ModelContents(
            keys,
            vectors,
            AS_WRITTEN,
            np.maximum(counts, 0),
            report={"imported": {"format": "fasttext", **({"keys_cut_mid_character": cut} if cut else {})}},
            arrays={"ngram_buckets": ngrams, "ngram_lengths": self._lengths} if has_ngrams else {},
        )

    def _with_ngrams(self, words: list[bytes], own: np.ndarray, ngrams: np.ndarray) -> np.ndarray:
        """A word's vector is the mean of its own row and those of its n-grams."""
        from scipy.sparse import csr_array

        buckets, owners = fasttext_buckets(words, self._lengths, len(ngrams))
        weights = np.array([word != _END_OF_LINE for word in words], np.float32)[owners]
        parts = csr_array((weights, (owners, buckets)), (len(words), len(ngrams)))
        return (own + parts @ ngrams) / (1 + parts.sum(axis=1))[:, None]

    def _dictionary(self, wanted: int, tick: Callable[[], None]) -> tuple[list[bytes], list[int]]:
        words, counts, key_bytes = [], [], 0
        for row in range(self._entries):
            word = b""
            while (end := (ahead := self._stream.peek(1)).find(0)) < 0:  # type: ignore[attr-defined]
                word += self._read(max(1, len(ahead)))
                if len(word) > self._limits.record_bytes:
                    raise _damaged()
            word += self._read(end + 1)[:-1]
            count, _ = self._numbers("<qb")
            if row < wanted:
                if len(word) > self._limits.token_bytes:
                    raise self._limits.exceeded("token_bytes", f"The key of row {row + 1:,}", row=row + 1)
                words.append(word)
                counts.append(count)
                key_bytes += len(word)
            if row % _CHUNK_WORDS == 0:
                check_memory(len(words), key_bytes, self._limits)
                tick()
        return words, counts

    def _input_rows(self, path: Path, tick: Callable[[], None]) -> np.ndarray:
        if self._pruned >= 0 or (self._is_new and self._read(1) != b"\0"):
            raise WordwellError(
                "unsupported_format",
                "The file is a quantized fastText model (.ftz). Import its .bin or .vec.",
            )
        shape = (self._words + self._buckets, self._dim)
        if self._numbers("<2q") != shape:
            raise _damaged()
        step = max(1, MIB // (4 * self._dim))
        with path.open("wb") as file:
            for start in range(0, shape[0], step):
                data = self._read(4 * self._dim * min(step, shape[0] - start))
                check_finite(np.frombuffer(data, "<f4").reshape(-1, self._dim), start)
                file.write(data)
                tick()
        return np.asarray(np.memmap(path, "<f4", "r", shape=shape))

    def _numbers(self, layout: str) -> tuple[int, ...]:
        return struct.unpack(layout, self._read(struct.calcsize(layout)))

    def _read(self, size: int) -> bytes:
        if len(data := self._stream.read(size)) < size:
            raise _damaged()
        return data


def _damaged() -> WordwellError:
    return bad_file(
        "The file begins as a fastText model does, but is damaged or cut short. Download it again."
    )
