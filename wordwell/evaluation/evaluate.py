"""Scores a model on a test set, always with its coverage and a confidence interval."""

import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from wordwell.evaluation.analogies import answer_analogies
from wordwell.evaluation.candidate import MISSING, Candidate
from wordwell.evaluation.cases import Case, TestSet, next_item_test
from wordwell.evaluation.labelled_texts import score_texts
from wordwell.evaluation.reading import read_test
from wordwell.evaluation.recommending import baseline_places, questions_of, recommended_places
from wordwell.evaluation.statistics import Estimate, by_label, pearson, proportion, spearman
from wordwell.schema.evaluation import Evaluation
from wordwell.vectors.analysis.alignment import blocks
from wordwell.vectors.model import Model, ModelContents, write_model

__all__ = ["Evaluation", "TestSet", "evaluate", "next_item_test", "read_test"]

DEFAULT_CUTOFF = 300_000  # gensim's, so that the two agree when neither is told
EXAMPLES = 10  # of missing words, and of mistakes


@dataclass(frozen=True)
class _Covered:
    """The cases whose words all have rows."""

    candidate: Candidate
    test: TestSet
    mask: np.ndarray  # one value for each case of the test
    cases: list[Case]
    rows: np.ndarray  # for each covered case, the rows of its words
    missing: list[str]  # the words with no row, most used first


def evaluate(
    model: Model | ModelContents,
    test: TestSet,
    *,
    cutoff: int | None = None,
    case_sensitive: bool = False,
    k: int = 10,
) -> Evaluation:
    """Score a stored model, or `ModelContents(keys, vectors, pipeline, counts)` held in memory.

    Only the first `cutoff` rows take part. Word tests use 300,000 and ignore case unless told. A
    `sequences` test sees what `similar` sees, all rows and exact keys first, and looks at the best `k`.
    """
    if test.kind == "texts":
        return _evaluate_texts(model, test)
    of_items = test.kind == "sequences"
    cutoff = cutoff or (None if of_items else DEFAULT_CUTOFF)
    candidate = Candidate(model, cutoff, ignore_case=not (case_sensitive or of_items))
    covered = _cover(candidate, test)
    match test.kind:
        case "analogies":
            metric, (estimate, detail) = "accuracy", _score_analogies(covered)
        case "pairs":
            metric, (estimate, detail) = "spearman", _score_pairs(covered)
        case "groups":
            metric, (estimate, detail) = "accuracy", _score_groups(covered)
        case "sequences":
            recommends = "blend_weights" in model.arrays and not cutoff
            metric, (estimate, detail) = (
                "hit_rate",
                (_score_recommendations if recommends else _score_sequences)(covered, k),
            )
    return Evaluation(
        kind=test.kind,
        metric=metric,
        score=estimate.score,
        interval=estimate.interval,
        coverage=len(covered.cases) / max(1, len(test)),
        covered=len(covered.cases),
        total=len(test),
        missing=covered.missing[:EXAMPLES],
        detail={"vocabulary": len(candidate.keys), **detail},
    )


def _evaluate_texts(model: Model | ModelContents, test: TestSet) -> Evaluation:
    if isinstance(model, ModelContents):  # texts are split and looked up by a stored model
        with tempfile.TemporaryDirectory() as folder:
            write_model(Path(folder), model)
            return _evaluate_texts(Model(folder), test)
    (score, interval), covered, detail = score_texts(model, test.cases)
    shares = {"coverage": covered / len(test), "covered": covered, "total": len(test)}
    return Evaluation(
        kind="texts", metric="accuracy", score=score, interval=interval, missing=[], detail=detail, **shares
    )


def _cover(candidate: Candidate, test: TestSet) -> _Covered:
    uses = Counter(word for case in test.cases for word in case.words)
    row_of = {word: candidate.find(word) for word in uses}
    rows = [[row_of[word] for word in case.words] for case in test.cases]
    mask = np.array([MISSING not in of_case for of_case in rows], bool)
    kept = np.flatnonzero(mask).tolist()
    table = np.array([rows[at] for at in kept] or np.empty((0, 4)), np.int64)
    missing = [word for word, _ in uses.most_common() if row_of[word] == MISSING]
    return _Covered(candidate, test, mask, [test.cases[at] for at in kept], table, missing)


def _score_analogies(covered: _Covered) -> tuple[Estimate, dict[str, Any]]:
    answers = answer_analogies(covered.candidate, covered.rows[:, :3])
    hits = answers == covered.rows[:, 3]
    mistakes = [
        {
            **dict(zip(("a", "b", "c", "expected"), covered.cases[at].words, strict=True)),
            "answer": covered.candidate.keys[answers[at]],
        }
        for at in _spread(~hits & (answers != MISSING))
    ]
    sections = by_label([case.label for case in covered.test.cases], covered.mask, hits)
    return proportion(hits), {"correct": int(hits.sum()), "sections": sections, "mistakes": mistakes}


def _score_pairs(covered: _Covered) -> tuple[Estimate, dict[str, Any]]:
    cosines = _cosines(covered.candidate, covered.rows).astype(np.float64)
    ratings = np.array([case.rating for case in covered.cases])
    estimate = spearman(ratings, cosines)
    return estimate, {"spearman": estimate.score, "pearson": pearson(ratings, cosines)}


def _score_groups(covered: _Covered) -> tuple[Estimate, dict[str, Any]]:
    """A word is right if the nearest other word of the test is in its group."""
    words, which = np.unique(covered.rows[:, 0], return_inverse=True)
    nearest = covered.candidate.neighbours(words, 1, among=words)[which, 0]
    labels = [case.label for case in covered.cases]
    members = set(zip(covered.rows[:, 0].tolist(), labels, strict=True))
    hits = np.array([member in members for member in zip(nearest.tolist(), labels, strict=True)], bool)
    sizes = Counter(label for _, label in members)
    mistakes = [
        {
            "word": covered.cases[at].words[0],
            "group": labels[at],
            "nearest": covered.candidate.keys[nearest[at]],
        }
        for at in _spread(~hits & (nearest != MISSING))
    ]
    return proportion(hits), {
        "chance": sum(sizes[label] - 1 for label in labels) / max(1, len(labels) * (len(words) - 1)),
        "groups": by_label([case.label for case in covered.test.cases], covered.mask, hits),
        "mistakes": mistakes,
    }


def _score_sequences(covered: _Covered, k: int) -> tuple[Estimate, dict[str, Any]]:
    """Is the last item among the `k` nearest to the one before? An unknown item is a miss, as in use."""
    candidate = covered.candidate
    places = np.full(len(covered.test), np.inf)
    places[covered.mask] = _places_among_neighbours(candidate, covered.rows, k)
    by_count = np.arange(len(candidate.keys))  # without counts, a file's order is the best sign of frequency
    if candidate.counts is not None:
        by_count = np.argsort(-candidate.counts[: len(by_count)].astype(np.int64), kind="stable")
    popular = {int(row): place for place, row in enumerate(by_count[:k])}
    last_rows = {item: candidate.find(item) for item in {case.words[1] for case in covered.test.cases}}
    baseline = np.array([popular.get(last_rows[case.words[1]], np.inf) for case in covered.test.cases])
    return proportion(places < k), {
        "k": k,
        "separator": covered.test.separator,
        **_top_k_scores(places, k),
        "most_popular": _top_k_scores(baseline, k),
        "baselines": {"most_popular": proportion(baseline < k).score},
    }


def _score_recommendations(covered: _Covered, k: int) -> tuple[Estimate, dict[str, Any]]:
    """Is the last item among the `k` that are recommended for those before it?"""
    candidate, model = covered.candidate, covered.candidate.model
    questions = questions_of(
        covered.test.cases, model.blend, {key: row for row, key in enumerate(candidate.keys)}.get
    )
    places = recommended_places(questions, model.blend, k)
    baselines = {
        name: _top_k_scores(each, k)
        for name, each in baseline_places(questions, model.blend, model.arrays, k).items()
    }
    return proportion(places < k), {
        "k": k,
        "separator": covered.test.separator,
        **_top_k_scores(places, k),
        **baselines,
        "baselines": {name: scores["hit_rate"] for name, scores in baselines.items()},
    }


def _top_k_scores(places: np.ndarray, k: int) -> dict[str, Any]:
    """`places` count from 0. With one right item, NDCG is 1 / log2(place + 2) within the top k, else 0."""
    hit_rate, interval = proportion(places < k)
    gain = float((1 / np.log2(places[places < k] + 2)).sum())
    return {"hit_rate": hit_rate, "interval": interval, "ndcg": gain / max(1, len(places))}


def _places_among_neighbours(candidate: Candidate, rows: np.ndarray, k: int) -> np.ndarray:
    """For each (query, target), the target's place among the query's `k` neighbours, or infinity."""
    queries, which = np.unique(rows[:, 0], return_inverse=True)
    found = candidate.neighbours(queries, k)[which] == rows[:, 1:2]
    return np.where(found.any(axis=1), found.argmax(axis=1), np.inf)


def _cosines(candidate: Candidate, rows: np.ndarray) -> np.ndarray:
    """The cosine of each case's first two words."""
    parts = [rows[part] for part in blocks(len(rows))] or [rows]
    return np.concatenate(
        [np.vecdot(candidate.units(part[:, 0]), candidate.units(part[:, 1])) for part in parts]
    )


def _spread(mask: np.ndarray) -> list[int]:
    """A few of the marked cases, from all over the test."""
    marked = np.flatnonzero(mask)
    return marked[:: max(1, len(marked) // EXAMPLES)][:EXAMPLES].tolist()
