"""Queries that rank the vocabulary: each is turned into vectors, and all go through the one top-k."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from wordwell.errors import WordwellError
from wordwell.schema.queries import AnalogyOptions, AnalogyQuery, Filter, RankOptions, SimilarQuery
from wordwell.vectors.queries.filters import allowed_index
from wordwell.vectors.queries.lookup import Entries, Entry, Lookup, composed_words, matched, matched_keys
from wordwell.vectors.search.index import Ranking
from wordwell.vectors.store.folder import ModelFolder

MOST_UNKNOWN = 20  # of a filter's words that an answer lists: each answer of a batch repeats them
CANCELLED = 1e-6  # a sum shorter than this share of its terms is float32 rounding, not a direction


class Target(NamedTuple):
    """What to search for, and the words that it was made of, which never answer it."""

    vector: np.ndarray
    entries: Entries
    unknown: Sequence[str] = ()  # words of the query that were skipped

    @property
    def excluded(self) -> list[int]:
        return [entry.row for entry in self.entries.values() if entry.row is not None]


NO_FILTER = Filter()


@dataclass(frozen=True, eq=False, repr=False)
class Neighbours(Sequence[tuple[str, float]]):
    """A list of (word, score) pairs, whose columns are there too."""

    words: list[str]
    scores: np.ndarray
    entries: Entries
    unknown: Sequence[str] = ()
    """The words of the query that the model does not know, where the query can do without them."""
    unknown_in_filter: Sequence[str] = ()
    attributes: list[dict[str, str]] | None = None
    """Of each result, from the model's catalogue."""

    @property
    def matched(self) -> dict[str, str]:
        """The key that each query word matched."""
        return matched_keys(self.entries)

    @property
    def composed(self) -> list[str]:
        """The query words whose vectors were composed from character n-grams."""
        return composed_words(self.entries)

    def to_json(self) -> dict[str, Any]:
        fields: dict[str, Any] = {
            "results": [{"word": word, "score": score} for word, score in self],
            **matched(self.entries),
        }
        if self.attributes is not None:
            for result, attributes in zip(fields["results"], self.attributes, strict=True):
                result["attributes"] = attributes
        if self.unknown:
            fields["unknown"] = self.unknown
        if self.unknown_in_filter:
            fields["unknown_in_filter"] = self.unknown_in_filter
        return fields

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


def similar_target(lookup: Lookup, query: SimilarQuery, _: RankOptions) -> Target:
    if query.word is not None:
        return word_target(lookup, query.word)
    if query.vector is not None:
        return _vector_target(lookup.model, query.vector)
    weighted = [
        (term, sign) if isinstance(term, str) else (term.word, sign * term.weight)
        for sign, terms in ((1, query.positive), (-1, query.negative))
        for term in terms or ()
    ]
    return weighted_target(lookup, weighted)


def word_target(lookup: Lookup, word: str) -> Target:
    entry = lookup(word)
    if not np.count_nonzero(entry.vector):
        raise _zero_vector(entry)
    return Target(entry.vector, {word: entry})


def _vector_target(model: ModelFolder, vector: ArrayLike) -> Target:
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
    return Target(target / largest, {})


def weighted_target(lookup: Lookup, weighted: Sequence[tuple[str, float]]) -> Target:
    """The weighted sum of the words' unit vectors."""
    entries = {word: lookup(word) for word, _ in weighted}
    if not all(math.isfinite(weight) for _, weight in weighted):
        raise WordwellError("invalid_request", "Every weight must be a finite number.", param="weights")
    largest = max((abs(weight) for _, weight in weighted), default=0) or 1
    target = np.zeros(lookup.model.manifest.dim)
    for word, weight in weighted:
        target += weight / largest * unit_vector(entries[word])
    return Target(direction(target), entries)


def analogy_target(lookup: Lookup, query: AnalogyQuery, options: AnalogyOptions) -> Target:
    """a is to b as c is to what?"""
    words = query.a, query.b, query.c
    if options.method == "add":
        return weighted_target(lookup, list(zip(words, (-1, 1, 1), strict=True)))
    entries = {word: lookup(word) for word in words}
    return Target(np.array([unit_vector(entries[word]) for word in words]), entries)


def rank_by_cosine(model: ModelFolder, targets: Sequence[Target], options: RankOptions) -> list[Neighbours]:
    return rank(model, targets, options.k, options)


def rank(model: ModelFolder, targets: Sequence[Target], k: int, only: Filter = NO_FILTER) -> list[Neighbours]:
    """The k best words for each target, in shared passes. Either all are 3CosMul analogies, or none is."""
    index, ignored = allowed_index(model, only)
    if not targets:
        return []
    vectors = np.array([target.vector for target in targets])
    search = index.nearest if vectors.ndim == 2 else index.nearest_by_cosmul
    ranking = search(vectors, k, [target.excluded for target in targets], only.min_score)
    return neighbours_of(model, targets, ranking, ignored)


def neighbours_of(
    model: ModelFolder, targets: Sequence[Target], ranking: Ranking, unknown_in_filter: list[str]
) -> list[Neighbours]:
    answers = []
    for place, target in enumerate(targets):
        rows, scores = ranking.rows[place], ranking.scores[place]
        if rows[-1] < 0:
            rows, scores = rows[rows >= 0], scores[rows >= 0]
        words = model.vocabulary.keys_of(rows.tolist())
        answers.append(
            Neighbours(
                words,
                scores,
                target.entries,
                target.unknown,
                unknown_in_filter[:MOST_UNKNOWN],
                model.attributes.of(rows) if model.attributes else None,
            )
        )
    return answers


def unit_vector(entry: Entry) -> np.ndarray:
    vector = entry.vector.astype(np.float64)
    if not (length := math.sqrt(vector @ vector)):
        raise _zero_vector(entry)
    return vector / length


def direction(total: np.ndarray, largest_term: float = 1) -> np.ndarray:
    """A sum of vectors at unit length, unless they cancel."""
    if (length := math.sqrt(total @ total)) <= CANCELLED * largest_term:
        raise no_direction()
    return total / length


def no_direction() -> WordwellError:
    message = "The query has no words, or they cancel out, so it has no direction. Add a word."
    return WordwellError("zero_query", message)


def _zero_vector(entry: Entry) -> WordwellError:
    message = f"The vector of {entry.key!r} is all zeros, so it has no direction. Ask about another word."
    return WordwellError("zero_query", message, word=entry.key)
