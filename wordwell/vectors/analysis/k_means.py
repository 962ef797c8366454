"""k-means (Lloyd 1982), in the plane of a map or on the sphere of unit vectors."""

from collections.abc import Callable

import numpy as np

from wordwell.progress import Monitor
from wordwell.vectors.analysis.alignment import blocks, unit_rows

MOST_ROUNDS = 30


def spread_centres(
    points: np.ndarray, k: int, pick: Callable[[np.ndarray], int], monitor: Monitor
) -> np.ndarray:
    """Up to k distinct points. `pick` chooses each by all points' squared distances to those before it."""
    squares = np.vecdot(points, points)
    chosen, gaps = [pick(np.ones(len(points)))], np.full(len(points), np.inf)
    while len(chosen) < k:
        monitor.advance()
        gaps = np.minimum(gaps, squares - 2 * (points @ points[chosen[-1]]) + squares[chosen[-1]])
        gaps[gaps < 1e-5] = 0  # rounding
        if not gaps.any():
            break
        chosen.append(pick(gaps))
    return points[chosen]


def settled_centres(points: np.ndarray, centres: np.ndarray, on_sphere: bool, monitor: Monitor) -> np.ndarray:
    """Each centre goes to the mean of the points that are nearest to it. One with no points is dropped."""
    for _ in range(MOST_ROUNDS):
        members = nearest_centres(points, centres, monitor)
        sizes = np.bincount(members)
        groups = np.split(np.argsort(members, kind="stable"), np.cumsum(sizes[sizes > 0])[:-1])
        means = np.array([points[group].mean(axis=0) for group in groups])
        previous, centres = centres, unit_rows(means) if on_sphere else means
        if np.array_equal(previous, centres):
            break
    return centres


def nearest_centres(points: np.ndarray, centres: np.ndarray, monitor: Monitor) -> np.ndarray:
    """|x − c|² is least where x · c − |c|² / 2 is greatest."""
    halves, found = np.vecdot(centres, centres) / 2, []
    for part in blocks(len(points)):
        monitor.advance()
        found.append((points[part] @ centres.T - halves).argmax(axis=1))
    return np.concatenate(found)


def largest_first(members: np.ndarray) -> np.ndarray:
    """The same clusters, numbered from 0 by falling size."""
    return np.argsort(np.argsort(-np.bincount(members), kind="stable"))[members]
