"""Reading corpora once, into a vocabulary with counts and a file of token ids."""

from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path
from typing import Any, overload

import numpy as np

from wordwell.errors import WordwellError
from wordwell.limits import Limits
from wordwell.progress import Monitor
from wordwell.schema.options import TrainOptions
from wordwell.schema.warnings import WarningInfo
from wordwell.text.corpora import Block, ItemLists, source_blocks, token_list_blocks
from wordwell.text.events.log import EventLog, holds_events
from wordwell.text.files.source import Source
from wordwell.text.formats.misreading import ALREADY_SPLIT
from wordwell.text.memory import check_distinct
from wordwell.text.omissions import Omissions
from wordwell.text.read_ahead import read_ahead
from wordwell.text.readings import Readings
from wordwell.text.tokens.dropping import Dropper
from wordwell.text.tokens.interning import END, IN_LISTS, IN_TEXT, Interner
from wordwell.text.tokens.languages import SAMPLE_BYTES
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
    encoder = _Encoder(options, Pipeline.for_text, folder, monitor, limits)
    if any(holds_events(source, limits) for source in sources):
        return encoder.encode_events(sources, readings)
    size = sum(source.path.stat().st_size for source in sources)
    # Three steps run side by side: unpacking and parsing, the scan for pieces, and the word rules.
    scanned = read_ahead(encoder.scanned(read_ahead(source_blocks(sources, limits, readings))))
    return encoder.encode(scanned, size, readings)


def encode_token_lists(
    sentences: Iterable[Sequence[str]], options: TrainOptions, folder: Path, monitor: Monitor, limits: Limits
) -> EncodedCorpus:
    """The same for sentences that are split already. Tokens are kept exactly, unless options say not."""
    encoder = _Encoder(options, Pipeline.for_token_lists, folder, monitor, limits)
    # The caller's iterable stays on the caller's thread: it may be a database cursor.
    readings = Readings()
    blocks = token_list_blocks(
        sentences, options, limits, isinstance(sentences, ItemLists), readings.of_lists
    )
    return encoder.encode(encoder.scanned(blocks), None, readings)


class _Encoder:
    def __init__(
        self,
        options: TrainOptions,
        text_pipeline: Callable[[TrainOptions, str], Pipeline],
        folder: Path,
        monitor: Monitor,
        limits: Limits,
    ) -> None:
        self._options, self._monitor, self._limits = options, monitor, limits
        self._vocabulary, self._dropped = Interner(), Omissions("tokens")
        self._text_pipeline, self._pipeline = text_pipeline, Pipeline()
        folder.mkdir(parents=True, exist_ok=True)
        self._file = TokenFile(folder / "tokens.int32", monitor)

    def scanned(self, blocks: Generator[Block]) -> Generator[tuple[Block, Pieces | None]]:
        """Each block with its pieces, if it is text. The first block sets the pipeline."""
        scanner = PieceScanner()
        with closing(blocks):
            for number, block in enumerate(blocks):
                if number == 0 and block.is_sequences:
                    self._pipeline = Pipeline.for_sequences(self._options)
                elif number == 0:
                    sample = "" if block.listed else block.data[:SAMPLE_BYTES].decode(errors="ignore")
                    self._pipeline = self._text_pipeline(self._options, sample)
                is_text = not (block.is_sequences or block.listed)
                yield block, scanner.scan(self._pipeline.prepared(block.data)) if is_text else None

    def encode(
        self, scanned: Generator[tuple[Block, Pieces | None]], size: int | None, readings: Readings
    ) -> EncodedCorpus:
        with closing(scanned):
            return self._stored(self._token_ids(scanned), size, readings)

    def encode_events(self, sources: Sequence[Source], readings: Readings) -> EncodedCorpus:
        self._pipeline = Pipeline.for_sequences(self._options)
        log = EventLog(self._vocabulary, self._pipeline.stop_keys, self._limits, readings)
        groups = log.read(sources, self._file.path.parent, self._monitor)
        corpus = self._stored(log.sentences(groups, self._monitor), None, readings)
        return replace(corpus, events=Events(groups.users, log.timed, groups.ordered))

    def _stored(self, ids: Iterable[np.ndarray], size: int | None, readings: Readings) -> EncodedCorpus:
        try:
            with self._monitor.stage("read", size, "bytes"):
                read, sentences = self._file.write(ids)
            if not read:
                but = " but stop words and overlong tokens" if self._dropped.report() else ""
                raise WordwellError(
                    "no_vocabulary", f"The corpus has no words{but}. Upload a file with text in it."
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
            "dropped_tokens": self._dropped.report(),
        }
        self._dropped.total = read + sum(each["count"] for each in self._dropped.report())
        kept_whole = self._pipeline.tokenizer == "whitespace"
        warnings = [each for each in readings.warnings() if not (kept_whole and each.code == ALREADY_SPLIT)]
        return EncodedCorpus(
            Keys(self._vocabulary, order),
            counts[order],
            np.memmap(self._file.path, np.int32, "r"),
            self._pipeline,
            self._pipeline.opaque,
            report,
            (*warnings, *self._dropped.warnings()),
        )

    def _token_ids(self, scanned: Iterator[tuple[Block, Pieces | None]]) -> Iterator[np.ndarray]:
        first = list(islice(scanned, 1))  # which chooses the pipeline
        vocabulary, position = self._vocabulary, 0
        dropper = Dropper(self._pipeline.stop_keys, vocabulary, self._limits, self._dropped)
        tokenizer = PieceTokenizer(self._pipeline, vocabulary)
        for block, pieces in chain(first, scanned):
            check_distinct(vocabulary.count, vocabulary.stored_bytes, "tokens", self._limits)
            if pieces:
                yield dropper.kept(tokenizer.token_ids(pieces), block)
            else:
                yield dropper.kept(vocabulary.scan(block.data, IN_LISTS if block.listed else IN_TEXT), block)
            self._monitor.advance(max(0, block.position - position))
            position = max(position, block.position)
