"""The Unicode rules that turn text into words.

Each rule maps text to text and keeps its line feeds, and none looks across whitespace. So the rules can
run once over many distinct pieces of a corpus, one to a line, and give what they would give in place.
"""

import re
import unicodedata
from functools import partial

import regex

from wordwell.text.tokens.segmenters import segment

# Full NFKC would turn "™" into letters and break the Thai vowel AM, so only letters and digits that
# differ in mere form are folded: ligatures, Arabic positional forms, and full- and half-width forms.
_VARIANTS = re.compile("[\ufb00-\ufdef\ufe70-\ufefc０-９Ａ-Ｚａ-ｚ＋＃％．\uff66-\uffdc]")
# Sorting marks takes time in the square of their number, and no script puts 30 on a letter (UAX #15).
_PILE_OF_MARKS = regex.compile(r"(\p{M}{30})\p{M}+")
_PLAIN = {
    **dict.fromkeys("\u00ad\u200e\u200f\u2060\ufe0e\ufe0f\ufeff", ""),  # invisible, and no word break
    "’": "'",
    "\u2010": "-",
    "\u2011": "-",
}

_MARKUP = regex.compile(
    r"</[a-z]+[1-6]?>|<(?:[abipu]|br|hr|em|h[1-6]|[ou]l|li|div|span|strong|code|pre|blockquote)/?>"
    r"|&(?:amp|lt|gt|quot|nbsp|#\d+);|\x1b\[[\d;]*m"
)
_EMOJI_PATTERN = (
    r"\p{Regional_Indicator}{2}"
    r"|[\p{Emoji_Presentation}❤](?:\p{Emoji_Modifier}|\u200d\p{Extended_Pictographic}){0,10}"
)
_EMOJI = regex.compile(f"({_EMOJI_PATTERN})")
_LETTER = r"[\p{L}\p{M}]"
_WORD = r"[\p{L}\p{M}\p{N}]"
_ELIDED = r"\b(?i:[cdjlmnst]|qu|un|(?:d[ae]|ne|su|a)ll)'(?i:[aeiouhàâéèêîô])"
_INSIDE_A_TERM = "|".join(
    [
        rf"{_WORD}[-._&@](?={_WORD})",  # e-mail, 3.14, node.js, new_york, at&t
        rf"{_LETTER}'(?={_LETTER})(?<!(?={_ELIDED})\p{{L}}{{1,4}}')",  # don't, but not l'homme
        r"\d,(?=\d{1,3}(?!\d))",  # 1,000 and 3,14
        r"\d:(?=\d\d)",  # 12:30
        rf"(?<!{_WORD}|/){_WORD}{{1,3}}/(?={_WORD}{{1,3}}(?!{_WORD}|/))",  # km/h, but not cats/dogs
        rf"{_LETTER}\+(?=\+)|{_LETTER}\+\+",  # c++
        rf"(?<!{_WORD})\p{{L}}[#+](?!{_WORD})",  # c#, a+
        r"\d%",
        rf"{_LETTER}[·\u200c\u200d](?={_LETTER})",  # Catalan l·l; joiners in Persian and Indic words
    ]
)
# The first two branches spare most marks the long look behind: those that end a piece, or join nothing.
_PUNCTUATION = regex.compile(
    rf"[^a-z\n\p{{L}}\p{{N}}\p{{M}} ]"
    rf"(?:(?=\n)(?<![+#%])|(?<![-._&@',:/+#%·\u200c\u200d])|(?<!{_INSIDE_A_TERM}))",
)
_SIGN = rf"(?<!{_WORD}|[#@&])[#@](?=\p{{L}})|[א-ת]״(?=[א-ת])|[א-ת]׳"
_PUNCTUATION_BUT_SIGNS = regex.compile(rf"{_PUNCTUATION.pattern}(?:(?<![#@״׳])|(?<!{_SIGN}))")
_TYPED_GERSHAYIM = re.compile('(?<=[א-ת])"(?=[א-ת]{1,3}(?![א-ת"]))')
_LINK = re.compile(r"(?:https?://|ftp://|www\.(?<![\w.]www\.))[^\s<>\"\u2e80-\uffff]+")
# From a character that may be an emoji, or of a script without spaces, to the end of its piece.
_BEYOND_ALPHABETS = re.compile(
    r"([\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u2300-\uabff\uf900-\U0010ffff]\S*)"
)
_CHARACTER = regex.compile(rf"\n|[\p{{L}}\p{{N}}]\p{{M}}*|(?:{_EMOJI_PATTERN})")
_WHITESPACE = re.compile(r"[^\S\n]")


def normalize(text: str) -> str:
    """One spelling for what looks the same: `café` composed or not, `ﬁn` and `fin`."""
    if text.isascii():
        return text
    for character, plain in _PLAIN.items():
        text = text.replace(character, plain)
    text = _VARIANTS.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text)
    if unicodedata.is_normalized("NFC", text):
        return text
    return unicodedata.normalize("NFC", _PILE_OF_MARKS.sub(r"\1", text, concurrent=False))


def without_links(text: str) -> str:
    return _LINK.sub(" ", text) if "://" in text or "www." in text else text


def with_gershayim(text: str) -> str:
    """Hebrew abbreviations with their own mark, for which keyboards give a quotation mark."""
    return _TYPED_GERSHAYIM.sub("״", text) if '"' in text and not text.isascii() else text


def space_words(text: str, signs: bool = False, traditional: bool = False) -> str:
    """The words of a text, with spaces between them and no punctuation. The flags are a pipeline's steps."""
    if "<" in text or "&" in text or "\x1b" in text:
        text = _MARKUP.sub(" ", text, concurrent=False)
    text = with_gershayim(text) if signs else text
    without_punctuation = partial(
        (_PUNCTUATION_BUT_SIGNS if signs else _PUNCTUATION).sub, " ", concurrent=False
    )

    def space_unspaced(piece: str) -> str:
        parts = _EMOJI.split(segment(piece, traditional), concurrent=False)
        parts[::2] = map(without_punctuation, parts[::2])
        return " ".join(parts)

    # Splitting on a pattern with one group puts its matches at the odd places.
    parts = [text] if text.isascii() else _BEYOND_ALPHABETS.split(text)
    parts[::2] = map(without_punctuation, parts[::2])
    parts[1::2] = map(space_unspaced, parts[1::2])
    return "".join(parts)


def space_characters(text: str) -> str:
    """Each letter or digit with its marks, with spaces between them."""
    return " ".join(_CHARACTER.findall(text, concurrent=False))


def space_as_written(text: str) -> str:
    """The text with a plain space for each kind of whitespace."""
    return _WHITESPACE.sub(" ", text)
