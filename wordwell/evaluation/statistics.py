"""Scores with their 95% confidence intervals."""

import math
from typing import Any, NamedTuple

import numpy as np

Z = 1.959964  # the normal distribution's 97.5th percentile


class Estimate(NamedTuple):
    score: float
    interval: tuple[float, float]


def proportion(hits: np.ndarray) -> Estimate:
    """The share of true values, with Wilson's interval."""
    size = len(hits)
    if not size:
        return Estimate(0.0, (0.0, 1.0))
    share = float(hits.mean())
    centre = (share + Z**2 / (2 * size)) / (1 + Z**2 / size)
    reach = Z * math.sqrt(share * (1 - share) / size + Z**2 / (4 * size**2)) / (1 + Z**2 / size)
    return Estimate(share, (max(0.0, min(share, centre - reach)), min(1.0, max(share, centre + reach))))


def spearman(first: np.ndarray, second: np.ndarray) -> Estimate:
    """Rank correlation. The interval is Fisher's, with Bonett and Wright's variance (1 + ρ²/2) / (n − 3)."""
    rho = pearson(_ranks(first), _ranks(second))
    if len(first) <= 3:
        return Estimate(rho, (-1.0, 1.0))
    reach = math.tanh(Z * math.sqrt((1 + rho**2 / 2) / (len(first) - 3)))
    # tanh(atanh ρ ± z), written so that ρ = ±1 is no special case
    return Estimate(rho, ((rho - reach) / (1 - rho * reach), (rho + reach) / (1 + rho * reach)))


def pearson(first: np.ndarray, second: np.ndarray) -> float:
    """Linear correlation; 0 where one side does not vary."""
    if len(first) < 2 or first.min() == first.max() or second.min() == second.max():
        return 0.0
    scaled = [values / np.abs(values).max() for values in (first, second)]  # so that no square overflows
    return float(np.corrcoef(*scaled)[0, 1])


def by_label(labels: list[str], covered: np.ndarray, hits: np.ndarray) -> list[dict[str, Any]]:
    """The score of each section or group. `hits` has one value for each covered case."""
    numbers = {label: number for number, label in enumerate(dict.fromkeys(labels))}
    of_case = np.array([numbers[label] for label in labels], np.int64)
    totals, asked, correct = (
        np.bincount(cases, minlength=len(numbers)).tolist()
        for cases in (of_case, of_case[covered], of_case[covered][hits])
    )
    return [
        {
            "name": label,
            "score": correct[at] / asked[at] if asked[at] else None,
            "correct": correct[at],
            "covered": asked[at],
            "total": totals[at],
        }
        for label, at in numbers.items()
    ]


def _ranks(values: np.ndarray) -> np.ndarray:
    """Tied values share their mean rank."""
    _, which, ties = np.unique(values, return_inverse=True, return_counts=True)
    return (np.cumsum(ties) - (ties - 1) / 2)[which]
