"""Chooses the options that the user left out, to suit the corpus."""

import dataclasses
from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

from wordwell.machine import usable_cores
from wordwell.schema.options import TrainOptions
from wordwell.text.tokens.token_ids import EncodedCorpus
from wordwell.training.kernel.sampling import keep_probability

REFERENCE_TOKENS = 17_000_000  # the size of corpus that the other sizes' epochs and rates are scaled from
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
    min_count: int
    max_vocab: int | None
    subsample: float
    negatives: int
    noise_exponent: float
    shared_negatives: bool
    cbow_gradient: str
    vectors: str
    center: bool
    subwords: bool
    seed: int
    threads: int
    deterministic: bool | None  # if None, the trainer settles it, as it does the threads it can use


def choose(options: TrainOptions, corpus: EncodedCorpus, has_parent: bool = False) -> ResolvedOptions:
    """`has_parent` says that the run starts from a parent's rows."""
    tokens, items = int(corpus.counts.sum()), corpus.is_sequences
    # For the same time, CBOW learns more of a language; in the other cases skip-gram does.
    plain_text = options.objective == "negative" and not items and not options.subwords
    architecture = options.architecture or ("cbow" if plain_text else "skipgram")
    # Output rows know nothing of spelling, so averaging them in would undo much of what subwords learn.
    vectors = options.vectors or (
        "input" if options.objective == "hierarchical" or options.subwords else "average"
    )
    min_count = options.min_count or _min_count(corpus.counts, items)
    counts = corpus.counts[: min(options.max_vocab or tokens, max(1, (corpus.counts >= min_count).sum()))]

    # A smaller corpus is worth more passes, at a gentler rate. A skip-gram pass does more work.
    smallness = REFERENCE_TOKENS / tokens
    epochs = min(12 * smallness**0.33, 100) * (1 if architecture == "cbow" else 0.5)
    learning_rate = 0.05 if items else min(0.045, max(0.03, 0.045 / smallness**0.1))
    if options.objective != "negative":
        epochs = min(epochs, 5 if options.objective == "softmax" and tokens > 100_000 else 20)
    if architecture == "cbow" and options.cbow_gradient == "mean":
        learning_rate *= 3
    learning_rate *= min(1, 25 / (options.negatives or 1)) ** 0.5  # all noise words push a row at once
    if has_parent:
        epochs /= 2  # more would learn the new text a little better, and forget more of the old

    chosen: dict[str, Any] = {
        "architecture": architecture,
        "dim": 100 if tokens < 200_000_000 else 200,
        "window": 10 if plain_text else 5,
        "epochs": max(3, round(epochs)),
        "learning_rate": float(f"{learning_rate:.2g}"),
        "min_count": min_count,
        "max_vocab": None,
        "subsample": _subsample(counts, *((1e-3, 0.85) if items else (5e-5, 0.5))),
        "negatives": 10 if items else 7,
        "noise_exponent": 0.0 if items else 0.5 if options.subwords else 0.75,
        "vectors": vectors,
        "center": options.vectors != "input",
        "subwords": False,
        "threads": usable_cores(),
        "deterministic": None,
    }
    given = options.model_dump(
        include={each.name for each in dataclasses.fields(ResolvedOptions)}, exclude_none=True
    )
    return ResolvedOptions(**chosen | given)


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
