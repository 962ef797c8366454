"""Exact t-SNE (van der Maaten and Hinton 2008) for up to a few thousand points. It draws no random number."""

import numpy as np

from wordwell.compiled.jit import kernel
from wordwell.progress import Monitor

PERPLEXITY = 20  # about how many neighbours each point holds on to
# Attraction is exaggerated at first, so that clusters form before they spread: by 4 for 1,000 points.
# The usual 12 would pull a few hundred points into one spot.
POINTS_PER_EXAGGERATION = 250
EARLY_STEPS, STEPS = 100, 450


def embed(units: np.ndarray, monitor: Monitor | None = None) -> np.ndarray:
    """Unit rows as points in the plane, near rows near each other. It starts from their principal axes."""
    size = len(units)
    points = principal_plane(units)
    if size < 4:  # three points lie in a plane as they are
        return points.T
    affinities = _affinities(units)
    points *= 0.01 / max(float(points.std()), 1e-12)
    velocity, gradient, gains = np.zeros_like(points), np.zeros_like(points), np.ones_like(points)
    for step in range(STEPS):
        if monitor:
            monitor.advance()
        early = step < EARLY_STEPS
        exaggeration, momentum = (max(1, size / POINTS_PER_EXAGGERATION), 0.5) if early else (1, 0.8)
        _find_gradient(points[0], points[1], affinities, float(exaggeration), gradient)
        gains = np.where(gradient * velocity < 0, gains + 0.2, gains * 0.8).clip(min=0.01)
        velocity = momentum * velocity - size / 4 * gains * gradient  # the gradient shrinks as 1 / size
        points += velocity
        points -= points.mean(axis=1, keepdims=True)
    return points.T


def principal_plane(units: np.ndarray) -> np.ndarray:
    """A row of x and a row of y: the first two principal components."""
    centred = units - units.mean(axis=0)
    if centred.shape[1] > len(centred):  # decompose the smaller of the two Gram matrices
        spreads, axes = np.linalg.eigh(centred @ centred.T)
        scores = axes * np.sqrt(spreads.clip(min=0))
    else:
        scores = centred @ np.linalg.eigh(centred.T @ centred)[1][:, -2:]
    points = np.zeros((2, len(units)), np.float32)
    points[: scores.shape[1]] = scores.T[::-1][:2]
    return points


def _affinities(units: np.ndarray) -> np.ndarray:
    """The symmetric p_ij, each point's Gaussian as wide as gives it the wanted perplexity."""
    size = len(units)
    perplexity = max(1.5, min(PERPLEXITY, size / 5))
    distances = 1 - units @ units.T
    np.fill_diagonal(distances, np.inf)
    reach = min(size - 1, 4 * PERPLEXITY)  # beyond these, the Gaussian is as good as zero
    nearest = np.argpartition(distances, reach - 1, axis=1)[:, :reach]
    near = np.take_along_axis(distances, nearest, axis=1).astype(np.float64)
    near -= near.min(axis=1, keepdims=True)
    log_precision = np.full((size, 1), 5.0)
    for halving in range(16):
        energy = near * np.exp(log_precision)
        weights = np.exp(-energy)
        total = weights.sum(axis=1, keepdims=True)
        entropy = np.log(total) + (weights * energy).sum(axis=1, keepdims=True) / total
        log_precision += np.where(entropy > np.log(perplexity), 6, -6) / 2**halving
    conditional = np.zeros((size, size), np.float32)
    np.put_along_axis(conditional, nearest, weights / total, axis=1)
    return (conditional + conditional.T) / np.float32(2 * size)


@kernel
def _find_gradient(
    x: np.ndarray, y: np.ndarray, affinities: np.ndarray, exaggeration: float, gradient: np.ndarray
) -> None:
    """Σ_j (p_ij − w_ij / Z) · w_ij · (y_i − y_j), where w_ij = 1 / (1 + |y_i − y_j|²) and Z = Σ w_ij."""
    one = np.float32(1)
    repulsion = np.empty_like(gradient)
    normaliser = 0.0
    for point in range(len(x)):
        pull_x = pull_y = push_x = push_y = total = np.float32(0)
        for other in range(len(x)):
            dx, dy = x[point] - x[other], y[point] - y[other]
            weight = one / (one + dx * dx + dy * dy)
            pull, push = affinities[point, other] * weight, weight * weight
            pull_x, pull_y = pull_x + pull * dx, pull_y + pull * dy
            push_x, push_y = push_x + push * dx, push_y + push * dy
            total += weight
        normaliser += float(total) - 1  # less the point's weight to itself
        gradient[0, point], gradient[1, point] = pull_x, pull_y
        repulsion[0, point], repulsion[1, point] = push_x, push_y
    for axis in range(2):
        for point in range(len(x)):
            gradient[axis, point] = exaggeration * gradient[axis, point] - repulsion[axis, point] / normaliser
