"""Telling hard-wrapped prose from one sentence a line, and joining its lines again."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

_STOP = re.compile(r"[.!?…。！？।][\"'”’»)\]」]*(?: |$)|[。！？]")
_CJK = "[\u3001-\u30ff\u4e00-\u9fff\uff01-\uff5e]"
_BREAK_INSIDE_CJK = re.compile(rf"\n(?<={_CJK}\n)(?={_CJK})")
_SINGLE_BREAK = re.compile(r"\n(?![^\S\n]*\n)")
_FIRST_WORD = re.compile(rf"\s*({_CJK}|\S+)")
_FEWEST_BREAKS = 4


def is_wrapped(sample: str) -> bool:
    """Whether lines end because they are full, and not because a sentence does."""
    lines = [line.rstrip() for line in sample.split("\n", 2000)[:-1]]
    breaks = [
        (line, word[1]) for line, after in pairwise(lines) if line and (word := _FIRST_WORD.match(after))
    ]
    if len(breaks) < _FEWEST_BREAKS:
        return False
    lengths = sorted(len(line) for line, _ in breaks)
    width = lengths[len(lengths) * 95 // 100]
    if not 20 <= width <= 135:
        return False

    def share_full(width: float) -> float:
        return sum(len(line) + 1 + len(word) > width for line, word in breaks) / len(breaks)

    stops = [[stop.end() == len(line) for stop in _STOP.finditer(line)] for line, _ in breaks]
    at_ends, inside = sum(map(any, stops)), sum(line.count(False) for line in stops)
    if inside > max(at_ends, len(breaks) / 20):
        return share_full(0.85 * width) > 0.7
    # With no punctuation to go by, records of much the same length must not pass for full lines.
    words_vary = len({len(line.split()) for line, _ in breaks}) > 2
    return words_vary and at_ends < len(breaks) / 2 and share_full(lengths[-1]) > 0.95


def unwrap(blocks: Iterable[str]) -> Iterator[str]:
    """The text with a line end only where a paragraph ends."""
    held = ""
    for block in blocks:
        text = held + block
        body = text.rstrip()
        held = text[max(0, len(body) - 1) :]  # what a line end means depends on what stands on both sides
        if len(held) > 100:
            held = held[0] + ("\n" * min(2, held.count("\n")) or " ")
        yield _join_lines(body)[:-1]
    yield _join_lines(held)


def _join_lines(text: str) -> str:
    return _SINGLE_BREAK.sub(" ", _BREAK_INSIDE_CJK.sub("", text))
