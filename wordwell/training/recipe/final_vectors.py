"""From trained weights to what a model serves and stores."""

import dataclasses

import numpy as np

from wordwell.training.recipe.defaults import ResolvedOptions
from wordwell.training.recipe.lexicon import Lexicon
from wordwell.training.recipe.rare_phrases import blend_with_words
from wordwell.training.trainer import Outcome
from wordwell.training.weights import Weights
from wordwell.vectors.analysis.alignment import rotation_onto
from wordwell.vectors.model import Model, ModelContents

LISTED_KEYS = 1000  # of those that got no training; the report must stay small


def model_contents(
    lexicon: Lexicon, weights: Weights, outcome: Outcome, resolved: ResolvedOptions, parent: Model | None
) -> ModelContents:
    size, trained = len(lexicon.keys), outcome.trained.copy()
    if parent:
        trained |= (lexicon.parent_rows >= 0) & parent.trained[lexicon.parent_rows]
    inputs = weights.means(lexicon.part_starts, lexicon.parts)
    outputs = weights.read(slice(lexicon.input_rows, None))
    transform: np.ndarray = np.eye(resolved.dim, dtype=np.float32)  # what becomes of an input row on its own
    if resolved.vectors == "average":
        vectors, transform = (inputs + outputs) / 2, transform / 2
    elif resolved.vectors == "concat":
        vectors, transform = np.hstack([inputs, outputs]), np.hstack([transform, 0 * transform])
    else:
        vectors = inputs.copy()
    if resolved.center:
        vectors -= np.mean(vectors, axis=0, dtype=np.float64, where=trained[:, None]).astype(np.float32)
    if lexicon.corpus.pipeline.phrases and not resolved.subwords:  # n-grams tie a phrase to its words already
        counts = lexicon.served_counts
        if counts is None:  # an imported parent's phrases stay as they are
            counts = np.where(lexicon.parent_rows >= 0, np.inf, lexicon.counts)
        blend_with_words(vectors, lexicon.keys, counts, trained)

    arrays = {"input_rows": inputs, "output_rows": outputs}
    if resolved.objective == "hierarchical":
        arrays["tree_parents"] = lexicon.tree
    if resolved.subwords:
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
        warnings=list(corpus.warnings),
    )


def aligned(contents: ModelContents, target: Model) -> ModelContents:
    """The same model with its served vectors rotated into the coordinates of `target`."""
    rotation = rotation_onto(contents.keys, contents.vectors, target)
    arrays = dict(contents.arrays)
    for name in {"ngram_transform", "ngram_offset"} & arrays.keys():
        arrays[name] = arrays[name] @ rotation
    return dataclasses.replace(contents, vectors=contents.vectors @ rotation, arrays=arrays)
