"""Which neighbours are fit to be a search engine's synonyms.

Most neighbours are merely related, and a rule that joins those spoils a search. So a pair must be each
other's neighbours, and show something more: that the two are forms or spellings of one word, or that a
teacher takes them for the same.
"""

import unicodedata
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import regex
import stopwordsiso
from rapidfuzz.distance import OSA, Postfix, Prefix

from wordwell.text.tokens.pipeline import PHRASE_JOINER
from wordwell.vectors.analysis.alignment import unit_rows
from wordwell.vectors.model import Model

SEARCHED_AT_ONCE = 256
MUTUAL, CLOSEST = 10, 3  # places among each other's neighbours: for forms, and for all other pairs
WORD = regex.compile(r"[\p{L}\p{M}]{3,}(?:[-_][\p{L}\p{M}]+)*|[\p{Han}\p{Hangul}]{2}")
SHORTEST_STEM, LONGEST_ENDING = 3, 4
# Two endings make forms of one word if this many pairs show them, and this share of the commonest's.
FEWEST_PAIRS, LEAST_SHARE = 5, 0.045
BOUND_SHARE = 0.9  # of those pairs, whose stems end in one letter
SHORTEST_MISSPELT, RARER = 6, 8  # with no teacher to ask, only a much rarer twin is taken for a slip
TEACHER_COSINE, FUSED_COSINE, SPELLING_COSINE = 0.63, 0.7, 0.72
# Opposites and siblings are each other's context far more than synonyms are.
CONTEXT_PENALTY, LEAST_SYNONYMY = 0.35, 0.57
SHARED_LETTERS = (
    5  # at one end, as in "resist, resistivity" or "activate, deactivate": akin, but not the same
)


class Pair(NamedTuple):
    row: int
    other: int
    score: float
    kind: str


def neighbour_pairs(model: Model, rows: np.ndarray, k: int, min_score: float | None) -> Iterator[Pair]:
    """Each of `rows` with its nearest among them, the nearest first."""
    allowed = np.zeros(rows.max(initial=0) + 1, bool)
    allowed[rows] = True
    index = model.index.among(allowed)
    for start in range(0, len(rows), SEARCHED_AT_ONCE):
        part = rows[start : start + SEARCHED_AT_ONCE]
        found = index.nearest(model.vectors[part], k, part[:, None], min_score)
        for row, others, scores in zip(
            part.tolist(), found.rows.tolist(), found.scores.tolist(), strict=True
        ):
            yield from (
                Pair(row, *each, "neighbour") for each in zip(others, scores, strict=True) if each[0] >= 0
            )


def synonym_pairs(model: Model, rows: np.ndarray, min_score: float | None) -> list[Pair]:
    """Each pair in both directions, but a misspelling only towards its word."""
    stop_words = _stop_words(model)
    keys = {
        row: key.lower()
        for row, key in zip(rows.tolist(), model.vocabulary.keys_of(rows.tolist()), strict=True)
        if WORD.fullmatch(key) and key.lower() not in stop_words
    }
    near: dict[int, dict[int, Pair]] = {row: {} for row in keys}
    for pair in neighbour_pairs(model, np.array(list(keys), int), MUTUAL, min_score):
        near[pair.row][pair.other] = pair
    mutual = [pair for pairs in near.values() for pair in pairs.values() if pair.row in near[pair.other]]
    forms = _forms([(keys[pair.row], keys[pair.other]) for pair in mutual if pair.row < pair.other])
    side_by_side = (
        set(map(tuple, model.arrays["collocates"].tolist())) if "collocates" in model.arrays else set()
    )

    def kind_of(row: int, other: int, score: float) -> str | None:
        word, twin = keys[row], keys[other]
        if (word, twin) in forms or (twin, word) in forms:
            return "form"
        if _plain(word) == _plain(twin) and len(word) >= SHORTEST_MISSPELT - 1:
            return "spelling"
        places = (list(near[first]).index(second) for first, second in ((row, other), (other, row)))
        if max(places) >= CLOSEST or (min(row, other), max(row, other)) in side_by_side:
            return None
        taught = _teachers_cosine(model, row, other)
        if (
            min(len(word), len(twin)) >= SHORTEST_MISSPELT
            and word[:2] == twin[:2]
            and OSA.distance(word, twin) == 1
        ):
            is_slip = model.counts is not None and RARER * model.counts[row] <= model.counts[other]
            is_slip &= len(word) != len(twin) or sorted(word) == sorted(twin)  # not "capitol, capital"
            is_inside = word[-1] == twin[-1]  # a change at the end makes another word: "reside, resider"
            return "spelling" if is_inside and (is_slip or taught >= SPELLING_COSINE) else None
        if taught < TEACHER_COSINE or score < FUSED_COSINE or _share_an_end(word, twin):
            return None
        return (
            "synonym"
            if taught - CONTEXT_PENALTY * _context_cosine(model, row, other) >= LEAST_SYNONYMY
            else None
        )

    return [pair._replace(kind=kind) for pair in mutual if (kind := kind_of(*pair[:3]))]


def _stop_words(model: Model) -> set[str]:
    """Of the language that has most of the first words on its list."""
    first = {key.lower() for key in model.vocabulary[:100]}
    lists = (stopwordsiso.stopwords(language) for language in sorted(stopwordsiso.langs()))
    best = max(lists, key=lambda words: len(words & first))
    return best if len(best & first) >= 5 else set()


def _forms(pairs: list[tuple[str, str]]) -> set[tuple[str, str]]:
    """The pairs that differ by endings that many others differ by."""
    by_endings: dict[tuple[str, ...], dict[tuple[str, str], str]] = {}
    for pair in pairs:
        if endings := _endings(*pair):
            by_endings.setdefault(endings, {})[pair] = pair[0][Prefix.similarity(*pair) - 1]
    least, forms = max(FEWEST_PAIRS, LEAST_SHARE * max(map(len, by_endings.values()), default=0)), set()
    for last_letters in (each for each in by_endings.values() if len(each) >= least):
        # An ending may belong after one letter: "use, used" are forms, and "car, card" are not.
        [(usual, count)] = Counter(last_letters.values()).most_common(1)
        is_bound = count >= BOUND_SHARE * len(last_letters)
        forms |= {pair for pair, letter in last_letters.items() if letter == usual or not is_bound}
    return forms


def _endings(word: str, other: str) -> tuple[str, ...] | None:
    stem = Prefix.similarity(word, other)
    if stem < SHORTEST_STEM or max(len(word), len(other)) - stem > LONGEST_ENDING:
        return None
    return tuple(sorted((word[stem:], other[stem:])))


def _plain(word: str) -> str:
    """Without Latin accents, hyphens or spaces."""
    return regex.sub(rf"[\u0300-\u036f\-{PHRASE_JOINER}]", "", unicodedata.normalize("NFD", word))


def _share_an_end(word: str, other: str) -> bool:
    shared = max(Prefix.similarity(word, other), Postfix.similarity(word, other))
    return shared >= min(SHARED_LETTERS, len(word), len(other))


def _teachers_cosine(model: Model, row: int, other: int) -> float:
    """0 with no teacher, or where the corpus uses a word in a sense of its own."""
    vocabulary = model.text_vocabulary
    if not vocabulary or model.arrays["teacher_trust"][[row, other]].min() < 0.5:
        return 0
    places = [vocabulary.row_of(key) or 0 for key in model.vocabulary.keys_of([row, other])]
    first, second = unit_rows(model.arrays["text_rows"][places].astype(np.float32))
    return float(first @ second)


def _context_cosine(model: Model, row: int, other: int) -> float:
    if "tree_parents" in model.arrays:
        return 0.3  # tree nodes say nothing of it, so this is the usual one
    sides = (model.arrays[name] for name in ("input_rows", "output_rows"))
    inputs, outputs = (
        unit_rows(unit_rows(side[[row, other]]) - unit_rows(side[:: -(-len(side) // 200)]).mean(axis=0))
        for side in sides
    )
    return float(inputs[0] @ outputs[1] + inputs[1] @ outputs[0]) / 2
