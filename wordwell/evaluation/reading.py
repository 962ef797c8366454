"""Reads a test file, in any encoding or compression that a corpus may have."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import AnyStr

from wordwell.errors import WordwellError
from wordwell.evaluation.cases import TestSet, next_item_test
from wordwell.evaluation.parsing import analogy_cases, group_cases, pair_cases, plain_kind
from wordwell.evaluation.table import read_lines
from wordwell.limits import Limits
from wordwell.options import ReadOptions, TestKind
from wordwell.text.blocks import KEY_END, LIST_END
from wordwell.text.containers import Upload, unreadable
from wordwell.text.decoding import Decoder
from wordwell.text.documents import read_documents
from wordwell.text.source import Source

NAME = "The test file"
PARSERS = {"analogies": analogy_cases, "pairs": pair_cases, "groups": group_cases}


def read_test(
    path: Path, kind: TestKind | None, limits: Limits, options: ReadOptions | None = None
) -> TestSet:
    """With no `kind`, it is found from the content where that is plain. `options` are as for a corpus."""
    format = "sequences" if kind == "sequences" else None
    options = (options or ReadOptions()).model_copy(update={"name": NAME, "format": format})
    with Upload(Source(path, options), limits) as upload:
        if kind == "sequences":
            return _sequences(upload)
        lines = read_lines("".join(_bounded(_texts(upload), "\n", limits)))
    if not lines:
        raise WordwellError("bad_file", f"{NAME} is empty. Send one analogy, pair, group or history a line.")
    kind = kind or plain_kind(lines)
    return TestSet(kind, tuple(PARSERS[kind](lines)))


def _texts(upload: Upload) -> Iterator[str]:
    for member in upload:
        if not member.media_type.startswith("text/"):
            raise unreadable(member)
        yield from Decoder(member, upload.source.options.encoding)
        yield "\n"


def _sequences(upload: Upload) -> TestSet:
    """Read as a corpus of sequences is, so that a test's keys are split as the model's were."""
    endings = []
    for document in read_documents(upload):
        line_end, key_end = (LIST_END, KEY_END) if document.listed else (b"\n", None)
        for line in b"".join(_bounded(document.blocks, line_end, upload.limits)).split(line_end):
            if len(keys := list(filter(None, line.split(key_end)))) > 1:
                endings.append((keys[-2].decode(), keys[-1].decode()))
    test = next_item_test(endings)
    if not test.cases:
        raise WordwellError(
            "bad_file", f"{NAME} has no history that ends in two different items. Write one history a line."
        )
    return test


def _bounded(blocks: Iterable[AnyStr], line_end: AnyStr, limits: Limits) -> Iterator[AnyStr]:
    """A test is held in memory, so its limits apply to what it unpacks to."""
    size = lines = 0
    for block in blocks:
        size, lines = size + len(block), lines + block.count(line_end)
        if size > limits.body_bytes:
            raise limits.exceeded("body_bytes", "The size of the test file")
        if lines > limits.k:
            raise limits.exceeded("k", "The number of lines in the test file")
        yield block
