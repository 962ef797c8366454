"""Ridge regression on sparse features, in memory that follows their number and not its square."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from wordwell.progress import Monitor

ROUNDS = 25


def ridge_regression(bags: csr_array, targets: NDArray, ridge: float, monitor: Monitor) -> NDArray:
    """Solves (BᵀB + ridge) X = Bᵀ targets for all columns at once, by conjugate gradients."""
    transposed = bags.T.tocsr()
    diagonal = (transposed**2).sum(axis=1)[:, None] + np.float32(ridge)
    residual = transposed @ targets
    solution, direction, before = np.zeros_like(residual), np.zeros_like(residual), np.float32(1)
    for _ in range(ROUNDS):
        scaled = residual / diagonal
        size = np.einsum("ij,ij->j", residual, scaled) + np.float32(1e-20)
        direction, before = scaled + size / before * direction, size
        image = transposed @ (bags @ direction) + np.float32(ridge) * direction
        step = size / (np.einsum("ij,ij->j", direction, image) + np.float32(1e-20))
        solution += step * direction
        residual -= step * image
        monitor.advance(1)
    return solution
