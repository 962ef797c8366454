"""HTML inside a text: tags go, entities are decoded, and every line stays a line."""

import html
import re

from selectolax.lexbor import LexborHTMLParser

_INLINE = "abbr b big cite code del em font i ins kbd mark s small span strike strong tt u"
_OTHER = (
    "a article aside blockquote body br button caption center dd div dl dt figcaption figure footer form "
    "h[1-6] head header hr html img label li main nav ol p pre section sub sup table tbody td th thead tr ul"
)
NAMES = "|".join(f"{_INLINE} {_OTHER}".split())

_VALUE = r"""(?:\\?"[^"<]*+"|'[^'<]*+'|[^\s"'<>]++)"""
_ATTRIBUTES = rf"(?:\s++[\w:-]++(?!\s*=))*+\s++[\w:-]++\s*=\s*{_VALUE}(?:\s*+[\w:-]++(?:\s*=\s*{_VALUE})?)*+"
# To a browser `x<y and z>0` holds a tag too, so the parser is shown only what can be nothing else.
_TAG = re.compile(
    rf"<(?:/[a-z][\w:-]*+\s*|(?:{NAMES})\s*|[a-z][\w:-]*+(?:{_ATTRIBUTES}\s*/?|\s*/)|!doctype[^<>\n]*)>"
    r"|<!--(?:(?!<!--).)*?-->|<(?P<code>script|style)\b(?:(?!<(?P=code)).)*?</(?P=code)>",
    re.IGNORECASE,
)
# Left open, these would make the rest of a line their raw text.
_RAW = re.compile(r"<(?:script|style|textarea|title|xmp|iframe|template|plaintext|no\w+)\b", re.IGNORECASE)
_INLINE_TAG = re.compile(rf"</?(?:{'|'.join(_INLINE.split())})[\s>]", re.IGNORECASE)
_TAGS_AT_ONCE = 500  # parsing takes time in the square of how deeply tags nest
_ENTITY = re.compile(r"&(?:[a-zA-Z]\w{1,31}|#\d{1,7}|#[xX][\da-fA-F]{1,6});")
_CANDIDATES = {b"<": re.compile(rb"<[a-zA-Z/!]"), b"&": re.compile(rb"&#?\w+;")}


def may_hold_markup(data: bytes) -> bool:
    return any(start in data and pattern.search(data) for start, pattern in _CANDIDATES.items())


def without_markup(text: str) -> str:
    for _ in range(2):  # exports often escape their HTML once more
        if "<" in text:
            text = _TAG.sub(_on_one_line, text)
        before, text = text, "\n".join(map(_plain, text.split("\n")))
        if "&lt;" not in before and "&amp;" not in before:
            break
    return text


def _on_one_line(tag: re.Match[str]) -> str:
    return tag[0].replace("\n", " ")


def _plain(line: str) -> str:
    parts, done = [], 0
    for tag in _TAG.finditer(line) if "<" in line else ():
        gap = "" if _INLINE_TAG.match(tag[0]) else " "  # `un<b>tidy</b>` is one word, `one<br>two` is two
        parts.append(_escaped(line[done : tag.start()]) + gap + ("" if _RAW.match(tag[0]) else tag[0]))
        done = tag.end()
    if not parts:
        return _decoded(line)
    parts.append(_escaped(line[done:]))
    runs = ("".join(parts[start : start + _TAGS_AT_ONCE]) for start in range(0, len(parts), _TAGS_AT_ONCE))
    return "".join(LexborHTMLParser(f"<body>{run}").text() for run in runs)


def _decoded(text: str) -> str:
    return (
        _ENTITY.sub(lambda entity: html.unescape(entity[0]).replace("\n", " "), text) if "&" in text else text
    )


def _escaped(text: str) -> str:
    return html.escape(_decoded(text), quote=False)
