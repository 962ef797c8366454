"""The keys that start with a prefix: strictly, or whatever their case, accents and phrase joiner."""

import unicodedata
from collections import defaultdict
from functools import cache

import numpy as np

from wordwell.text.tokens.pipeline import PHRASE_JOINER
from wordwell.vectors.store.folder import ModelFolder
from wordwell.vectors.store.vocabulary import Vocabulary

MOST_SPELLINGS = 64  # of one prefix that are followed, which bounds the work on any vocabulary
ALPHABETS = range(0x2000)  # holds the accented letters of Latin, Greek and Cyrillic


def rows_with_prefix(model: ModelFolder, prefix: str, first: int, limit: int, loose: bool) -> list[int]:
    """The next rows from `first` on whose keys start with `prefix`, as written or as folded."""
    if not prefix:
        return list(range(first, min(first + limit, model.manifest.words)))
    spellings = set(filter(None, model.pipeline.spellings(prefix)))
    if loose:
        spellings.update(_loose_spellings(model.vocabulary, prefix))
    rows = np.concatenate([model.vocabulary.rows_starting_with(spelling) for spelling in spellings])
    return np.unique(rows[rows >= first])[:limit].tolist()


def _loose_spellings(vocabulary: Vocabulary, prefix: str) -> list[str]:
    """Grown a character at a time by binary search, keeping only those that some key starts with."""
    spellings = [""]
    for character in unicodedata.normalize("NFC", prefix):
        longer = (spelling + variant for spelling in spellings for variant in _variants(character))
        spellings = [each for each in longer if len(vocabulary.rows_starting_with(each))][:MOST_SPELLINGS]
    return spellings


def _variants(character: str) -> list[str]:
    """A plain letter also stands for its accented forms. An accent that was typed is meant."""
    if character in (" ", PHRASE_JOINER):
        return [" ", PHRASE_JOINER]
    lower = character.lower()
    return list(dict.fromkeys([character, lower, character.upper(), *_accented_forms().get(lower, ())]))


@cache
def _accented_forms() -> dict[str, list[str]]:
    forms = defaultdict(list)
    for letter in map(chr, ALPHABETS):
        parts = unicodedata.normalize("NFD", letter)
        if len(parts) > 1:
            forms[parts[0].lower()].append(letter)
    return forms
