"""How well a model predicts held-out sentences: the next item of a sequence, or a word from its window."""

from typing import NamedTuple

import numpy as np

from wordwell.vectors.analysis.alignment import unit_rows
from wordwell.vectors.model import Model

K = 10  # recommendations that may hold the next item
WINDOW = 3  # words to each side
DECOYS = 19  # words of other cases that the right one must beat, so chance is 5%
MOST_GAPS = 20_000


class Prediction(NamedTuple):
    given: list[str]
    answer: str
    decoys: list[str] | None = None  # None for items, where every key competes


def predictions(sentences: list[list[str]], of_items: bool) -> list[Prediction]:
    """The cases in these sentences. An answer that is among the keys given is no test, and is left out."""
    if of_items:
        return [Prediction(items, last) for *items, last in sentences if items and last not in items]
    gaps = [
        (given, words[at])
        for words in sentences
        for at in range(1, len(words), 2 * WINDOW + 1)
        if words[at] not in (given := words[max(0, at - WINDOW) : at] + words[at + 1 : at + 1 + WINDOW])
    ]
    gaps = gaps[:: 1 + len(gaps) // MOST_GAPS]
    draws = np.random.default_rng(0).integers(max(1, len(gaps)), size=(len(gaps), DECOYS)).tolist()
    return [
        Prediction(given, answer, [decoy for at in drawn if (decoy := gaps[at][1]) not in (answer, *given)])
        for (given, answer), drawn in zip(gaps, draws, strict=True)
    ]


def hits(model: Model, cases: list[Prediction]) -> np.ndarray:
    """Whether the model gets each case right. One that it has no keys for is a miss, as in use."""
    rows = {key: model.find(key) for key in {key for case in cases for key in (*case.given, case.answer)}}

    def known(keys: list[str]) -> list[int]:
        return [row for key in keys if (row := rows[key]) is not None]

    def is_hit(case: Prediction) -> bool:
        if rows[case.answer] is None or not (given := known(case.given)):
            return False
        if case.decoys is None:
            return case.answer in _recommended(model, model.vocabulary.keys_of(np.array(given)))
        window = unit_rows(model.vectors[given]).sum(axis=0)
        scores = unit_rows(model.vectors[known([case.answer, *case.decoys])]) @ window
        return bool((scores[0] > scores[1:]).all())

    return np.array(list(map(is_hit, cases)), bool)


def _recommended(model: Model, items: list[str]) -> list[str]:
    return [item for item, _ in model.similar(items[-1], K, deny=items)]
