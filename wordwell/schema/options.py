"""Every training option, with its default, bounds and help. Each interface derives its own from here."""

from typing import Literal, Self

from pydantic import model_validator

from wordwell.schema.base import option
from wordwell.schema.corpora import TokenOptions

TestKind = Literal["analogies", "pairs", "groups", "sequences", "texts"]


class TrainOptions(TokenOptions):
    """How to train. What is left out is chosen to suit the corpus, and the model records the choice."""

    architecture: Literal["skipgram", "cbow"] | None = option(
        "Predict the window from its centre word, or the centre word from its window."
    )
    objective: Literal["negative", "hierarchical", "softmax", "sampled_softmax"] | None = option(
        "Negative sampling, hierarchical softmax, the full softmax (for small vocabularies), "
        "or the sampled softmax (for items)."
    )
    dim: int | None = option("Numbers in each vector.", ge=1)
    window: int | None = option("How many words the window reaches to each side.", ge=1, le=1000)
    shrink_window: bool | None = option("Draw the reach from 1 to `window` at each position.")
    epochs: int | None = option("Passes over the corpus.", ge=1, le=10_000)
    learning_rate: float | None = option("The first step size.", gt=0, le=2)
    schedule: Literal["linear", "constant"] = option("The step size falls to zero, or stays.", "linear")
    init_scale: float | None = option("Input rows start within ± half of this over `dim`.", gt=0, le=1000)
    rate_exponent: float | None = option("Rarer rows take larger steps, by this power; 0 is off.", ge=0, le=1)
    position_weights: bool | None = option("CBOW learns weights for the positions nearest to the centre.")
    spelling: bool | None = option("Words that are spelt alike share some of what they learn.")
    weight_decay: float | None = option(
        "With the sampled softmax, how hard rows are drawn to zero.", ge=0, le=1
    )
    min_count: int | None = option("Leave out words that occur less often.", ge=1, le=2**40)
    max_vocab: int | None = option("Keep only this many of the most frequent words.", ge=2, le=2**31 - 1)
    subsample: float | None = option("Thin out words more frequent than this; 0 is off.", ge=0, lt=1)
    negatives: int | None = option("Noise words for each prediction.", ge=1, le=1000)
    noise_exponent: float | None = option("Draw noise in proportion to count to this power.", ge=-2, le=2)
    shared_negatives: bool = option("Share noise words across a window; off draws for every pair.", True)
    cbow_gradient: Literal["mean", "sum"] | None = option(
        "Give each context row its share of the error (the true gradient), or all of it."
    )
    vectors: Literal["input", "average", "concat", "fused"] | None = option(
        "Serve the input rows; their average with the output rows; both side by side; "
        "or both, cut back to `dim` by principal components."
    )
    output_weight: float | None = option("With fused vectors, the weight of the output rows.", ge=0, le=10)
    center: bool | None = option("Take the mean vector off what is served.")
    ordered: bool | None = option(
        "The order within a sequence means something. Found from the data unless set."
    )
    teacher: str | None = option(
        "A pretrained sentence encoder: its name on huggingface.co or, with no service, a folder.",
        min_length=1,
        max_length=1000,
    )
    subwords: bool | None = option("Learn character n-grams, so that unseen words get vectors.")
    seed: int = option("The seed of all random draws.", 1, ge=0, le=2**63 - 1)
    threads: int | None = option("Threads to train on; all usable cores unless set.", ge=1, le=256)
    deterministic: bool | None = option("Give the same arrays for the same corpus, options and threads.")

    @property
    def names_algorithm(self) -> bool:
        """Whoever names one gets it plain, as in the papers."""
        return bool(self.architecture or self.objective)

    @model_validator(mode="after")
    def _options_suit_each_other(self) -> Self:
        tied, skipgram = self.objective == "sampled_softmax", self.architecture == "skipgram"
        clashes = {
            "with objective=hierarchical the output rows are tree nodes, so vectors must be input": (
                self.objective == "hierarchical" and self.vectors not in (None, "input")
            ),
            "with architecture=skipgram there are no position_weights": skipgram and self.position_weights,
            "objective=sampled_softmax is for architecture=cbow, without subwords": (
                tied and (skipgram or self.subwords)
            ),
            "subwords already tie words by their spelling, so leave spelling out": self.subwords
            and self.spelling,
        }
        for reason, clash in clashes.items():
            if clash:
                raise ValueError(reason)
        return self


class TuneOptions(TrainOptions):
    """How to search. Training options that are set stay fixed; the rest are searched."""

    budget_seconds: float = option("Time for the whole search.", 60, ge=1, le=7 * 86_400)
    kind: TestKind | None = option(
        "What the test file holds. With no file, the last item of each sequence is held out."
    )
