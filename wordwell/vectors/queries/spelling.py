"""Spelling suggestions for an unknown word, from a number of keys that does not grow with the vocabulary."""

import re
from collections import Counter
from collections.abc import Iterator

from rapidfuzz import process
from rapidfuzz.distance import OSA

from wordwell.vectors.store.vocabulary import Vocabulary

SUGGESTIONS = 5
COMMON_KEYS = 20_000  # the first rows, all compared with the word
ALPHABETICAL_REACH = 50  # keys to each side of the word, which catch slips near its end
ALPHABET = 36  # the commonest characters, tried in every place to reach rare keys one edit away
LONGEST_EDITED = 24
PREFIX = re.compile(r"[/\w]{1,12}[/:#|](?=.)")  # as in ENTITY/Tokyo and /c/en/cat
TAG = re.compile(r"[_/|][A-Z]+|[/|#.][a-z]{1,4}")  # as in walk_VERB and walk/v


class Speller:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        common = vocabulary[:COMMON_KEYS]
        self._common = [key.lower() for key in common]
        self._alphabet = [letter for letter, _ in Counter("".join(common[::10])).most_common(ALPHABET)]
        spread = vocabulary[:: max(1, len(vocabulary) // 100)]
        prefixes = Counter(match[0] for match in map(PREFIX.match, spread) if match)
        self._prefixes = [prefix for prefix, _ in prefixes.most_common(SUGGESTIONS)]

    def near_rows(self, word: str) -> list[int]:
        """The rows of keys a few edits from `word`, whatever their case: the nearest, then the commonest."""
        folded, vocabulary = word.lower(), self._vocabulary
        edits = 1 if len(word) < 5 else 2 if len(word) < 12 else 3
        common = process.extract(
            folded, self._common, scorer=OSA.distance, score_cutoff=edits, limit=2 * SUGGESTIONS
        )
        rows = {row for _, _, row in common}
        rows.update(vocabulary.rows_around(word, ALPHABETICAL_REACH).tolist())
        rows.update(row for key in self._variants(word) if (row := vocabulary.row_of(key)) is not None)
        ranked = sorted((OSA.distance(folded, vocabulary[row].lower()), row) for row in rows)
        near = [row for distance, row in ranked if distance <= min(edits, len(word) - 1)]
        return list(dict.fromkeys([*self._marked_rows(word), *near]))

    def _marked_rows(self, word: str) -> list[int]:
        """The rows of keys that are the word with a tag, a prefix or quotes."""
        vocabulary = self._vocabulary
        rows: set[int] = set()
        for form in {word, word.lower(), word.title()}:
            keys = [f'"{form}"', f"'{form}'", *(prefix + form for prefix in self._prefixes)]
            rows.update(row for row in map(vocabulary.row_of, keys) if row is not None)
            for mark in "_/|#.":
                tagged = vocabulary.rows_starting_with(form + mark)[:ALPHABETICAL_REACH].tolist()
                rows.update(row for row in tagged if TAG.fullmatch(vocabulary[row], len(form)))
        return sorted(rows)

    def _variants(self, word: str) -> Iterator[str]:
        yield from (word.lower(), word.upper(), word.title())
        if len(word) > LONGEST_EDITED:
            return
        for cut in range(len(word) + 1):
            head, tail = word[:cut], word[cut:]
            yield head + tail[1:]
            yield head + tail[1:2] + tail[:1] + tail[2:]
            for letter in self._alphabet:
                yield head + letter + tail
                yield head + letter + tail[1:]
