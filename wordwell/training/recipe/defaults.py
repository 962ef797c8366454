"""Chooses the options that the user left out, to suit the corpus."""

import dataclasses
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordwell.errors import WordwellError
from wordwell.machine import usable_cores
from wordwell.schema.options import TrainOptions
from wordwell.text.tokens.token_ids import EncodedCorpus
from wordwell.training.items.order import is_ordered
from wordwell.training.kernel.sampling import keep_probability

REFERENCE_TOKENS = 17_000_000  # the size of corpus that the other sizes' epochs and rates are scaled from
LARGE_TOKENS = 200_000_000  # from which wider vectors pay
SOFTMAX_SCORES = 2e10  # tokens times words times epochs: some tens of seconds
COVERED_SHARE = 0.7  # of the tokens, which min_count should leave in


@dataclass(frozen=True)
class ResolvedOptions:
    """`TrainOptions` with nothing left open: what the trainer uses and the model records."""

    architecture: str
    objective: str
    dim: int
    window: int
    shrink_window: bool
    epochs: int
    learning_rate: float
    schedule: str
    init_scale: float
    rate_exponent: float
    position_weights: bool
    spelling: bool
    weight_decay: float | None  # if None, held-out events choose it
    min_count: int
    max_vocab: int | None
    subsample: float
    negatives: int
    noise_exponent: float
    shared_negatives: bool
    cbow_gradient: str
    vectors: str
    output_weight: float
    center: bool
    ordered: bool
    teacher: str | None
    subwords: bool
    seed: int
    threads: int
    deterministic: bool | None  # if None, the trainer settles it, as it does the threads it can use

    @property
    def is_tied(self) -> bool:
        """One matrix serves as input and output rows, and has a last column of biases."""
        return self.objective == "sampled_softmax"

    @property
    def row_width(self) -> int:
        return self.dim + self.is_tied


def choose(
    options: TrainOptions, corpus: EncodedCorpus, has_parent: bool = False, plain: bool | None = None
) -> ResolvedOptions:
    """`plain` is whether the user named an algorithm, if `options` also hold what a parent handed down."""
    tokens, items = int(corpus.counts.sum()), corpus.is_sequences
    plain = options.names_algorithm if plain is None else plain
    for_items = items and not (plain or options.subwords or options.architecture == "skipgram")
    objective = options.objective or ("sampled_softmax" if for_items else "negative")
    _check_fit(options, objective, items)
    min_count = _min_count(corpus.counts, items) if options.min_count is None else options.min_count
    counts = corpus.counts[: min(options.max_vocab or tokens, max(1, (corpus.counts >= min_count).sum()))]
    ordered = options.ordered
    if ordered is None:
        ordered = (
            is_ordered(corpus)
            if objective == "sampled_softmax"
            else not corpus.events or corpus.events.ordered
        )

    chosen = _plain(options, objective, tokens, counts, items)
    if objective == "sampled_softmax":
        chosen |= _for_items(tokens, ordered)
    elif not (plain or items):
        chosen |= _for_text(options, objective, tokens, counts)
    if has_parent:
        chosen["epochs"] /= 2  # more would learn the new text a little better, and forget more of the old
    if (
        options.cbow_gradient == "mean"
        and chosen["architecture"] == "cbow"
        and chosen["cbow_gradient"] == "sum"
    ):
        chosen["learning_rate"] *= 3
    if objective != "sampled_softmax":  # all noise words push a row at once
        chosen["learning_rate"] *= min(1, 25 / (options.negatives or 1)) ** 0.5
    chosen |= {
        "objective": objective,
        "epochs": max(3 if plain else 2, round(chosen["epochs"])),
        "learning_rate": float(f"{chosen['learning_rate']:.2g}"),
        "min_count": min_count,
        "ordered": ordered,
        "center": options.vectors != "input",
        "threads": usable_cores(),
    }
    names = {each.name for each in dataclasses.fields(ResolvedOptions)}
    left_open: dict[str, Any] = dict.fromkeys(names)
    return ResolvedOptions(**left_open | chosen | options.model_dump(include=names, exclude_none=True))


def _plain(
    options: TrainOptions, objective: str, tokens: int, counts: NDArray, items: bool
) -> dict[str, Any]:
    """The algorithms of word2vec and fastText."""
    # For the same time, CBOW learns more of a language; in the other cases skip-gram does.
    plain_text = objective == "negative" and not items and not options.subwords
    architecture = options.architecture or ("cbow" if plain_text or options.position_weights else "skipgram")
    # A smaller corpus is worth more passes, at a gentler rate. A skip-gram pass does more work.
    smallness = REFERENCE_TOKENS / tokens
    epochs = min(12 * smallness**0.33, 60) * (1 if architecture == "cbow" else 0.5)
    learning_rate = 0.05 if items else min(0.045, max(0.03, 0.045 / smallness**0.1))
    if objective == "hierarchical":
        epochs = min(epochs, 40 if architecture == "cbow" and tokens < 100_000 else 20)
    elif objective == "softmax":
        epochs, learning_rate = min(epochs / 2, max(5, SOFTMAX_SCORES / (tokens * len(counts)))), 0.05
    return {
        "architecture": architecture,
        "dim": 100 if tokens < LARGE_TOKENS else 200,
        "window": 10 if plain_text else 5,
        "shrink_window": True,
        "epochs": epochs,
        "learning_rate": learning_rate,
        "init_scale": 1,
        "rate_exponent": 0,
        "position_weights": False,
        "spelling": False,
        "weight_decay": 0,
        "subsample": _subsample(counts, *((1e-3, 0.85) if items else (5e-5, 0.5))),
        "negatives": 10 if items else 7,
        "noise_exponent": 0.0 if items else 0.5 if options.subwords else 0.75,
        "cbow_gradient": "sum",
        # Output rows know nothing of spelling, so averaging them in would undo much of what subwords learn.
        "vectors": "input" if objective == "hierarchical" or options.subwords else "average",
        # Output rows add what a word is about, but in a small corpus mostly what stands beside it.
        "output_weight": round(float(np.interp(np.log10(tokens), (5, 6), (0.65, 0.9))), 2),
        "subwords": False,
    }


def _for_text(options: TrainOptions, objective: str, tokens: int, counts: NDArray) -> dict[str, Any]:
    """What finds the best substitutes soonest. It learns a small corpus by heart in a few epochs more."""
    smallness, cbow = REFERENCE_TOKENS / tokens, options.architecture != "skipgram"

    def by_size(small: float, large: float) -> float:
        return float(f"{np.interp(np.log10(tokens), (6, 7), (small, large)):.2g}")

    chosen = {
        "init_scale": by_size(35, 55),
        "rate_exponent": by_size(0.15, 0.25),
        "spelling": not options.subwords,
    }
    if objective != "negative" or not cbow:  # handed down by a parent
        return chosen | {"epochs": 5} | ({"vectors": "fused"} if objective != "hierarchical" else {})
    return chosen | {
        "architecture": "cbow",
        "dim": 128 if tokens < LARGE_TOKENS else 192,
        "window": 10,
        "shrink_window": False,
        "epochs": min(7 * smallness ** (0.1 if smallness > 1 else 0.33), 40),
        "learning_rate": by_size(0.045, 0.035),
        "subsample": _subsample(counts, float(np.clip(1e-4 * smallness**0.5, 5e-5, 3e-4)), 0.5),
        "position_weights": True,
        "negatives": 7,  # with the target, they fill a block of scores
        "noise_exponent": 0.5,
        "vectors": "input" if options.subwords else "fused",
        "output_weight": round(float(np.interp(np.log10(tokens), (5, 6, 7), (0.65, 0.9, 0.95))), 2),
    }


def _for_items(tokens: int, ordered: bool) -> dict[str, Any]:
    return {
        "architecture": "cbow",
        "window": 20,
        "epochs": min(30, 20 * (400_000 / tokens) ** 0.33),
        "learning_rate": 0.05,
        "init_scale": 3,
        "position_weights": ordered,
        "weight_decay": None,
        "subsample": 0,
        "negatives": 28,
        "noise_exponent": 0.75,
        "cbow_gradient": "mean",
        "vectors": "fused",
    }


def _check_fit(options: TrainOptions, objective: str, items: bool) -> None:
    misfits = {
        "spelling": (items, "The spelling of an item's key says nothing about the item"),
        "teacher": (items, "A teacher knows words, and not the keys of items"),
        "weight_decay": (objective != "sampled_softmax", "It is for objective=sampled_softmax"),
    }
    if options.ordered is False and not items:
        message = "ordered: text always has an order. Leave it out, or upload with format=sequences."
        raise WordwellError("invalid_request", message, param="ordered")
    for name, (misfit, reason) in misfits.items():
        if misfit and getattr(options, name):
            raise WordwellError("invalid_request", f"{name}: {reason}. Leave it out.", param=name)


def _min_count(counts: NDArray, items: bool) -> int:
    """Every item is wanted. Words need 5: fewer if that drops much of the text, more in a huge one."""
    tokens = counts.sum()
    if items:
        return 1
    usual = max(5, round(5 * (tokens / 50_000_000) ** 0.5))
    for least in range(usual, 1, -1):
        if counts[counts >= least].sum() >= COVERED_SHARE * tokens and counts[1:2].sum() >= least:
            return least
    return 1 if tokens < 10_000 else 2


def _subsample(counts: NDArray, lowest: float, kept_share: float) -> float:
    """The lowest threshold from `lowest` up that keeps `kept_share` of the tokens.

    In a small vocabulary every word is frequent, and the usual threshold would leave little to train on.
    """
    thresholds = (float(f"{lowest * 1.5**step:.1g}") for step in range(30))
    return next(
        t for t in thresholds if (counts * keep_probability(counts, t)).sum() >= kept_share * counts.sum()
    )
