"""From the words that a caller wrote to their vectors, or to an error that says why there is none."""

from collections.abc import Mapping
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from wordwell.errors import WordwellError
from wordwell.vectors.queries.spelling import SUGGESTIONS
from wordwell.vectors.store.folder import ModelFolder
from wordwell.vectors.store.subwords import compose

LONGEST_GUESSED = 100  # characters; anything longer is no word to compose or to correct
SUGGESTING_MISSES = 20  # in one batch, since suggestions cost a thousand times what a look-up does


class Entry(NamedTuple):
    key: str
    vector: np.ndarray
    row: int | None
    """None for a vector that was composed from character n-grams."""


Entries = Mapping[str, Entry]
"""By the word as it was asked."""


def matched_keys(entries: Entries) -> dict[str, str]:
    return {word: entry.key for word, entry in entries.items()}


def composed_words(entries: Entries) -> list[str]:
    return [word for word, entry in entries.items() if entry.row is None]


def matched(entries: Entries) -> dict[str, Any]:
    """The fields that every answer has."""
    return {"matched": matched_keys(entries), "composed": composed_words(entries)}


def find_entry(model: ModelFolder, word: str) -> Entry | None:
    row = model.row_of(word)
    if row is not None:
        return (
            Entry(model.vocabulary.keys_of([row])[0], model.vectors[row], row) if model.trained[row] else None
        )
    if not 0 < len(word) <= LONGEST_GUESSED:
        return None
    key = model.pipeline.spellings(word)[-1]
    vector = compose(model.arrays, key)
    return None if vector is None else Entry(key, vector, None)


class Lookup:
    """Finds the words of one request."""

    def __init__(self, model: ModelFolder) -> None:
        self.model = model
        self._misses = 0

    def __call__(self, word: str) -> Entry:
        entry = find_entry(self.model, word)
        if entry is None:
            raise self.not_found(word)
        return entry

    def not_found(self, word: str) -> WordwellError:
        self._misses += 1
        shown = word if len(word) <= LONGEST_GUESSED else word[:LONGEST_GUESSED] + "…"
        reason, explanation = self._why_missing(word)
        suggestions = self._suggest(word) if shown == word and self._misses <= SUGGESTING_MISSES else []
        question = f" Did you mean {suggestions[0]!r}?" if suggestions else ""
        message = f"{shown!r} {explanation}{question}"
        named = {"model": self.model.id} if self.model.id else {}
        return WordwellError(
            "word_not_found", message, word=shown, reason=reason, suggestions=suggestions, **named
        )

    def _why_missing(self, word: str) -> tuple[str, str]:
        model, options = self.model, self.model.manifest.options
        vocabulary = f"the vocabulary of {model.id}" if model.id else "the model's vocabulary"
        if model.row_of(word) is not None:
            return "untrained", (
                f"is in {vocabulary} but got no training, so its vector would be noise. "
                "Train on text where it stands beside other words, or with more epochs or subsample=0."
            )
        missing = f"is not in {vocabulary}"
        if model.pipeline.stop_keys.intersection(model.pipeline.spellings(word)):
            return "stop_word", f"{missing}, as it is one of its stop_words. Train without it among them."
        parts = model.pipeline.tokenize(word[:LONGEST_GUESSED], model.vocabulary.__contains__)
        if len(parts) > 1 and not model.pipeline.opaque:
            return "several_words", (
                f"{missing}, which reads it as {len(parts)} words. "
                "Ask for each, or for the vector of a text, or train with phrases."
            )
        if options.get("max_vocab") == model.manifest.words:
            return "max_vocab", (
                f"{missing}, which keeps only the {model.manifest.words:,} most frequent words (max_vocab). "
                "If the corpus has it, train with a higher max_vocab."
            )
        if (options.get("min_count") or 0) > 1:
            return "min_count", (
                f"{missing}: it occurs fewer than {options['min_count']} times in the corpus (min_count), "
                "or not at all. Train with a lower min_count, or on more text."
            )
        return "absent", f"{missing}. Check its spelling and case against the model's list of words."

    def _suggest(self, word: str) -> list[str]:
        model = self.model
        if model.pipeline.opaque:  # an id that looks like another says nothing of the item
            return []
        rows = model.speller.near_rows(model.pipeline.spellings(word)[-1])
        return model.vocabulary.keys_of(islice((row for row in rows if model.trained[row]), SUGGESTIONS))
