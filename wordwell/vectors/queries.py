"""Queries that rank the vocabulary: each is turned into vectors, and all go through the one top-k."""

import math
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, get_args

import numpy as np
from numpy.typing import ArrayLike

from wordwell.errors import WordwellError
from wordwell.vectors.folder import ModelFolder
from wordwell.vectors.lookup import Entries, Entry, Lookup, composed_words, matched_keys
from wordwell.vectors.search import Index, Ranking

AnalogyMethod = Literal["add", "mul"]
CANCELLED = 1e-6  # a sum shorter than this share of its terms is float32 rounding, not a direction


class Query(NamedTuple):
    """What to search for, and the words that it was made of, which never answer it."""

    target: np.ndarray
    entries: Entries

    @property
    def excluded(self) -> list[int]:
        return [entry.row for entry in self.entries.values() if entry.row is not None]


@dataclass(frozen=True)
class Filter:
    """Which words may answer. Words in the two lists that the model does not know are passed over."""

    allow: Collection[str] | None = None
    deny: Collection[str] | None = None
    min_count: int | None = None
    min_score: float | None = None

    def index_of(self, model: ModelFolder) -> Index:
        if self.allow is None and self.deny is None and self.min_count is None:
            return model.index
        allowed = np.full(model.manifest.words, self.allow is None)
        allowed[_rows_of(model, self.allow)] = True
        allowed[_rows_of(model, self.deny)] = False
        if self.min_count is not None:
            if model.counts is None:
                message = "min_count needs the words' counts, and this model was imported without them."
                raise WordwellError("invalid_request", f"{message} Use allow instead.", param="min_count")
            allowed &= model.counts >= self.min_count
        return model.index.among(allowed)


NO_FILTER = Filter()


@dataclass(frozen=True, eq=False, repr=False)
class Neighbours(Sequence[tuple[str, float]]):
    """A list of (word, score) pairs, whose columns are there too."""

    words: list[str]
    scores: np.ndarray
    entries: Entries

    @property
    def matched(self) -> dict[str, str]:
        """The key that each query word matched."""
        return matched_keys(self.entries)

    @property
    def composed(self) -> list[str]:
        """The query words whose vectors were composed from character n-grams."""
        return composed_words(self.entries)

    def __len__(self) -> int:
        return len(self.words)

    def __iter__(self) -> Iterator[tuple[str, float]]:
        return zip(self.words, self.scores.tolist(), strict=True)

    def __getitem__(self, place: Any) -> Any:
        return (
            list(self)[place] if isinstance(place, slice) else (self.words[place], float(self.scores[place]))
        )

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)

    def __repr__(self) -> str:
        return repr([(word, round(score, 4)) for word, score in self])


def word_query(lookup: Lookup, word: str) -> Query:
    entry = lookup(word)
    if not np.count_nonzero(entry.vector):
        raise _zero_vector(entry)
    return Query(entry.vector, {word: entry})


def vector_query(model: ModelFolder, vector: ArrayLike) -> Query:
    target = np.asarray(vector, np.float64)
    if target.shape != (model.manifest.dim,) or not np.isfinite(target).all():
        raise WordwellError(
            "invalid_request",
            f"A vector for this model is {model.manifest.dim} finite numbers; this one has {target.size}"
            f"{'' if np.isfinite(target).all() else ', with NaN or infinity among them'}.",
            param="vector",
        )
    if not (largest := np.abs(target).max()):
        raise WordwellError("zero_query", "The vector is all zeros, so it has no direction. Send another.")
    return Query(target / largest, {})


def weighted_query(lookup: Lookup, weighted: Sequence[tuple[str, float]]) -> Query:
    """The weighted sum of the words' unit vectors."""
    entries = {word: lookup(word) for word, _ in weighted}
    if not all(math.isfinite(weight) for _, weight in weighted):
        raise WordwellError("invalid_request", "Every weight must be a finite number.", param="weights")
    largest = max((abs(weight) for _, weight in weighted), default=0) or 1
    target = np.zeros(lookup.model.manifest.dim)
    for word, weight in weighted:
        target += weight / largest * unit_vector(entries[word])
    return Query(direction(target), entries)


def analogy_query(lookup: Lookup, a: str, b: str, c: str, method: AnalogyMethod) -> Query:
    """a is to b as c is to what?"""
    check_choice("method", method, AnalogyMethod)
    if method == "add":
        return weighted_query(lookup, [(a, -1), (b, 1), (c, 1)])
    entries = {word: lookup(word) for word in (a, b, c)}
    return Query(np.array([unit_vector(entries[word]) for word in (a, b, c)]), entries)


def rank(model: ModelFolder, queries: Sequence[Query], k: int, only: Filter = NO_FILTER) -> list[Neighbours]:
    """The k best words for each query, in shared passes. Either all are 3CosMul analogies, or none is."""
    index = only.index_of(model)
    if not queries:
        return []
    targets = np.array([query.target for query in queries])
    search = index.nearest if targets.ndim == 2 else index.nearest_by_cosmul
    ranking = search(targets, k, [query.excluded for query in queries], only.min_score)
    return neighbours_of(model, queries, ranking)


def neighbours_of(model: ModelFolder, queries: Sequence[Query], ranking: Ranking) -> list[Neighbours]:
    answers = []
    for place, query in enumerate(queries):
        rows, scores = ranking.rows[place], ranking.scores[place]
        if rows[-1] < 0:
            rows, scores = rows[rows >= 0], scores[rows >= 0]
        answers.append(Neighbours(model.vocabulary.keys_of(rows.tolist()), scores, query.entries))
    return answers


def unit_vector(entry: Entry) -> np.ndarray:
    vector = entry.vector.astype(np.float64)
    if not (length := math.sqrt(vector @ vector)):
        raise _zero_vector(entry)
    return vector / length


def served_vector(entry: Entry, normalize: bool) -> np.ndarray:
    """A float32 copy. A zero vector stays zero."""
    return np.array(unit_vector(entry) if normalize and entry.vector.any() else entry.vector, np.float32)


def check_choice(param: str, value: str, choices: Any) -> None:
    """For callers in Python, whom nothing else holds to a Literal."""
    if value not in get_args(choices):
        raise WordwellError(
            "invalid_request", f"{param} must be {' or '.join(get_args(choices))}.", param=param
        )


def listed(words: str | Iterable[str]) -> list[str]:
    return [words] if isinstance(words, str) else list(words)


def direction(total: np.ndarray, largest_term: float = 1) -> np.ndarray:
    """A sum of vectors at unit length, unless they cancel."""
    if (length := math.sqrt(total @ total)) <= CANCELLED * largest_term:
        raise WordwellError(
            "zero_query", "The query has no words, or they cancel out, so it has no direction. Add a word."
        )
    return total / length


def _zero_vector(entry: Entry) -> WordwellError:
    message = f"The vector of {entry.key!r} is all zeros, so it has no direction. Ask about another word."
    return WordwellError("zero_query", message, word=entry.key)


def _rows_of(model: ModelFolder, words: Collection[str] | None) -> list[int]:
    rows = map(model.row_of, [] if words is None else listed(words))
    return [row for row in rows if row is not None]
