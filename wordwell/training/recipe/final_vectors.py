"""From trained weights to what a model serves and stores."""

import dataclasses
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from wordwell.training.kernel.buffers import BIAS_INPUT
from wordwell.training.kernel.sampling import noise_probability
from wordwell.training.recipe import fusion
from wordwell.training.recipe.collocates import Collocates
from wordwell.training.recipe.defaults import ResolvedOptions
from wordwell.training.recipe.diagnosis import diagnose
from wordwell.training.recipe.rare_phrases import blend_with_words
from wordwell.training.recipe.setup import Setup
from wordwell.training.recipe.text_weights import text_weights
from wordwell.training.team import Team
from wordwell.training.trainer import Outcome
from wordwell.training.weights import Weights
from wordwell.vectors.model import Model, ModelContents

LISTED_KEYS = 1000  # of those that got no training; the report must stay small
_COMBINATIONS: dict[str, Callable[[NDArray, NDArray], NDArray]] = {
    "input": lambda inputs, _: inputs.copy(),
    "average": lambda inputs, outputs: (inputs + outputs) / 2,
    "concat": lambda inputs, outputs: np.hstack([inputs, outputs]),
}


def model_contents(
    setup: Setup,
    weights: Weights,
    outcome: Outcome,
    resolved: ResolvedOptions,
    parent: Model | None,
    team: Team,
) -> ModelContents:
    lexicon = setup.lexicon
    size, trained = len(lexicon.keys), outcome.trained.copy()
    if parent:
        trained |= (lexicon.parent_rows >= 0) & parent.trained[lexicon.parent_rows]
    separates = resolved.vectors == "fused" and not lexicon.corpus.is_sequences
    collocates = team.submit(Collocates, lexicon.corpus.tokens, lexicon.word_of, size) if separates else None
    inputs = weights.means(lexicon.part_starts, lexicon.parts, team)[:, : resolved.dim]
    rows = np.arange(len(setup.visits))[setup.output_rows]
    outputs = weights.means(np.arange(len(rows) + 1), rows, team)[:, : resolved.dim]
    counts = lexicon.counts if lexicon.served_counts is None else lexicon.served_counts
    if resolved.vectors == "fused":
        by_word = fusion.word_weights(counts, trained)
        sides = [fusion.standardized(side, by_word, resolved.center, team) for side in (inputs, outputs)]
        vectors = fusion.fuse(sides, (1, resolved.output_weight), by_word, resolved.dim)
        if collocates:
            collocates.result().separate(vectors)
    else:
        vectors = _COMBINATIONS[resolved.vectors](inputs, outputs)
        if resolved.center:
            vectors -= np.mean(vectors, axis=0, dtype=np.float64, where=trained[:, None]).astype(np.float32)
    warnings = [*lexicon.corpus.warnings, *diagnose(setup, vectors, outcome)]
    if lexicon.corpus.pipeline.phrases and not resolved.subwords:  # n-grams tie a phrase to its words already
        if lexicon.served_counts is None:  # an imported parent's phrases stay as they are
            counts = np.where(lexicon.parent_rows >= 0, np.inf, lexicon.counts)
        blend_with_words(vectors, lexicon.keys, counts, trained)

    arrays = {"input_rows": inputs, "output_rows": outputs}
    if not lexicon.corpus.is_sequences:
        arrays["text_weights"] = text_weights(counts, lexicon.corpus)
    if resolved.position_weights:
        arrays["position_weights"] = weights.read(setup.position_rows)[:, : resolved.dim]
    if resolved.is_tied:
        # The sampled softmax learns a word's log odds less those of being drawn as noise.
        learnt = BIAS_INPUT * weights.read(setup.output_rows)[:, resolved.dim]
        noise = noise_probability(np.maximum(lexicon.counts, 0.5), resolved.noise_exponent)
        arrays["biases"] = (learnt + np.log(noise)).astype(np.float32)
    if resolved.objective == "hierarchical":
        arrays["tree_parents"] = lexicon.tree
    if resolved.subwords:
        combine, identity = _COMBINATIONS.get(resolved.vectors), np.eye(resolved.dim, dtype=np.float32)
        arrays |= composing_arrays(
            inputs[trained], vectors[trained], combine and combine(identity, 0 * identity)
        )
        arrays["ngram_hashes"] = lexicon.ngrams
        arrays["ngram_vectors"] = weights.read(slice(size, lexicon.input_rows))
    corpus, untrained = lexicon.corpus, np.flatnonzero(~trained)
    read = int(corpus.counts.sum())
    under = int(corpus.counts[(lexicon.word_of < 0) & (corpus.counts < resolved.min_count)].sum())
    report = {
        "corpus": corpus.report,
        "tokens": {
            "read": read,
            "under_min_count": under,
            "over_max_vocab": read - under - int(lexicon.counts.sum()),
            **outcome.tokens,
        },
        "distinct_words": len(corpus.counts),
        "untrained_count": len(untrained),
        "untrained": [lexicon.keys[word] for word in untrained[:LISTED_KEYS]],
    }
    return ModelContents(
        keys=lexicon.keys,
        vectors=vectors,
        pipeline=corpus.pipeline,
        counts=lexicon.served_counts,
        trained=trained,
        options=dataclasses.asdict(resolved) | corpus.pipeline.model_dump(exclude={"opaque", "steps"}),
        loss=outcome.loss,
        held_out_loss=outcome.held_out_loss,
        report=report,
        arrays=arrays,
        warnings=warnings,
    )


def composing_arrays(
    inputs: NDArray, vectors: NDArray, transform: NDArray | None = None
) -> dict[str, NDArray]:
    """How the mean of an unseen word's n-grams becomes a served vector; by least squares, unless told."""
    if transform is None:
        first, second = (rows[: fusion.FITTED_WORDS] for rows in (inputs, vectors))
        transform = np.linalg.lstsq(first - first.mean(axis=0), second - second.mean(axis=0), rcond=1e-3)[0]
    # An unseen word has no output row, so the mean of them stands in; centring moves it with the rest.
    return {
        "ngram_transform": transform,
        "ngram_offset": vectors.mean(axis=0) - inputs.mean(axis=0) @ transform,
    }
