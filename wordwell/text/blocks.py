"""The form in which readers hand text on: blocks of UTF-8 that never end inside a piece.

A piece is what stands between two separators. In running text those are ASCII whitespace. Keys from a list
may hold any character, so they are separated by two bytes that UTF-8 never uses.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import AnyStr

from wordwell.errors import WordwellError
from wordwell.limits import Limits
from wordwell.text.files.charsets import BLOCK_BYTES

KEY_END, LIST_END = b"\xff", b"\xfe"
SPACES = b" \t\r\x0b\x0c\0"

_ANY_SPACE = re.compile(b"[%s]" % SPACES)
_CLAUSE_ENDS = [mark.encode() for mark in "。，、！？,;"]
_CLAUSE_BYTES = 4096


def text_blocks(texts: Iterable[str], limits: Limits) -> Iterator[bytes]:
    """Running text, cut between pieces, with a line end after it."""
    rest = b""
    for text in texts:
        data = rest + text.encode(errors="replace")  # JSON can spell half of a surrogate pair
        cut = data.rfind(b"\n") + 1  # at a line end if there is one, since a tag may hold spaces
        if len(data) - cut > BLOCK_BYTES:
            cut = max(cut, data.rfind(b" ") + 1, data.rfind(b"\t") + 1)
        if len(data) - cut > max(2 * BLOCK_BYTES, limits.token_bytes + _CLAUSE_BYTES):
            if data[cut:].isalnum():  # one token, of which enough is kept for it to be dropped
                data = data[: cut + limits.token_bytes + 1]
            else:
                cut = _cut_inside_piece(data)
        if cut:
            yield data[:cut] + b" "
        rest = data[cut:]
    yield rest + b"\n"


def _cut_inside_piece(data: bytes) -> int:
    """Chinese can run on for ever without a space."""
    cut = max(data.rfind(mark, -_CLAUSE_BYTES) for mark in _CLAUSE_ENDS)
    return cut if cut > 0 else len(data)


def record_blocks(records: Iterable[str], limits: Limits) -> Iterator[bytes]:
    """Texts that are one sentence each, whatever line ends they hold."""
    lines = (record.replace("\n", " ") for record in records)
    return text_blocks(("\n".join([*batch, ""]) for batch in batches(lines)), limits)


def list_blocks(lists: Iterable[Sequence[str]]) -> Iterator[bytes]:
    """Lists of keys. Empty keys are passed over."""
    try:
        for batch in batches(KEY_END.join(map(str.encode, keys)) for keys in lists):
            yield LIST_END.join([*batch, b""])
    except UnicodeEncodeError as error:
        raise WordwellError(
            "bad_encoding", f"The key {error.object[:40]!a} is not valid Unicode. Mend it or leave it out."
        ) from None


def batches(parts: Iterable[AnyStr]) -> Iterator[list[AnyStr]]:
    """Consecutive parts that together fill about one block."""
    batch, size = [], 0
    for part in parts:
        batch.append(part)
        size += len(part) + 1
        if size >= BLOCK_BYTES // 2:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def line_end(listed: bool) -> bytes:
    return LIST_END if listed else b"\n"


def pieces(line: bytes, listed: bool) -> list[bytes]:
    """One line of a block, split as training splits it."""
    return list(filter(None, line.split(KEY_END) if listed else _ANY_SPACE.split(line)))
