"""From trained weights to what a model serves and stores."""

import dataclasses

from collections.abc import Callable
import numpy as np
from numpy.typing import NDArray
from wordwell.training.recipe import fusion
from wordwell.training.recipe.collocates import Collocates
from wordwell.training.recipe.diagnosis import diagnose

from wordwell.training.recipe.defaults import ResolvedOptions
from wordwell.training.recipe.lexicon import Lexicon
from wordwell.training.recipe.rare_phrases import blend_with_words
from wordwell.training.recipe.setup import Setup
from wordwell.training.kernel.buffers import BIAS_INPUT
from wordwell.training.kernel.sampling import noise_probability
from wordwell.training.trainer import Outcome
from wordwell.training.weights import Weights
from wordwell.vectors.analysis.alignment import rotation_onto
from wordwell.vectors.model import Model, ModelContents

LISTED_KEYS = 1000  # of those that got no training; the report must stay small
_COMBINATIONS: dict[str, Callable[[NDArray, NDArray], NDArray]] = {
    "input": lambda inputs, _: inputs.copy(),
    "average": lambda inputs, outputs: (inputs + outputs) / 2,
    "concat": lambda inputs, outputs: np.hstack([inputs, outputs]),
}


def model_contents(
    setup: Setup, weights: Weights, outcome: Outcome, resolved: ResolvedOptions, parent: Model | None
) -> ModelContents:
    lexicon = setup.lexicon
    size, trained = len(lexicon.keys), outcome.trained.copy()
    if parent:
        trained |= (lexicon.parent_rows >= 0) & parent.trained[lexicon.parent_rows]
    inputs = weights.means(lexicon.part_starts, lexicon.parts)[:, : resolved.dim]
    outputs = weights.read(setup.output_rows)[:, : resolved.dim]
    counts = lexicon.counts if lexicon.served_counts is None else lexicon.served_counts
    if resolved.vectors == "fused":
        by_word = fusion.word_weights(counts, trained)
        sides = [fusion.standardized(side, by_word, resolved.center) for side in (inputs, outputs)]
        vectors = fusion.fuse(sides, (1, resolved.output_weight), by_word, resolved.dim)
        if not lexicon.corpus.is_sequences:
            Collocates(lexicon).separate(vectors)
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
        transform = _transform(resolved, inputs[trained], vectors[trained])
        # An unseen word has no output row, so the mean of them stands in; centring moves it with the rest.
        offset = vectors[trained].mean(axis=0) - inputs[trained].mean(axis=0) @ transform
        arrays |= {
            "ngram_hashes": lexicon.ngrams,
            "ngram_vectors": weights.read(slice(size, lexicon.input_rows)),
            "ngram_transform": transform,
            "ngram_offset": offset,
        }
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
        options=dataclasses.asdict(resolved) | corpus.pipeline.model_dump(exclude={"opaque"}),
        loss=outcome.loss,
        held_out_loss=outcome.held_out_loss,
        report=report,
        arrays=arrays,
        warnings=warnings,
    )


def _transform(resolved: ResolvedOptions, inputs: NDArray, vectors: NDArray) -> NDArray:
    """What becomes of an input row on its own."""
    if resolved.vectors == "fused":
        inputs, vectors = (rows[: fusion.FITTED_WORDS] for rows in (inputs, vectors))
        return np.linalg.lstsq(inputs - inputs.mean(axis=0), vectors - vectors.mean(axis=0), rcond=1e-3)[0]
    identity = np.eye(resolved.dim, dtype=np.float32)
    return _COMBINATIONS[resolved.vectors](identity, 0 * identity)


def aligned(contents: ModelContents, target: Model) -> ModelContents:
    """The same model with its served vectors rotated into the coordinates of `target`."""
    rotation = rotation_onto(contents.keys, contents.vectors, target)
    arrays = dict(contents.arrays)
    for name in {"ngram_transform", "ngram_offset"} & arrays.keys():
        arrays[name] = arrays[name] @ rotation
    report = contents.report | {"rotated_onto": target.id or "a model with no id"}
    return dataclasses.replace(contents, vectors=contents.vectors @ rotation, arrays=arrays, report=report)
