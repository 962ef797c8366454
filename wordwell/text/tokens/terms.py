"""Finding a user's terms in a text, the longest first, at a cost that does not follow their number."""

from collections.abc import Iterable
from itertools import groupby

import regex

from wordwell.text.tokens.segmenters import UNSPACED

_WORD = rf"[[\p{{L}}\p{{M}}\p{{N}}_]--[{UNSPACED}]]"
# A term is no part of a longer word, such as `mail` of `e-mail`. Scripts without spaces show no such edge.
_START = rf"(?:(?<!{_WORD}[-.'&@]?)|(?=[{UNSPACED}]))"
_END = rf"(?:(?![-.'&@]?{_WORD})|(?<=[{UNSPACED}]))"


def terms_pattern(terms: Iterable[str]) -> regex.Pattern[str] | None:
    """Its one group is the term. A space in a term stands for any whitespace within a line."""
    ordered = sorted(set(filter(None, terms)))
    return regex.compile(f"{_START}({_trie(ordered)}){_END}", regex.V1) if ordered else None


def _trie(endings: list[str]) -> str:
    branches = [
        (r"[^\S\n]+" if first == " " else regex.escape(first)) + _trie([ending[1:] for ending in group])
        for first, group in groupby(filter(None, endings), lambda ending: ending[0])
    ]
    if len(branches) < 2 and (endings[0] or not branches):
        return "".join(branches)
    return f"(?:{'|'.join(branches)}){'' if endings[0] else '?'}"
