"""A test set: the cases that a model is scored on, of one kind."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from wordwell.schema.corpora import Separator
from wordwell.schema.options import TestKind

HISTORY = 10  # items before the last that a recommendation is asked with


class Case(NamedTuple):
    """One analogy (a, b, c, answer), rated pair, member of a group, text, or (previous item, last item)."""

    words: tuple[str, ...]
    label: str = ""  # the analogy's section, or the word's group
    rating: float = 0.0
    history: tuple[str, ...] = ()  # the items that are given, up to the previous one
    also_right: tuple[str, ...] = ()


@dataclass(frozen=True)
class TestSet:
    kind: TestKind
    cases: tuple[Case, ...]
    separator: Separator | None = None
    """What the keys were split at, for sequences that are written as text."""

    def __len__(self) -> int:
        return len(self.cases)

    def split(self, share: float, seed: int) -> tuple["TestSet", "TestSet"]:
        """About `share` of the cases, drawn at random, and the rest.

        Analogy files ask for the same answer many times over. Those questions stay together, so that
        choosing a model on one part gives away none of the other's answers.
        """
        units = [case.words[2:] if self.kind == "analogies" else at for at, case in enumerate(self.cases)]
        distinct = list(dict.fromkeys(units))
        drawn = np.random.default_rng(seed).permutation(len(distinct))[: round(share * len(distinct))]
        first = {distinct[at] for at in drawn}
        parts: dict[bool, list[Case]] = {True: [], False: []}
        for unit, case in zip(units, self.cases, strict=True):
            parts[unit in first].append(case)
        return replace(self, cases=tuple(parts[True])), replace(self, cases=tuple(parts[False]))


def next_item_test(histories: Iterable[Sequence[str]]) -> TestSet:
    """A `sequences` test of each history's last item.

    No item is its own neighbour, so a history that ends in a repeat is left out.
    """
    cases = (
        Case((keys[-2], keys[-1]), history=tuple(keys[-1 - HISTORY : -1]))
        for keys in histories
        if keys[-2] != keys[-1]
    )
    return TestSet("sequences", tuple(cases))
