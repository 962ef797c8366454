"""A model of items: its rows blended with counts, by settings that held-out events have chosen."""

import dataclasses
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordwell.errors import WordwellError
from wordwell.evaluation.cases import TestSet
from wordwell.evaluation.recommending import baseline_places, questions_of, recommended_places
from wordwell.evaluation.statistics import proportion
from wordwell.progress import Monitor
from wordwell.text.tokens.token_ids import EncodedCorpus
from wordwell.training.items import substitutes
from wordwell.training.items.blend_weights import USUAL_WEIGHTS, fit_weights
from wordwell.training.items.cooccurrence import counted_arrays
from wordwell.training.items.holdout import hold_out
from wordwell.training.recipe.defaults import ResolvedOptions
from wordwell.training.recipe.lexicon import choose_words
from wordwell.vectors.model import Model, ModelContents

WEIGHT_DECAYS = 0.04, 0.012  # dense data wants the lower
FEWEST_CASES, K = 30, 10

TrainRows = Callable[[EncodedCorpus, ResolvedOptions, bool], ModelContents]
"""The last argument says whether this is the final run, which alone shows progress and keeps checkpoints."""


class _Trial(NamedTuple):
    resolved: ResolvedOptions
    weights: NDArray
    report: dict[str, Any]


def train_recommender(
    corpus: EncodedCorpus,
    resolved: ResolvedOptions,
    parent: Model | None,
    train_rows: TrainRows,
    scratch: Path,
    monitor: Monitor,
) -> ModelContents:
    decays = WEIGHT_DECAYS if resolved.weight_decay is None else [resolved.weight_decay]
    settings = [dataclasses.replace(resolved, weight_decay=decay) for decay in decays]
    best = _Trial(settings[0], USUAL_WEIGHTS, {"k": K, "tasks": {}})
    with monitor.stage("choose", len(settings), "trials"):
        rest, test = hold_out(corpus, resolved.ordered, scratch, resolved.seed)
        if len(test) >= FEWEST_CASES:
            best = _choose(rest, test, settings, parent, train_rows, monitor) or best
    contents = train_rows(corpus, best.resolved, True)
    with monitor.stage("save"):
        counted = counted_arrays(corpus, choose_words(corpus, resolved, parent), resolved.ordered, parent)
        contents = _blended(contents, counted, best.weights)
        contents.report["held_out"] = best.report
        if resolved.vectors != "fused":
            return contents
        counts = _counts(contents)
        directions = substitutes.smoothed(dict(contents.arrays), counts, np.asarray(contents.trained))
        return dataclasses.replace(contents, vectors=substitutes.with_doubt(directions, counts, resolved.dim))


def _choose(
    rest: EncodedCorpus,
    test: TestSet,
    settings: list[ResolvedOptions],
    parent: Model | None,
    train_rows: TrainRows,
    monitor: Monitor,
) -> _Trial | None:
    """Settings and weights are chosen on half of the cases, and scored on the other half."""
    choosing, scoring = test.split(0.5, settings[0].seed)
    try:
        counted = counted_arrays(rest, choose_words(rest, settings[0], parent), settings[0].ordered, parent)
        models = [_blended(train_rows(rest, each, False), counted, USUAL_WEIGHTS) for each in settings]
    except WordwellError as error:
        if error.code in ("no_pairs", "no_vocabulary"):  # too little is left, and the usual weights serve
            return None
        raise
    row_of = {key: row for row, key in enumerate(models[0].keys)}
    asked, checked = (questions_of(part.cases, models[0].blend, row_of.get) for part in (choosing, scoring))
    trials = []
    for resolved, model in zip(settings, models, strict=True):
        blend = model.blend.with_weights(fit_weights(asked, model.blend))
        trials.append(((recommended_places(asked, blend, K) < K).sum(), resolved, blend))
        monitor.advance(1)
    _, resolved, blend = max(trials, key=lambda trial: trial[0])
    tasks = {}
    for task in dict.fromkeys(case.label for case in scoring.cases):
        some = [question for question, case in zip(checked, scoring.cases, strict=True) if case.label == task]
        score, interval = proportion(recommended_places(some, blend, K) < K)
        baselines = {
            name: proportion(places < K).score
            for name, places in baseline_places(some, blend, counted, K).items()
        }
        tasks[task] = {"cases": len(some), "model": score, "interval": interval, **baselines}
    return _Trial(resolved, blend.weights, {"k": K, "tasks": tasks})


def _blended(contents: ModelContents, counted: dict[str, NDArray], weights: NDArray) -> ModelContents:
    priors = [contents.arrays["biases"], np.log(_counts(contents) + 0.5), np.log(counted["trend"] + 0.3)]
    arrays = {
        **contents.arrays,
        **counted,
        "blend_weights": weights,
        "blend_priors": np.stack(priors, 1, dtype=np.float32),
    }
    del arrays["trend"]
    return dataclasses.replace(contents, arrays=arrays)


def _counts(contents: ModelContents) -> NDArray:
    return np.ones(len(contents.keys)) if contents.counts is None else contents.counts
