"""Reads word2vec's binary and text files, and GloVe's, which are text with no header."""

import codecs
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from wordwell.errors import WordwellError
from wordwell.limits import Limits
from wordwell.schema.imports import ImportFormat
from wordwell.vectors.formats.decimals import parse_rows

NUMBER_BYTES = 64  # more than any tool prints, so that a line past this has lost its end
HEADER = re.compile(rb"\s*(\d{1,18})[ \t]+(\d{1,18})[ \t]*(?:\r\n|\n|\r|$)")
NUMBER = re.compile(rb"[-+]?(?:(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?|nan|inf|infinity)", re.I)
CONTROL = re.compile(rb"[\x00-\x08\x0e-\x1f]")
UNKNOWN = b"<unk>"  # GloVe adds this row last, and leaves it out of the count that -write-header writes
BLANK = re.compile(rb"\s*")
SHAPE = "Each row is a key and its numbers, with spaces or tabs between them and a point as the decimal mark."


@dataclass(frozen=True)
class Layout:
    format: ImportFormat
    dim: int
    rows: int | None  # as the header states them
    start: int  # where the first row begins


class Batch(NamedTuple):
    keys: list[bytes]
    vectors: np.ndarray


def find_layout(head: bytes, format: ImportFormat | None, limits: Limits) -> Layout:
    """What the first bytes of a file say that it is. Text is text, whichever of its two names was given."""
    header = HEADER.match(head)
    if header and not (format == "glove" and _width(_first_line(head[header.end() :])) == 1):
        rows, dim = int(header[1]), int(header[2])
        is_text = format != "word2vec-binary" and _is_text(head[header.end() :], dim)
        if format == "word2vec-binary" and dim > 1 and _width(_first_line(head[header.end() :])) == dim:
            raise bad_file("The file is word2vec text, not binary. Leave format out.")
        if format in ("word2vec-text", "glove") and not is_text:
            raise bad_file("The file is word2vec binary, not text. Leave format out.")
        layout = Layout("word2vec-text" if is_text else "word2vec-binary", dim, rows, header.end())
    elif (dim := _width(first := _first_line(head))) > (format != "glove"):  # `the 512` is a word count
        if format == "word2vec-binary":
            raise bad_file("The file is GloVe text, not word2vec binary. Leave format out.")
        if not format and _lacks_keys(head):
            raise bad_file(
                "The rows start with decimal numbers, so their keys seem to be missing. "
                "Put each key before its numbers, or set format=glove if these are the keys."
            )
        layout = Layout("glove", _usual_width(head) or dim, None, 0)
    else:
        raise WordwellError(
            "unsupported_format",
            f"The file starts with {shown(first)}, which is neither a header (`rows dim`) nor a vector. "
            f"{SHAPE} To learn vectors from a text, upload it as a corpus and train.",
        )
    if layout.dim > limits.dim:
        raise limits.exceeded("dim", f"A vector of {layout.dim:,} numbers")
    if layout.rows == 0 or layout.dim == 0:
        raise bad_file("The header says that the file holds no vectors. Export them again.")
    return layout


def read_rows(
    blocks: Iterator[bytes], layout: Layout, limits: Limits, limit: int | None = None
) -> Iterator[Batch]:
    """The rows, up to `limit`, of a file whose header has been taken off. Every number is finite."""
    read = _binary_rows if layout.format == "word2vec-binary" else _text_rows
    done = 0
    for batch in read(blocks, layout, limits):
        if limit:
            batch = Batch(batch.keys[: limit - done], batch.vectors[: limit - done])
        if layout.rows is not None and done + len(batch.keys) > layout.rows:
            ends_as_glove = done + len(batch.keys) == layout.rows + 1 and batch.keys[-1:] in ([], [UNKNOWN])
            if not ends_as_glove:
                raise _rows_past_header(layout.rows)
        if max(map(len, batch.keys), default=0) > limits.token_bytes:
            row = done + 1 + next(at for at, key in enumerate(batch.keys) if len(key) > limits.token_bytes)
            raise limits.exceeded("token_bytes", f"The key of row {row:,}", row=row)
        check_finite(batch.vectors, done)
        done += len(batch.keys)
        yield batch
        if done == limit:
            return
    if layout.rows is not None and done < layout.rows:
        raise bad_file(
            f"The header says {layout.rows:,} rows, but the file ends after row {done:,}. "
            "If it was cut short, copy it again; otherwise correct the header.",
            row=done,
        )


def check_finite(vectors: np.ndarray, rows_before: int) -> None:
    finite = np.isfinite(vectors).all(axis=1)
    if not finite.all():
        row = rows_before + 1 + int(finite.argmin())
        raise bad_file(
            f"Row {row:,} holds NaN, infinity or a number too large for float32. Remove that row.", row=row
        )


def bad_file(message: str, **fields: int) -> WordwellError:
    return WordwellError("bad_file", message, **fields)


def shown(text: bytes) -> str:
    return repr(text[:60].decode(errors="replace"))


def _rows_past_header(rows: int) -> WordwellError:
    return bad_file(
        f"The header says {rows:,} rows, but the file goes on with row {rows + 1:,}. Correct the header.",
        row=rows + 1,
    )


def _first_line(text: bytes) -> bytes:
    return re.split(rb"[\r\n]", text.lstrip(), maxsplit=1)[0]


def _width(line: bytes) -> int:
    """How many numbers end the line, after a key."""
    fields = line.split()[:0:-1]
    return next((at for at, field in enumerate(fields) if not NUMBER.fullmatch(field)), len(fields))


def _usual_width(head: bytes) -> int | None:
    """That of most of the first rows, so that a first row with a number too few is the one blamed."""
    lines = [line for line in head.splitlines()[:10] if line.strip()]
    [(width, rows)] = Counter(map(_width, lines)).most_common(1)
    return width if 2 * rows > len(lines) else None


def _lacks_keys(head: bytes) -> bool:
    """A bare matrix, as numpy.savetxt writes and the projector reads. Whole numbers may well be item ids."""
    firsts = [line.split(maxsplit=1)[0] for line in head.splitlines()[:100] if line.strip()]
    return all(map(NUMBER.fullmatch, firsts)) and any(b"." in first for first in firsts)


def _is_text(body: bytes, dim: int) -> bool:
    """A damaged first row is still text if nothing near it could be the bytes of a float32."""
    sample = body[:4096]
    if _width(_first_line(body)) == dim and b"\0" not in sample:
        return True
    return not CONTROL.search(sample) and "\ufffd" not in codecs.utf_8_decode(sample, "replace", False)[0]


def _binary_rows(blocks: Iterator[bytes], layout: Layout, limits: Limits) -> Iterator[Batch]:
    """A row is a key, a space and `dim` float32s. word2vec.c ends it with a newline; gensim does not."""
    size, done, rest = 4 * layout.dim, 0, b""
    row = re.compile(rb"\n?([^ \n\x00]++) (.{%d})" % size, re.DOTALL)
    for block in blocks:
        rest, at, keys, numbers = rest + block, 0, [], []
        while found := row.match(rest, at):
            keys.append(found[1])
            numbers.append(found[2])
            at = found.end()
        yield Batch(keys, np.frombuffer(b"".join(numbers), "<f4").reshape(-1, layout.dim))
        done, rest = done + len(keys), rest[at:]
        if len(rest) > limits.token_bytes + size + 2:
            break
    if rest.strip():
        if done == layout.rows and len(rest) < size + 2:  # too little for another row
            raise bad_file(
                f"The file has {len(rest)} bytes after its last row, {done:,}, so that row's key seems "
                "to hold a space, which the binary format cannot. Export it as text, or with _ for spaces.",
                row=done,
            )
        if done == layout.rows:
            raise _rows_past_header(done)
        raise bad_file(
            f"Row {done + 1:,} is not a key, a space and {layout.dim} float32 numbers. "
            "The file was cut short, its header is wrong, or a key up to that row is empty or has a space. "
            "Copy or export it again.",
            row=done + 1,
        )


def _text_rows(blocks: Iterator[bytes], layout: Layout, limits: Limits) -> Iterator[Batch]:
    done, rest = 0, b""
    longest = limits.token_bytes + NUMBER_BYTES * layout.dim
    for block in blocks:
        text = rest + (block.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in block else block)
        end = text.rfind(b"\n") + 1
        batch = _parse_lines(text, end, layout.dim, done)
        yield batch
        done, rest = done + len(batch.keys), text[end:]
        if len(rest) > longest:
            raise bad_file(
                f"Row {done + 1:,} is far too long for {layout.dim} numbers. {SHAPE}", row=done + 1
            )
    yield _parse_lines(rest + b"\n", len(rest) + 1, layout.dim, done)


def _parse_lines(text: bytes, end: int, dim: int, rows_before: int) -> Batch:
    """The kernel takes the plain lines, and hands back each of the others."""
    lines = np.frombuffer(text, np.uint8, end)
    keys = np.empty(end, np.uint8)
    vectors = np.empty((end // (2 * dim + 2) + 1, dim), np.float32)  # a row is at least "k 1 1 1\n"
    at = keys_end = row = 0
    while True:
        at, keys_end, row = parse_rows(lines, at, keys, keys_end, vectors, row)
        if at == end:
            return Batch(keys[:keys_end].tobytes().split(b"\n")[:-1], vectors[:row])
        start, at = at, BLANK.match(text, at, end).end()  # type: ignore[union-attr]
        if at == start:
            at = text.index(b"\n", start) + 1
            key, vectors[row] = _parse_odd_line(text[start:at], dim, rows_before + row + 1)
            keys[keys_end : keys_end + len(key) + 1] = np.frombuffer(key + b"\n", np.uint8)
            keys_end, row = keys_end + len(key) + 1, row + 1


def _parse_odd_line(line: bytes, dim: int, row: int) -> tuple[bytes, np.ndarray]:
    """A key may hold spaces, as a few of GloVe's do, unless a part of it could be a number too many."""
    key, *numbers = line.rsplit(None, dim)
    ends_at_tab = line.startswith(key + b"\t") and b"\t" not in key
    wrong = next((field for field in numbers if not NUMBER.fullmatch(field)), None)
    if len(numbers) < dim or (any(map(NUMBER.fullmatch, key.split()[1:])) and not ends_at_tab):
        problem = f"has {len(line.split()) - 1:,} values after its first word, not {dim}"
    elif wrong:
        problem = f"has {shown(wrong)} where a number should be"
    else:
        with np.errstate(over="ignore"):
            return key, np.array(list(map(float, numbers)), np.float32)
    raise bad_file(f"Row {row:,} ({shown(line.split()[0])}) {problem}. {SHAPE}", row=row)
