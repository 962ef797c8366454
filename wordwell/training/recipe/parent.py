"""Going on from a parent model: the options and the rows that carry over."""

from typing import Any

import numpy as np

from wordwell.errors import WordwellError
from wordwell.schema.base import OptionsT
from wordwell.training.recipe.lexicon import Lexicon
from wordwell.training.weights import Weights
from wordwell.vectors.model import Model
from wordwell.vectors.store.subwords import find_ngrams

INHERITED_OPTIONS = (
    "architecture",
    "window",
    "shrink_window",
    "negatives",
    "noise_exponent",
    "vectors",
    "center",
)


def inherit_options(options: OptionsT, parent: Model) -> OptionsT:
    """Fill what the user left out from the parent, and refuse what its rows could not serve."""
    given = options.model_dump(exclude_unset=True, exclude_none=True)
    before = parent.manifest.options
    needed: dict[str, Any] = {"dim": parent.arrays.get("input_rows", parent.vectors).shape[1]}
    if "output_rows" in parent.arrays:
        needed["objective"] = before.get("objective", "negative")
        inherited = {
            name: before[name] for name in (*INHERITED_OPTIONS, "subwords", "phrases") if name in before
        }
        if parent.pipeline.tokenizer != "words":
            inherited["tokenizer"] = parent.pipeline.tokenizer
        if parent.pipeline.lowercase != (parent.pipeline.tokenizer != "whitespace"):
            inherited["lowercase"] = parent.pipeline.lowercase
    else:  # imported: text is read as its keys seem to have been
        inherited = {"vectors": "input"}
        if sum(key != key.lower() for key in parent.vocabulary[:1000]) > 10:
            inherited["lowercase"] = False
    for name, value in needed.items():
        if given.get(name, value) != value:
            raise WordwellError(
                "invalid_request",
                f"The parent has {name} {value}, and its rows cannot carry over to {given[name]}. "
                f"Leave {name} out.",
                param=name,
            )
    return options.model_copy(update=inherited | needed | given)


def inherit_rows(weights: Weights, lexicon: Lexicon, parent: Model) -> None:
    """Start from the parent's rows, each still meaning the same word, n-gram or tree node."""
    arrays, size = parent.arrays, len(lexicon.keys)
    if len(lexicon.ngrams) and "ngram_hashes" in arrays:
        old = find_ngrams(arrays["ngram_hashes"], lexicon.ngrams)
        weights.write(size + np.flatnonzero(old >= 0), arrays["ngram_vectors"][old[old >= 0]])
    words = np.flatnonzero(lexicon.parent_rows >= 0)
    old = lexicon.parent_rows[words]
    inputs = arrays.get("input_rows", parent.vectors)[old]
    if len(lexicon.ngrams):
        # A word's own row makes up whatever its n-grams lack for their mean to be the parent's vector.
        weights.write(words, np.float32(0))
        inputs -= weights.means(lexicon.part_starts, lexicon.parts)[words]
        inputs *= np.diff(lexicon.part_starts)[words, None]
    weights.write(words, inputs)
    if "tree_parents" in arrays:
        weights.write(lexicon.input_rows + np.arange(len(arrays["output_rows"])), arrays["output_rows"])
    elif "output_rows" in arrays:
        weights.write(lexicon.input_rows + words, arrays["output_rows"][old])
