"""Every training option, with its default, bounds and help. Each interface derives its own from here."""

from typing import Literal, Self

from pydantic import model_validator

from wordwell.schema.base import option
from wordwell.schema.corpora import TokenOptions

TestKind = Literal["analogies", "pairs", "groups", "sequences"]


class TrainOptions(TokenOptions):
    """How to train. What is left out is chosen to suit the corpus, and the model records the choice."""

    architecture: Literal["skipgram", "cbow"] | None = option(
        "Predict the window from its centre word, or the centre word from its window."
    )
    objective: Literal["negative", "hierarchical", "softmax"] = option(
        "Negative sampling, hierarchical softmax, or the full softmax (for small vocabularies).", "negative"
    )
    dim: int | None = option("Numbers in each vector.", ge=1)
    window: int | None = option("How many words the window reaches to each side.", ge=1, le=1000)
    shrink_window: bool = option("Draw the reach from 1 to `window` at each position.", True)
    epochs: int | None = option("Passes over the corpus.", ge=1, le=10_000)
    learning_rate: float | None = option("The first step size; it falls linearly.", gt=0, le=2)
    min_count: int | None = option("Leave out words that occur less often.", ge=1, le=2**40)
    max_vocab: int | None = option("Keep only this many of the most frequent words.", ge=2, le=2**31 - 1)
    subsample: float | None = option("Thin out words more frequent than this; 0 is off.", ge=0, lt=1)
    negatives: int | None = option("Noise words for each prediction.", ge=1, le=1000)
    noise_exponent: float | None = option("Draw noise in proportion to count to this power.", ge=-2, le=2)
    shared_negatives: bool = option("Share noise words across a window; off draws for every pair.", True)
    cbow_gradient: Literal["mean", "sum"] = option(
        "Give each context row its share of the error (the true gradient), or all of it.", "sum"
    )
    vectors: Literal["input", "average", "concat"] | None = option(
        "Serve the input rows, their average with the output rows, or both side by side."
    )
    center: bool | None = option("Take the mean vector off what is served.")
    subwords: bool | None = option("Learn character n-grams, so that unseen words get vectors.")
    seed: int = option("The seed of all random draws.", 1, ge=0, le=2**63 - 1)
    threads: int | None = option("Threads to train on; all usable cores unless set.", ge=1, le=256)
    deterministic: bool | None = option("Give the same arrays for the same corpus, options and threads.")

    @model_validator(mode="after")
    def _tree_nodes_are_not_words(self) -> Self:
        if self.objective == "hierarchical" and self.vectors not in (None, "input"):
            raise ValueError(
                "with objective=hierarchical the output rows are tree nodes, so vectors must be input"
            )
        return self


class TuneOptions(TrainOptions):
    """How to search. Training options that are set stay fixed; the rest are searched."""

    budget_seconds: float = option("Time for the whole search.", 60, ge=1, le=7 * 86_400)
    kind: TestKind | None = option(
        "What the test file holds. With no file, the last item of each sequence is held out."
    )
