"""The keys of a vector file as text. They are kept exactly, and two never become one."""

import codecs
import io
from typing import Any

from wordwell.errors import WordwellError
from wordwell.limits import MIB, Limits
from wordwell.machine import usable_memory
from wordwell.text.containers import Member
from wordwell.text.decoding import Decoder
from wordwell.text.pipeline import Pipeline

AS_WRITTEN = Pipeline(tokenizer="whitespace", lowercase=False)
BYTES_A_KEY, COPIES_OF_KEYS = 300, 4  # Python's objects, lists and a set, while the vocabulary is written
SHORTEST_CUT = 48  # bytes; word2vec.c cuts words at 98, and its older versions at 48 and 58


def check_memory(keys: int, key_bytes: int, limits: Limits) -> None:
    """Keys are all that an import holds in memory."""
    allowed = limits.job_memory_bytes or int(0.8 * usable_memory())
    if BYTES_A_KEY * keys + COPIES_OF_KEYS * key_bytes > allowed:
        raise WordwellError(
            "not_enough_memory",
            f"The first {keys:,} keys need more than the {allowed / MIB:,.0f} MiB that a job may use. "
            "Import fewer rows, or raise WORDWELL_MAX_JOB_MEMORY_BYTES.",
        )


def decode_keys(raw: list[bytes]) -> tuple[list[str], dict[str, Any]]:
    """The keys, and what there is to report of how they were read."""
    try:
        return [key.decode() for key in raw], {}
    except UnicodeDecodeError:
        pass
    cut = {row: whole for row, key in enumerate(raw) if (whole := _before_cut(key)) is not None}
    mended, taken = list(raw), set(raw)
    for row, whole in cut.items():
        mended[row] = raw[row].decode(errors="backslashreplace").encode() if whole in taken else whole
        taken.add(mended[row])
    try:
        return [key.decode() for key in mended], {"keys_cut_mid_character": len(cut)}
    except UnicodeDecodeError as error:
        return _decode_other(raw, mended.index(error.object) + 1)


def _before_cut(key: bytes) -> bytes | None:
    """A long UTF-8 key without the part of a character that it ends in; None for any other key."""
    try:
        _, length = codecs.utf_8_decode(key, "strict", False)
    except UnicodeDecodeError:
        return None
    return key[:length] if length < len(key) >= SHORTEST_CUT else None


def _decode_other(raw: list[bytes], row: int) -> tuple[list[str], dict[str, Any]]:
    """Keys in an older encoding, which is found as a corpus's is. `row` is the first that is not UTF-8."""
    sample = b" ".join(key for key in raw if not key.isascii())
    decoder = Decoder(Member("keys", "text/plain", io.BytesIO(sample)), None)
    try:
        next(iter(decoder))
        return [key.decode(decoder.encoding) for key in raw], {"encoding": decoder.encoding}
    except (WordwellError, UnicodeError):
        raise WordwellError(
            "bad_encoding",
            f"The key of row {row:,}, {raw[row - 1][:40]!r}, is not UTF-8, and no other encoding fits all "
            "keys. Remove that row, or convert the file to UTF-8.",
            row=row,
        ) from None
