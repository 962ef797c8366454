"""Continued training from a parent model: the options, rows and coordinates that carry over."""

from typing import Any

import numpy as np

from wordwell.errors import WordwellError
from wordwell.schema.base import OptionsT, parse_options
from wordwell.training.recipe.lexicon import Lexicon
from wordwell.training.kernel.buffers import BIAS_INPUT
from wordwell.training.kernel.sampling import noise_probability
from wordwell.training.recipe.setup import Setup
from wordwell.training.weights import Weights
from wordwell.vectors.model import Model, ModelContents
from wordwell.vectors.store.subwords import find_ngrams

INHERITED_OPTIONS = ("architecture", "window", "shrink_window", "negatives", "noise_exponent", "subwords")


def inherit_options(options: OptionsT, parent: Model) -> OptionsT:
    """Fill what the user left out from the parent, and refuse what its rows could not serve."""
    given = options.model_dump(exclude_unset=True, exclude_none=True)
    before = parent.manifest.options
    needed: dict[str, Any] = {"dim": parent.arrays.get("input_rows", parent.vectors).shape[1]}
    if "output_rows" in parent.arrays:
        needed["objective"] = before.get("objective", "negative")
        inherited = {name: before[name] for name in (*INHERITED_OPTIONS, "center") if name in before}
        inherited |= parent.pipeline.inherited_options()
        if before.get("vectors") in ("input", "concat"):  # else it gets what suits its own algorithm
            inherited["vectors"] = before["vectors"]
        if needed["objective"] == "sampled_softmax":
            inherited["ordered"] = before.get("ordered")
    else:  # imported: text is read as its keys seem to have been
        inherited = {"vectors": "input"}
        if sum(key != key.lower() for key in parent.vocabulary[:1000]) > 10:
            inherited["lowercase"] = False
    if given.get("position_weights"):  # which the parent's architecture may not allow
        inherited.pop("architecture", None)
    for name, value in needed.items():
        if given.get(name, value) != value:
            raise WordwellError(
                "invalid_request",
                f"The parent has {name} {value}, and its rows cannot carry over to {given[name]}. "
                f"Leave {name} out.",
                param=name,
            )
    return parse_options(type(options), inherited | needed | given)


def inherit_rows(weights: Weights, setup: Setup, parent: Model) -> None:
    """Start from the parent's rows, each still meaning the same word, n-gram or tree node."""
    lexicon, arrays, size = setup.lexicon, parent.arrays, len(setup.lexicon.keys)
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
    if "position_weights" in arrays and setup.config.learnt_columns:
        weights.write(setup.position_rows, arrays["position_weights"])
    if setup.config.bias_column >= 0:
        return  # the input rows are the output rows; the biases are soon learnt from the new popularity
    if "tree_parents" in arrays:
        weights.write(lexicon.input_rows + np.arange(len(arrays["output_rows"])), arrays["output_rows"])
    elif "output_rows" in arrays:
        weights.write(lexicon.input_rows + words, arrays["output_rows"][old])


def moves_coordinates(contents: ModelContents, parent: Model) -> bool:
    """Whether a child must be rotated to serve vectors that compare with its parent's.

    Both have the coordinates of the raw rows, unless one was fused or the parent was rotated itself.
    """
    models = contents.options, parent.manifest.options
    own_coordinates = any(each.get("vectors") == "fused" or each.get("teacher") for each in models)
    rotated = parent.manifest.options.get("align_to") or parent.manifest.report.get("rotated_onto")
    return bool(own_coordinates or rotated) and contents.vectors.shape[1] == parent.manifest.dim
