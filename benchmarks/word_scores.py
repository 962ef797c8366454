"""Whether a word's neighbours can stand in its place, or only stand beside it."""

from collections import Counter
from pathlib import Path
from statistics import mean

import numpy as np
from xopen import xopen

from wordwell.vectors.model import Model, ModelContents


def nearest(model: Model | ModelContents, words: set[str], k: int) -> dict[str, list[str]]:
    """By plain cosine, so that every contestant is searched alike."""
    keys = model.keys if isinstance(model, ModelContents) else list(model)
    vectors = model.vectors / np.linalg.norm(model.vectors, axis=1, keepdims=True).clip(min=1e-9)
    rows, found = np.flatnonzero([key in words for key in keys]), {}
    for some in np.array_split(rows, 10):
        for row, cosines in zip(some, vectors[some] @ vectors.T, strict=True):
            cosines[row] = -1
            best = np.argpartition(-cosines, k)[:k]
            found[keys[row]] = [keys[each] for each in best[np.argsort(-cosines[best])]]
    return found


def wordnet_scores(model: Model | ModelContents, table: Path) -> tuple[float, float]:
    """Of the 10 nearest, its own forms aside: the share related, and how often one is a synonym."""
    with xopen(table) as file:
        cells = [line.rstrip("\n").split("\t") for line in file][1:]
    known = {word: [set(cell.split()) for cell in rest] for word, *rest in cells}
    shares, hits = [], []
    for word, others in nearest(model, set(known), 20).items():
        forms, synonyms, related = known[word]
        ten = [other for other in others if other not in forms][:10]
        shares.append(len(related.intersection(ten)) / len(ten))
        hits += [not synonyms.isdisjoint(ten)] if synonyms else []
    return mean(shares), mean(hits)


def collocate_share(model: Model, sentences: list[list[str]]) -> float:
    """Of the words ranked 50 to 1,050: how many stand within two tokens of their nearest neighbour at least
    3 times, and in a tenth of the rarer one's occurrences."""
    counts = Counter(word for words in sentences for word in words)
    pairs = Counter(
        frozenset(pair)
        for words in sentences
        for gap in (1, 2)
        for pair in zip(words, words[gap:], strict=False)
    )
    return mean(
        pairs[frozenset((word, other))] >= max(3, min(counts[word], counts[other]) / 10)
        for word, (other,) in nearest(model, set(list(model)[50:1050]), 1).items()
    )
