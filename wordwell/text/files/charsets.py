"""Bytes in any encoding into blocks of text whose lines end in a line feed."""

import codecs
import io
import re
from collections.abc import Iterable, Iterator
from itertools import chain

import chardet

from wordwell.errors import WordwellError
from wordwell.limits import MIB, Limits
from wordwell.text.files.containers import Member

BLOCK_BYTES = MIB

_NOT_ASCII = re.compile(rb"[\x80-\xff]|\x1b\$")
_PLAIN_FROM_THE_START = ("utf-8", "utf-16", "utf-32", "iso2022")  # the rest look like ASCII for a while
# A code page decodes any bytes, so UTF-8 inside such a file would be garbled in silence. No other
# encoding forms this many of its characters in a row by chance.
_UTF8 = rb"(?:[\xc2-\xdf]|[\xe0-\xef][\x80-\xbf]|[\xf0-\xf4][\x80-\xbf]{2})[\x80-\xbf]"
_UTF8_STRETCH = re.compile(rb"%b(?:[\x00-\x7f]*+%b){23}" % (_UTF8, _UTF8))
_SAMPLE_BYTES, _LEAD_IN_BYTES = 1 << 16, 1 << 10


class Decoder:
    """Iterates over the text of one file. With no encoding given, the first non-ASCII stretch decides."""

    def __init__(self, member: Member, encoding: str | None) -> None:
        self._member = member
        self._encoding = _checked(encoding) if encoding else None
        if not encoding and (member.encoding or "").startswith(_PLAIN_FROM_THE_START):
            self._encoding = member.encoding

    @property
    def encoding(self) -> str:
        return self._encoding or "utf-8"

    def __iter__(self) -> Iterator[str]:
        line_ends = io.IncrementalNewlineDecoder(None, translate=True)
        decoder = codecs.getincrementaldecoder(self.encoding)()
        line, data = 1, None
        while data != b"":
            data = self._member.stream.read(BLOCK_BYTES)
            shifts = line == 1 and b"\x1b$" in data[:_SAMPLE_BYTES]  # ISO-2022 is all in bytes under 128
            if not self._encoding and (shifts or not data.isascii()):
                data += self._member.stream.read(_SAMPLE_BYTES)
                self._encoding = _detect(data)
                decoder = codecs.getincrementaldecoder(self.encoding)()
            if not self.encoding.startswith("utf") and (stretch := _UTF8_STRETCH.search(data)):
                raise self._misfit(line + data.count(b"\n", 0, stretch.start()))
            try:
                text = line_ends.decode(decoder.decode(data, not data), not data)
            except UnicodeError as error:
                if isinstance(error, UnicodeDecodeError):
                    # Every code page calls itself "charmap" here, and has ASCII's line ends.
                    codec = error.encoding.replace("charmap", "latin-1")
                    before = error.object[: error.start].decode(codec, "ignore")
                    line += line_ends.decode(before, True).count("\n")
                raise self._misfit(line) from None
            line += text.count("\n")
            if text := text.replace("\ufeff", ""):  # files that were joined have a byte order mark each
                yield text

    def _misfit(self, line: int) -> WordwellError:
        return WordwellError(
            "bad_encoding",
            f"Line {line:,} of {self._member.name} has bytes that are not {self.encoding}. "
            "If its parts are in different encodings, save each as UTF-8. If all of it is in one, "
            "name that, as in encoding=cp1252.",
            line=line,
            param="encoding",
        )


def _checked(encoding: str) -> str:
    try:
        "a".encode(encoding)
    except (LookupError, ValueError):
        raise WordwellError(
            "invalid_request",
            f"encoding: {encoding!r} is not known. Use a name such as utf-8, cp1252 or gb18030.",
            param="encoding",
        ) from None
    return codecs.lookup(encoding).name


def _detect(data: bytes) -> str:
    first = match.start() if (match := _NOT_ASCII.search(data)) else 0
    sample = data[max(0, first - _LEAD_IN_BYTES) :][:_SAMPLE_BYTES]
    # chardet takes UTF-8 with one stray byte for a code page, which would garble every accent in silence.
    text = sample.decode(errors="replace")
    if 0 < 3 * text.count("\ufffd") < len(text) - len(text.encode("ascii", "ignore")):
        return "utf-8"
    found = chardet.detect(
        sample, encoding_era=chardet.EncodingEra.MODERN_WEB, prefer_superset=True, compat_names=False
    )
    return found["encoding"] or "utf-8"


def line_blocks(blocks: Iterable[str], name: str, limits: Limits) -> Iterator[str]:
    """A file whose lines are records, in blocks that end with a line feed."""
    rest: list[str] = []
    for block in blocks:
        end = block.rfind("\n") + 1
        whole, rest = ("".join([*rest, block[:end]]), [block[end:]]) if end else ("", [*rest, block])
        longest = max(map(len, whole.split("\n"))) if len(whole) > limits.record_bytes else 0
        if max(longest, sum(map(len, rest))) > limits.record_bytes:
            raise limits.exceeded("record_bytes", f"A line of {name}")
        if whole:
            yield whole
    if last := "".join(rest):
        yield last + "\n"


def whole_lines(blocks: Iterable[str], name: str, limits: Limits) -> Iterator[str]:
    """The lines of such a file, each with its line feed."""
    return chain.from_iterable(map(io.StringIO, line_blocks(blocks, name, limits)))
