"""Letter case and letter forms that depend on the language, and telling those languages from a text."""

import re

SAMPLE_BYTES = 1 << 17

_DOTLESS_I = ("tr", "az")
# The stretching line and the optional vowel marks change no word.
_ARABIC = dict.fromkeys([0x0640, *range(0x064B, 0x0653)])
# Arabic keyboards give Persian their own kaf and yeh, and writers differ on the half space.
_LETTER_FORMS = {"ar": _ARABIC, "fa": {**_ARABIC, **str.maketrans("كيى", "کیی", "\u200c")}}

_LATIN, _ARABIC_LETTER = re.compile("[a-zA-Z]"), re.compile("[\u0621-\u064a\u066e-\u06d3]")
_PERSIAN = re.compile("[پچژگکی]")
_BEYOND_PERSIAN = re.compile("[ٹڈڑںھہےټډړښږځڅڼۍېێۆەڵڕۇۈڭ]")  # Urdu, Pashto, Kurdish and Uyghur
_SHARE = 0.02  # of the letters: a foreign name here and there stays far below it


def find_language(sample: str) -> str | None:
    """The code of the sample's language, if that is one with rules of its own."""
    if sample.isascii():
        return None
    latin, arabic = len(_LATIN.findall(sample)), len(_ARABIC_LETTER.findall(sample))
    if arabic > latin and len(_BEYOND_PERSIAN.findall(sample)) < _SHARE * arabic:
        return "fa" if len(_PERSIAN.findall(sample)) > _SHARE * arabic else "ar"
    return "tr" if sum(map(sample.count, "ıİğ")) > max(2, _SHARE * latin) else None


def plain_letters(text: str, language: str | None) -> str:
    return text.translate(_LETTER_FORMS[language]) if language in _LETTER_FORMS else text


def lower(text: str, language: str | None = None) -> str:
    if language in _DOTLESS_I:
        text = text.replace("I", "ı")
    return text.replace("İ", "i").lower()  # str.lower would leave a loose dot above the i
