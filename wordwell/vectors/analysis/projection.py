"""A 2-D map of a model's frequent words, of one word's neighbourhood, or of named words, with clusters."""

import math

import numpy as np

from wordwell.progress import Monitor
from wordwell.schema.analysis import MapOptions, Point, WordMap
from wordwell.vectors.analysis.alignment import unit_rows
from wordwell.vectors.analysis.k_means import largest_first, nearest_centres, settled_centres, spread_centres
from wordwell.vectors.analysis.named_words import known_entries
from wordwell.vectors.analysis.tsne import embed, principal_plane
from wordwell.vectors.model import Model
from wordwell.vectors.queries.lookup import Entry, Lookup
from wordwell.vectors.queries.ranking import unit_vector

MOST_COLOURS = 10  # as many as the eye tells apart


def word_map(model: Model, options: MapOptions, monitor: Monitor | None = None) -> WordMap:
    """The same model and options always give the same map."""
    monitor, scores, unknown = monitor or Monitor(), {}, list[str]()
    if not options.word:
        entries = _entries(model, np.flatnonzero(model.index.rankable)[: options.limit])
    elif len(options.word) > 1:
        entries, unknown = known_entries(model, options.word)
    else:
        centre = Lookup(model)(options.word[0])
        own = [] if centre.row is None else [centre.row]  # a word composed from n-grams has no row
        near = model.index.nearest(unit_vector(centre)[None], options.limit, [own])
        entries = [centre, *_entries(model, near.rows[0, near.rows[0] >= 0][: options.limit - 1])]
        scores = dict(zip((entry.key for entry in entries), [1.0, *near.scores[0].tolist()], strict=False))
    places = _place(np.array([entry.vector for entry in entries]), options.method, monitor)
    colours = _colours(places, monitor)
    points = [
        Point(
            word=entry.key,
            x=x,
            y=y,
            cluster=colour,
            count=None if model.counts is None or entry.row is None else model.counts[entry.row],
            score=scores.get(entry.key),
        )
        for entry, (x, y), colour in zip(entries, places.round(4).tolist(), colours, strict=True)
    ]
    return WordMap(word=next(iter(scores), None), clusters=len(set(colours)), points=points, unknown=unknown)


def _entries(model: Model, rows: np.ndarray) -> list[Entry]:
    return [Entry(model.vocabulary[row], model.vectors[row], row) for row in rows.tolist()]


def _place(vectors: np.ndarray, method: str, monitor: Monitor) -> np.ndarray:
    if len(vectors) < 2:
        return np.zeros((len(vectors), 2))
    units = unit_rows(vectors)
    places = (
        principal_plane(units.astype(np.float64)).T if method == "pca" else embed(units, monitor)
    ).astype(np.float64)
    places -= (places.min(axis=0) + places.max(axis=0)) / 2
    return places / (np.abs(places).max() or 1)


def _colours(places: np.ndarray, monitor: Monitor) -> list[int]:
    """k-means on the map itself, so that each colour is one patch. Seeds are spread farthest first."""
    if not len(places):
        return []
    colours = min(MOST_COLOURS, round(math.sqrt(len(places) / 3)))
    centres = settled_centres(
        places, spread_centres(places, colours, lambda gaps: int(gaps.argmax()), monitor), False, monitor
    )
    return largest_first(nearest_centres(places, centres, monitor)).tolist()
