"""Where a model's recommendations place the right item, beside those of plain counts and of popularity."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from wordwell.evaluation.cases import Case
from wordwell.vectors.search.blending import Blend


class Question(NamedTuple):
    given: np.ndarray
    right: set[int]


def questions_of(cases: Sequence[Case], blend: Blend, find: Callable[[str], int | None]) -> list[Question]:
    """Unknown items are skipped, as in use."""
    row_of = {
        key: find(key)
        for key in {key for case in cases for key in (*case.history, case.words[1], *case.also_right)}
    }

    def rows(keys: Sequence[str]) -> list[int]:
        return [row for key in keys if (row := row_of[key]) is not None]

    return [
        Question(blend.query(rows(case.history)), set(rows([case.words[1], *case.also_right])))
        for case in cases
    ]


def recommended_places(questions: Sequence[Question], blend: Blend, k: int) -> np.ndarray:
    """Of the first right item among the best `k`, from 0; or infinity."""
    queries = [each.given for each in questions]
    return _places(questions, blend.rank(queries, k, queries).rows.tolist() if queries else [])


def baseline_places(
    questions: Sequence[Question], blend: Blend, arrays: Mapping[str, np.ndarray], k: int
) -> dict[str, np.ndarray]:
    """`counts` is the best on these questions of the usual ways to count: raw or as cosines, and where
    order matters, by the last item or by all."""
    popular = np.argsort(-blend.priors[:, 1], kind="stable")[
        : k + max((len(each.given) for each in questions), default=0)
    ]

    def by_counts(given: np.ndarray, used: np.ndarray, rows: np.ndarray, values: np.ndarray) -> list[int]:
        items, places = np.unique(rows[used], return_inverse=True)
        best = items[
            np.argsort(-np.bincount(places.ravel(), values[used].ravel(), len(items)), kind="stable")
        ]
        barred = {-1, *given.tolist()}
        return [
            item
            for item in dict.fromkeys([*best[: k + len(barred)].tolist(), *popular.tolist()])
            if item not in barred
        ][:k]

    def places(used: slice, rows: np.ndarray, values: np.ndarray) -> np.ndarray:
        return _places(
            questions, [by_counts(each.given, each.given[used], rows, values) for each in questions]
        )

    tables = blend.near, (arrays["raw_rows"], arrays["raw_counts"])
    ways = [
        places(used, *table)
        for used in [slice(None), slice(-1, None)][: 1 + blend.ordered]
        for table in tables
    ]
    return {
        "counts": max(ways, key=lambda way: (way < k).sum()),
        "most_popular": places(slice(0), *blend.near),
    }


def _places(questions: Sequence[Question], answers: Sequence[list[int]]) -> np.ndarray:
    return np.array(
        [
            next((place for place, item in enumerate(found) if item in question.right), np.inf)
            for question, found in zip(questions, answers, strict=True)
        ]
    )
