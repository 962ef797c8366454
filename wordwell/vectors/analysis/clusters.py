"""Splits the whole vocabulary into clusters by cosine, as word2vec.c's `-classes` does."""

import numpy as np

from wordwell.progress import Monitor
from wordwell.schema.analysis import Cluster, ClusterOptions, Clusters
from wordwell.vectors.analysis.alignment import blocks, unit_rows
from wordwell.vectors.analysis.k_means import largest_first, nearest_centres, settled_centres, spread_centres
from wordwell.vectors.model import Model

FITTED_WORDS = 50_000  # the most frequent place the centres; each of the others joins its nearest


def clusters(model: Model, options: ClusterOptions, monitor: Monitor | None = None) -> Clusters:
    """Spherical k-means, from the first centres of k-means++ (Arthur and Vassilvitskii 2007)."""
    monitor, rows = monitor or Monitor(), np.flatnonzero(model.index.rankable)
    if not len(rows):
        return Clusters(results=[])
    units, random = unit_rows(model.vectors[rows[:FITTED_WORDS]]), np.random.default_rng(options.seed)
    first = spread_centres(
        units, options.k, lambda gaps: random.choice(len(gaps), p=gaps / gaps.sum()), monitor
    )
    centres = settled_centres(units, first, True, monitor)
    nearest = [
        nearest_centres(unit_rows(model.vectors[rows[part]]), centres, monitor) for part in blocks(len(rows))
    ]
    members = largest_first(np.concatenate(nearest))
    groups = np.split(rows[np.argsort(members, kind="stable")], np.cumsum(np.bincount(members))[:-1])
    results = []
    for number, group in enumerate(groups):
        monitor.advance()
        words = model.vocabulary.keys_of(group[: options.limit].tolist())
        results.append(Cluster(cluster=number, size=len(group), words=words))
    return Clusters(results=results)
