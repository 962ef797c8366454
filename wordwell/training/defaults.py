"""Chooses the options that the user left out, to suit the corpus."""

import dataclasses
from dataclasses import dataclass
from typing import Any

from wordwell.machine import usable_cores
from wordwell.options import TrainOptions
from wordwell.text.encoding import EncodedCorpus


@dataclass(frozen=True)
class Choices:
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
    deterministic: bool


def choose(options: TrainOptions, corpus: EncodedCorpus, goes_on: bool = False) -> Choices:
    given = options.model_dump(include={field.name for field in dataclasses.fields(Choices)})
    chosen: dict[str, Any] = dict(
        architecture="cbow",
        dim=100,
        window=10,
        epochs=10,
        learning_rate=0.05,
        min_count=5,
        subsample=1e-4,
        negatives=5,
        noise_exponent=0.75,
        vectors="input" if options.objective == "hierarchical" else "average",
        center=options.vectors != "input",
        subwords=False,
        threads=usable_cores(),
        deterministic=False,
        max_vocab=None,
    )
    return Choices(**chosen | {name: value for name, value in given.items() if value is not None})
