"""Reading corpora once, into a vocabulary with counts and a file of token ids."""

from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, overload

import numpy as np

from wordwell.errors import WordwellError
from wordwell.limits import Limits
from wordwell.progress import Monitor
from wordwell.schema.options import TrainOptions
from wordwell.schema.warnings import WarningInfo
from wordwell.text.blocks import token_too_long
from wordwell.text.corpora import Block, source_blocks, token_list_blocks
from wordwell.text.events.reading import grouped_events, holds_events
from wordwell.text.files.source import Source
from wordwell.text.read_ahead import read_ahead
from wordwell.text.readings import Readings
from wordwell.text.tokens.interning import END, IN_LISTS, IN_TEXT, Interner
from wordwell.text.tokens.phrases import join_phrases
from wordwell.text.tokens.pipeline import Pipeline
from wordwell.text.tokens.token_file import TokenFile
from wordwell.text.tokens.tokenizing import Pieces, PieceScanner, PieceTokenizer


class Keys(Sequence[str]):
    """Tokens by id. They stay as bytes until asked for, since most are too rare to be trained."""

    def __init__(self, vocabulary: Interner, order: np.ndarray) -> None:
        self._text, self._order = vocabulary.since(0), order
        self._offsets = np.concatenate([[0], np.cumsum(vocabulary.sizes() + 1)])

    def __len__(self) -> int:
        return len(self._order)

    def __iter__(self) -> Iterator[str]:
        return self._decoded(self._order)

    @overload
    def __getitem__(self, index: int) -> str: ...
    @overload
    def __getitem__(self, index: slice) -> list[str]: ...
    def __getitem__(self, index: int | slice) -> str | list[str]:
        if isinstance(index, slice):
            return list(self._decoded(self._order[index]))
        number = int(self._order[index])
        return self._text[self._offsets[number] : self._offsets[number + 1] - 1].decode()

    def _decoded(self, numbers: np.ndarray) -> Iterator[str]:
        spans = zip(self._offsets[numbers].data, (self._offsets[numbers + 1] - 1).data, strict=True)
        return (self._text[start:stop].decode() for start, stop in spans)


@dataclass(frozen=True)
class Events:
    """What a table of events says beyond its groups, which are the sentences, oldest first."""

    users: np.ndarray
    """For each sentence its user as an int32 from 0, or -1 if that is not known."""
    timed: bool
    ordered: bool
    """Within most groups the times differ. If not, a group holds each of its items once, sorted by key."""


@dataclass(frozen=True)
class EncodedCorpus:
    keys: Sequence[str]
    """Every distinct token, by falling count; ties go by first appearance."""
    counts: np.ndarray
    tokens: np.ndarray
    """A read-only map of int32 indices into `keys`. Each sentence has a token, and END (-1) after it."""
    pipeline: Pipeline
    is_sequences: bool
    report: dict[str, Any]
    warnings: tuple[WarningInfo, ...] = ()
    events: Events | None = None

    def sentences(self) -> Iterator[list[str]]:
        """The corpus as lists of tokens, as other tools take it."""
        keys, tokens, start = np.array(list(self.keys), object), np.asarray(self.tokens), 0
        for end in np.flatnonzero(tokens == END).tolist():
            yield keys[tokens[start:end]].tolist()
            start = end + 1


def encode(
    sources: Sequence[Source], options: TrainOptions, folder: Path, monitor: Monitor, limits: Limits
) -> EncodedCorpus:
    """Read the sources in order, and write their token ids into `folder`."""
    readings = Readings()
    encoder = _Encoder(options, folder, monitor, limits)
    size = sum(source.path.stat().st_size for source in sources)
    if any(holds_events(source, limits) for source in sources):
        Pipeline.for_sequences(options)  # refuses what would change a key, before the long work
        with grouped_events(sources, folder, monitor, limits, readings) as groups:
            blocks = (Block(data, is_sequences=True, listed=True) for data in groups.blocks())
            corpus = encoder.encode(_scanned(blocks), None, readings)
            return replace(corpus, events=Events(groups.users(), groups.timed, groups.ordered))
    # Three steps run side by side: unpacking and parsing, the scan for pieces, and the word rules.
    scanned = read_ahead(_scanned(read_ahead(source_blocks(sources, limits, readings))))
    return encoder.encode(scanned, size, readings)


def encode_token_lists(
    sentences: Iterable[Sequence[str]], options: TrainOptions, folder: Path, monitor: Monitor, limits: Limits
) -> EncodedCorpus:
    """The same for sentences that are split already. Tokens are kept exactly, unless options say not."""
    options = options.model_copy(update={"tokenizer": options.tokenizer or "whitespace"})
    # The caller's iterable stays on the caller's thread: it may be a database cursor.
    scanned = _scanned(token_list_blocks(sentences, Pipeline.for_text(options), limits))
    return _Encoder(options, folder, monitor, limits).encode(scanned, None, Readings())


def _scanned(blocks: Generator[Block]) -> Generator[tuple[Block, Pieces | None]]:
    """Each block with its pieces, if it is text to which the word rules apply."""
    scanner = PieceScanner()
    with closing(blocks):
        for block in blocks:
            yield block, None if block.is_sequences or block.listed else scanner.scan(block.data)


class _Encoder:
    def __init__(self, options: TrainOptions, folder: Path, monitor: Monitor, limits: Limits) -> None:
        self._options, self._monitor, self._limits = options, monitor, limits
        self._vocabulary = Interner()
        self._pipeline = Pipeline.for_text(options)
        folder.mkdir(parents=True, exist_ok=True)
        self._file = TokenFile(folder / "tokens.int32", monitor)

    def encode(
        self, scanned: Generator[tuple[Block, Pieces | None]], size: int | None, readings: Readings
    ) -> EncodedCorpus:
        try:
            with closing(scanned), self._monitor.stage("read", size, "bytes"):
                read, sentences = self._file.write(self._token_ids(scanned))
            if not read:
                raise WordwellError(
                    "no_vocabulary", "The corpus has no words. Upload a file with text in it."
                )
            for _ in range(self._pipeline.phrases):
                with self._monitor.stage("phrases", 3 * len(self._file), "tokens"):
                    join_phrases(self._file, self._vocabulary, self._limits)
            with self._monitor.stage("count", 2 * len(self._file), "tokens"):
                counts, order = self._file.tally(self._vocabulary.count)
                order = order[np.argsort(-counts[order], kind="stable")]
                self._file.renumber(order, self._vocabulary.count)
        except BaseException:
            self._file.path.unlink(missing_ok=True)
            raise
        total = int(counts.sum())
        report = {
            "corpora": readings.corpora,
            "sentences": sentences,
            "tokens": total,
            "distinct_tokens": len(order),
            "joined_into_phrases": read - total,
        }
        tokens = np.memmap(self._file.path, np.int32, "r")
        keys = Keys(self._vocabulary, order)
        return EncodedCorpus(
            keys, counts[order], tokens, self._pipeline, self._pipeline.opaque, report, readings.warnings()
        )

    def _token_ids(self, scanned: Iterable[tuple[Block, Pieces | None]]) -> Iterator[np.ndarray]:
        vocabulary = self._vocabulary
        tokenizer = PieceTokenizer(self._pipeline, vocabulary)
        position = 0
        for block, pieces in scanned:
            if block.is_sequences and not self._pipeline.opaque:
                self._pipeline = Pipeline.for_sequences(self._options)
            known = vocabulary.count
            if pieces:
                yield tokenizer.token_ids(pieces)
            else:
                yield vocabulary.scan(block.data, IN_LISTS if block.listed else IN_TEXT)
            too_long = np.flatnonzero(vocabulary.sizes(known) > self._limits.token_bytes)
            if len(too_long):
                raise token_too_long(vocabulary[known + too_long[0]], self._limits)
            self._monitor.advance(max(0, block.position - position))
            position = max(position, block.position)
