"""The Unicode rules that turn text into words.

Each rule maps text to text and keeps its line feeds, and none looks across whitespace. So the rules can
run once over many distinct pieces of a corpus, one to a line, and give what they would give in place.
"""

import re
import unicodedata

import regex

from wordwell.text.segmenters import segment

# Full NFKC would turn "™" into letters and break the Thai vowel AM, so only letters and digits that
# differ in mere form are folded: ligatures, Arabic positional forms, and full- and half-width forms.
_VARIANTS = re.compile("[\ufb00-\ufdef\ufe70-\ufefc０-９Ａ-Ｚａ-ｚ＋＃％．\uff66-\uffdc]+")
_PLAIN = {
    **dict.fromkeys("\u00ad\u200e\u200f\u2060\ufe0e\ufe0f\ufeff", ""),  # invisible, and no word break
    "’": "'",
    "\u2010": "-",
    "\u2011": "-",
}

_MARKUP = regex.compile(
    r"</[a-z]+[1-6]?>|<(?:[abipu]|br|hr|em|h[1-6]|[ou]l|li|div|span|strong|code|pre|blockquote)/?>"
    r"|&(?:amp|lt|gt|quot|nbsp|#\d+);"
)
_EMOJI = regex.compile(r"((?=[\p{Emoji_Presentation}❤])\X)")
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
# The first branch spares the commonest marks, those that end a piece, the long look behind.
_PUNCTUATION = regex.compile(
    rf"[^\p{{L}}\n\p{{N}}\p{{M}} ](?:(?<![+#%])(?=\n)|(?<!{_INSIDE_A_TERM}))",
)
_BEYOND_ALPHABETS = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u2300-\U0010ffff]")
_CHARACTER = regex.compile(r"\n|(?=[\p{L}\p{N}\p{Emoji_Presentation}❤])\X")
_WHITESPACE = re.compile(r"[^\S\n]")


def normalize(text: str) -> str:
    """One spelling for what looks the same: `café` composed or not, `ﬁn` and `fin`."""
    if text.isascii():
        return text
    for character, plain in _PLAIN.items():
        text = text.replace(character, plain)
    text = _VARIANTS.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text)
    return unicodedata.normalize("NFC", text)


def lower(text: str) -> str:
    return text.replace("İ", "i").lower()  # str.lower would leave a loose dot above the i


def space_words(text: str) -> str:
    """The words of a text, with spaces between them and no punctuation."""
    if "<" in text or "&" in text:
        text = _MARKUP.sub(" ", text, concurrent=False)
    if text.isascii() or not _BEYOND_ALPHABETS.search(text):
        return _PUNCTUATION.sub(" ", text, concurrent=False)
    # Splitting on a pattern with one group puts the emoji at the odd places.
    parts = _EMOJI.split(segment(text), concurrent=False)
    parts[::2] = [_PUNCTUATION.sub(" ", part, concurrent=False) for part in parts[::2]]
    return " ".join(parts)


def space_characters(text: str) -> str:
    """Each letter or digit with its marks, with spaces between them."""
    return " ".join(_CHARACTER.findall(text, concurrent=False))


def space_as_written(text: str) -> str:
    """The text with a plain space for each kind of whitespace."""
    return _WHITESPACE.sub(" ", text)
