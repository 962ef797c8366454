"""A 2-D map of a model's frequent words, or of one word's neighbourhood, with clusters."""

import math

import numpy as np

from wordwell.progress import Monitor
from wordwell.schema.analysis import Point, WordMap
from wordwell.vectors.analysis.alignment import unit_rows
from wordwell.vectors.analysis.tsne import embed
from wordwell.vectors.model import Model
from wordwell.vectors.queries.lookup import Lookup
from wordwell.vectors.queries.ranking import unit_vector

MOST_POINTS = 1000  # exact t-SNE takes time as the square of this
MOST_CLUSTERS = 10  # as many colours as the eye tells apart
MOST_ROUNDS = 50


def word_map(model: Model, size: int, word: str | None = None, monitor: Monitor | None = None) -> WordMap:
    """Up to `size` words placed by t-SNE. The same model always gives the same map."""
    scores: list[float | None]
    counts: list[int | None] = []
    if word is None:
        rows = np.flatnonzero(model.index.rankable)[:size]
        keys, vectors, scores = model.vocabulary.keys_of(rows), model.vectors[rows], [None] * len(rows)
    else:
        centre = Lookup(model)(word)
        own = [] if centre.row is None else [centre.row]  # a word composed from n-grams has no row
        near = model.index.nearest(unit_vector(centre)[None], size, [own])
        others = near.rows[0, near.rows[0] >= 0][: size - 1]
        keys = [centre.key, *model.vocabulary.keys_of(others)]
        vectors = np.vstack([centre.vector, model.vectors[others]])
        scores = [1.0, *near.scores[0, : len(others)].tolist()]
        rows = np.array([*own, *others], np.int64)
    if model.counts is not None:
        counts = model.counts[rows].tolist()
    counts = [None] * (len(keys) - len(counts)) + counts
    places = _place(vectors, monitor)
    clusters = _clusters(places)
    points = [
        Point(word=key, x=x, y=y, cluster=cluster, count=count, score=score)
        for key, (x, y), cluster, count, score in zip(
            keys, places.round(4).tolist(), clusters, counts, scores, strict=True
        )
    ]
    return WordMap(word=None if word is None else points[0].word, clusters=len(set(clusters)), points=points)


def _place(vectors: np.ndarray, monitor: Monitor | None) -> np.ndarray:
    if len(vectors) < 2:
        return np.zeros((len(vectors), 2))
    places = embed(unit_rows(vectors), monitor).astype(np.float64)
    places -= (places.min(axis=0) + places.max(axis=0)) / 2
    return places / (np.abs(places).max() or 1)


def _clusters(places: np.ndarray) -> list[int]:
    """k-means on the map itself, so that each colour is one patch. Seeds are spread farthest first."""
    if not len(places):
        return []

    def squared_distances(centres: np.ndarray) -> np.ndarray:
        return ((places[:, None] - centres) ** 2).sum(axis=2)

    centres = places[:1]
    while len(centres) < min(MOST_CLUSTERS, round(math.sqrt(len(places) / 3))):
        centres = np.vstack([centres, places[squared_distances(centres).min(axis=1).argmax()]])
    for _ in range(MOST_ROUNDS):
        _, members, sizes = np.unique(
            squared_distances(centres).argmin(axis=1), return_inverse=True, return_counts=True
        )
        previous, centres = (
            centres,
            np.stack([np.bincount(members, axis) / sizes for axis in places.T], axis=1),
        )
        if np.array_equal(previous, centres):
            break
    return np.argsort(np.argsort(-sizes, kind="stable"))[members].tolist()
