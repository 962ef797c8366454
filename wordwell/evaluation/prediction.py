"""How well a model predicts held-out sentences: the next item of a sequence, or a word from its window."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from wordwell.evaluation.cases import HISTORY
from wordwell.vectors.analysis.alignment import unit_rows
from wordwell.vectors.model import Model

K = 10  # recommendations that may hold the next item
WINDOW = 3  # words to each side
DECOYS = 19  # words of other cases that the right one must beat
SUBSAMPLE = 1e-4
MOST_CASES = 10_000  # about: each sentence gives one at least


class Prediction(NamedTuple):
    given: list[str]
    answer: str
    decoys: list[str] | None = None  # None for items, where every key competes


def predictions(sentences: list[list[str]], of_items: bool) -> list[Prediction]:
    """The cases in these sentences. An answer that is among the keys given is no test, and is left out."""
    random = np.random.default_rng(0)
    sentences = sentences if of_items else _subsampled(sentences, random)
    before, after = (HISTORY, 0) if of_items else (WINDOW, WINDOW)
    step = 1 + sum(map(len, sentences)) // MOST_CASES
    cases = [
        Prediction(given, keys[at])
        for keys in sentences
        for at in range(len(keys) - 1, 0, -step)
        if keys[at] not in (given := keys[max(0, at - before) : at] + keys[at + 1 : at + 1 + after])
    ]
    if of_items:
        return cases
    draws = random.integers(max(1, len(cases)), size=(len(cases), DECOYS)).tolist()
    return [
        Prediction(
            given, answer, [decoy for at in drawn if (decoy := cases[at].answer) not in (answer, *given)]
        )
        for (given, answer, _), drawn in zip(cases, draws, strict=True)
    ]


def chance(cases: list[Prediction]) -> float:
    """The hit rate of guessing. Among all items it is as good as none."""
    return float(np.mean([0 if case.decoys is None else 1 / (1 + len(case.decoys)) for case in cases]))


def _subsampled(sentences: list[list[str]], random: np.random.Generator) -> list[list[str]]:
    """As in training: the commonest words say little about their neighbours, and would be most cases."""
    counts = Counter(word for words in sentences for word in words)
    most = max(1, SUBSAMPLE * counts.total())
    return [[word for word in words if random.random() ** 2 * counts[word] < most] for words in sentences]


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
    return model.recommend(items, K).words
