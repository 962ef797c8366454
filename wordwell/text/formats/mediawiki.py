"""The articles of a Wikipedia dump as plain text, and telling a dump from other XML."""

import html
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any
from xml.etree import ElementTree

from mwparserfromhell.parser import CTokenizer, ParserError, tokens
from mwparserfromhell.parser.tokenizer import Tokenizer

from wordwell.errors import WordwellError
from wordwell.limits import Limits
from wordwell.text.omissions import Omissions
from wordwell.text.tokens.markup import NAMES

_DUMP = re.compile(r"\s*(?:<\?xml[^>]*>\s*)?<mediawiki[\s>]")
_DECLARED = re.compile(r"\s*<(?:!doctype\s|html[\s>]|\?xml\s)", re.IGNORECASE)
_FRAGMENT = re.compile(rf"\s*<(?:{NAMES}|doc)[\s>]", re.IGNORECASE)
_FILES_AND_CATEGORIES = ("6", "14")
# MediaWiki takes these out before it parses. They hold most of an article's templates, which are slow.
_NOTES = re.compile(r"<ref\b[^<>]*/>|<ref\b[^<>]*>(?:[^<]++|<(?!/?ref\b))*+</ref>", re.IGNORECASE)
_EMPHASIS_OR_SWITCH = re.compile(r"''+|__[A-Z]+__")
_OTHER_LANGUAGE = re.compile(r"[a-z]{2,3}(?:-[a-z-]+)?|simple")
_NOT_PROSE = {"table", "math", "chem", "gallery", "timeline", "imagemap", "score", "graph", "references"}
_NOT_PROSE |= {"syntaxhighlight", "source", "ref"}

_OPENING = {tokens.TemplateOpen, tokens.ArgumentOpen, tokens.CommentStart, tokens.WikilinkOpen}
_OPENING |= {tokens.ExternalLinkOpen, tokens.TagOpenOpen, tokens.HTMLEntityStart}
_CLOSING = {tokens.TemplateClose, tokens.ArgumentClose, tokens.CommentEnd, tokens.WikilinkClose}
_CLOSING |= {tokens.ExternalLinkClose, tokens.TagCloseClose, tokens.TagCloseSelfclose, tokens.HTMLEntityEnd}
_BEFORE_SHOWN_TEXT = {tokens.WikilinkSeparator, tokens.ExternalLinkSeparator, tokens.TagCloseOpen}


def is_dump(sample: str) -> bool:
    return bool(_DUMP.match(sample))


def is_xml(sample: str) -> bool:
    """Whether it begins one document, as against text that has tags in it."""
    if _DECLARED.match(sample):
        return True
    if sample.lstrip().startswith("<") and not _FRAGMENT.match(sample):
        with suppress(ElementTree.ParseError):
            parser: Any = ElementTree.XMLPullParser()
            parser.feed(sample.lstrip())
            return bool(list(parser.read_events()))
    return False


def article_texts(blocks: Iterable[str], name: str, limits: Limits, omissions: Omissions) -> Iterator[str]:
    """Each article's last revision, one paragraph a line."""
    hidden = {"file", "image", "category"}
    for line, element in _elements(blocks, name, limits):
        if element.tag.endswith("siteinfo"):
            spaces = element.iterfind(".//{*}namespace")
            hidden |= {str(each.text).lower() for each in spaces if each.get("key") in _FILES_AND_CATEGORIES}
            continue
        omissions.total += 1
        texts = element.findall("{*}revision/{*}text")
        if not texts or element.findtext("{*}ns", "0") != "0" or element.find("{*}redirect") is not None:
            omissions.add("not_an_article", name, line)
            continue
        try:
            yield plain_text(texts[-1].text or "", hidden) + "\n"
        except ParserError:
            omissions.add("bad_wikitext", name, line)


def _elements(blocks: Iterable[str], name: str, limits: Limits) -> Iterator[tuple[int, Any]]:
    """The children of the root, each after its line. None is kept."""
    parser: Any = ElementTree.XMLPullParser(("start", "end"))
    root, line, first_line, size = None, 1, 1, 0
    try:
        for block in blocks:
            for part in re.split("(?=<page>)", block):
                if part.startswith("<page>"):
                    first_line, size = line, 0
                line, size = line + part.count("\n"), size + len(part)
                if size > limits.record_bytes:
                    raise limits.exceeded("record_bytes", f"The page at line {first_line:,} of {name}")
                parser.feed(part)
                for event, element in parser.read_events():
                    root = element if root is None else root
                    if event == "end" and element.tag.rpartition("}")[2] in ("page", "siteinfo"):
                        yield first_line, element
                        size = 0
                        root.clear()
        parser.close()
    except ElementTree.ParseError as error:
        raise WordwellError(
            "bad_file", f"{name} is cut short or is not valid XML ({error}). Download it again."
        ) from None


def plain_text(wikitext: str, hidden_namespaces: set[str]) -> str:
    """What a reader sees of the prose. It walks the library's tokens, as building its tree is far slower."""
    tokenizer = CTokenizer or Tokenizer
    stream = tokenizer().tokenize(_EMPHASIS_OR_SWITCH.sub("", _NOTES.sub("", wikitext)), 0, True)
    texts: list[str] = []
    nodes: list[list[Any]] = []  # for each that is open: its kind, and where its head, body and end begin
    for token in stream:
        kind = type(token)
        if kind is tokens.Text:
            texts.append(token["text"])
        elif kind in _OPENING:
            nodes.append([kind, len(texts), None, None])
        elif kind in _BEFORE_SHOWN_TEXT:
            nodes[-1][2] = len(texts)
        elif kind is tokens.TagOpenClose:
            nodes[-1][3] = len(texts)
        elif kind in (tokens.HTMLEntityNumeric, tokens.HTMLEntityHex):
            texts.append(token.get("char", "#"))
        elif kind in _CLOSING:
            opening, head, body, end = nodes.pop()
            shown = None if body is None else "".join(texts[body:end])
            texts[head:] = [_shown(opening, texts[head:body], shown, hidden_namespaces)]
    return "".join(texts)


def _shown(opening: type, head: list[str], body: str | None, hidden_namespaces: set[str]) -> str:
    if opening is tokens.WikilinkOpen:
        prefix, colon, _ = (title := "".join(head)).partition(":")
        if colon and (prefix.strip().lower() in hidden_namespaces or _OTHER_LANGUAGE.fullmatch(prefix)):
            return ""
        return body or title
    if opening is tokens.HTMLEntityStart:
        return html.unescape(f"&{''.join(head)};")
    if opening is tokens.TagOpenOpen and head and head[0].lower() in _NOT_PROSE:
        return " "
    return body or " "
