"""A test made from the events themselves: the most recent ones, taken out of what is trained on."""

import dataclasses
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from wordwell.evaluation.cases import HISTORY, Case, TestSet
from wordwell.text.tokens.token_ids import EncodedCorpus
from wordwell.training.items.order import recounted, scratch_copy

MOST_EVENTS = 3_000_000  # the most recent, to choose settings by
RECENT_SHARE = 0.12  # of baskets
MOST_CASES = 2500  # of each task
CUSTOMER_HISTORY = 50


def hold_out(corpus: EncodedCorpus, ordered: bool, scratch: Path, seed: int) -> tuple[EncodedCorpus, TestSet]:
    """The corpus without the events of the test, and the test. A case's label is its task."""
    random, tokens = np.random.default_rng(seed), scratch_copy(corpus.tokens[-MOST_EVENTS:], scratch)
    ends = np.flatnonzero(tokens < 0)
    starts = np.r_[0, ends[:-1] + 1]
    users = corpus.events.users[-len(ends) :] if corpus.events else np.full(len(ends), -1)
    keys = np.array(list(corpus.keys), object)

    def group(number: int | np.integer) -> list[str]:
        return keys[tokens[starts[number] : ends[number]]].tolist()

    kept = np.ones(len(tokens), bool)
    if ordered:
        chosen = random.permutation(np.flatnonzero(ends - starts > 1))[: 2 * MOST_CASES]
        cases = [_case("next_item", group(number)[-1 - _size(random) :]) for number in chosen]
        kept[ends[chosen] - 1] = False
    else:
        timed, count = corpus.events and corpus.events.timed, int(RECENT_SHARE * len(ends))
        is_recent = (np.arange(len(ends)) if timed else random.permutation(len(ends))) >= len(ends) - count
        baskets = np.flatnonzero(is_recent & (ends - starts > 1))
        drawn = random.choice(baskets, min(MOST_CASES, 4 * len(baskets))) if len(baskets) else baskets
        shuffled = [random.permutation(group(number)).tolist() for number in drawn]
        cases = [_case("item", items[-2:]) for items in shuffled]
        cases += [_case("basket", items[-1 - HISTORY :]) for items in shuffled if len(items) > 2]
        for numbers in _returning(users, is_recent, random):
            past, later = (
                [key for each in numbers[is_recent[numbers] == side] for key in group(each)]
                for side in (0, 1)
            )
            if new := sorted(set(later) - set(past)):
                history = tuple(dict.fromkeys(past))[-CUSTOMER_HISTORY:]
                cases.append(
                    Case((history[-1], new[0]), "customer", history=history, also_right=tuple(new[1:]))
                )
        kept, users = np.repeat(~is_recent, ends - starts + 1), users[~is_recent]
    tokens = tokens[kept]
    rest = recounted(corpus, tokens, np.bincount(tokens[tokens >= 0], minlength=len(keys)))
    rest = dataclasses.replace(rest, events=corpus.events and dataclasses.replace(corpus.events, users=users))
    return rest, TestSet("sequences", tuple(case for case in cases if case.words[1] not in case.history))


def _case(task: str, items: list[str]) -> Case:
    return Case((items[-2], items[-1]), task, history=tuple(items[:-1]))


def _size(random: np.random.Generator) -> int:
    """Of a history, so that queries of every length are tried."""
    return int(random.choice([1, HISTORY, CUSTOMER_HISTORY], p=[0.3, 0.4, 0.3]))


def _returning(users: NDArray, is_recent: NDArray, random: np.random.Generator) -> list[NDArray]:
    """The groups of some of the users who have both earlier and recent ones."""
    both = np.intersect1d(users[is_recent], users[~is_recent])
    chosen = np.flatnonzero(np.isin(users, random.permutation(both[both >= 0])[:MOST_CASES]))
    by_user = chosen[np.argsort(users[chosen], kind="stable")]
    return np.split(by_user, np.flatnonzero(np.diff(users[by_user])) + 1) if len(chosen) else []
