"""The keys of a vector file as text. They are kept exactly, and two never become one."""

import codecs

from wordwell.errors import WordwellError
from wordwell.limits import MIB, Limits
from wordwell.text.tokens.pipeline import Pipeline

AS_WRITTEN = Pipeline(tokenizer="whitespace", lowercase=False, steps=("find_keys",))
BYTES_A_KEY, COPIES_OF_KEYS = 300, 4  # Python's objects, lists and a set, while the vocabulary is written
SHORTEST_CUT = 48  # bytes; word2vec.c cuts words at 98, and builds with a smaller buffer sooner


def check_memory(keys: int, key_bytes: int, limits: Limits) -> None:
    """Keys are all that an import holds in memory."""
    if BYTES_A_KEY * keys + COPIES_OF_KEYS * key_bytes > limits.job_memory:
        raise WordwellError(
            "not_enough_memory",
            f"The first {keys:,} keys need more than a job's {limits.job_memory / MIB:,.0f} MiB of memory. "
            "Import fewer rows, or raise WORDWELL_MAX_JOB_MEMORY_BYTES.",
        )


def decode_keys(raw: list[bytes]) -> tuple[list[str], int]:
    """The keys, and how many had lost part of their last character.

    No other encoding is guessed at: a list of bare keys is too little to tell one by.
    """
    keys = [key.decode(errors="ignore") for key in raw]
    broken = [row for row, key in enumerate(raw) if not key.isascii() and keys[row].encode() != key]
    taken = set(raw) if broken else set()
    for row in broken:
        if not _is_cut(raw[row]):
            raise WordwellError(
                "bad_encoding",
                f"The key of row {row + 1:,}, {raw[row][:40]!r}, is not UTF-8. Convert the file from its "
                "encoding, for text as in `iconv -f cp1252 -t utf-8`, or remove that row. "
                "In a binary file, the cause may also be a space in the key before it.",
                row=row + 1,
            )
        if (whole := keys[row].encode()) in taken:
            keys[row] = raw[row].decode(errors="backslashreplace")
        taken.add(whole)
    return keys, len(broken)


def _is_cut(key: bytes) -> bool:
    """Whether it is UTF-8 that stops inside its last character. `caf\\xe9` could be, but is Latin-1."""
    try:
        whole, _ = codecs.utf_8_decode(key, "strict", False)
    except UnicodeDecodeError:
        return False
    return len(key) >= SHORTEST_CUT or not whole.isascii()
