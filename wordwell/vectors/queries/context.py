"""The words that a model expects beside some words or in a gap, read from its output rows."""

from collections.abc import Sequence

import numpy as np

from wordwell.errors import WordwellError
from wordwell.schema.queries import ContextOptions, ContextQuery, listed
from wordwell.vectors.queries.filters import allowed_index
from wordwell.vectors.queries.lookup import Lookup
from wordwell.vectors.queries.ranking import Neighbours, Target, neighbours_of
from wordwell.vectors.search.index import highest
from wordwell.vectors.store.folder import ModelFolder

PASS_SCORES = 1 << 22  # queries times words in one matrix product


def require_output_rows(model: ModelFolder) -> np.ndarray:
    """The words' counts, if the model has all that predicting a context takes."""
    needed = {"input_rows", "output_rows"}
    if _objective(model) == "hierarchical":
        needed.add("tree_parents")
    if model.counts is None or not needed <= model.arrays.keys():
        raise WordwellError(
            "invalid_request",
            "Contexts are predicted from output rows and counts, which only a model trained by wordwell has; "
            "this one holds vectors alone. Ask for similar words instead, or train a model.",
            param="model",
        )
    return model.counts


def context_target(lookup: Lookup, query: ContextQuery, _: ContextOptions) -> Target:
    """The hidden row that CBOW would have made of the words."""
    model = lookup.model
    require_output_rows(model)
    unknown: list[str] = []
    if query.word is not None:
        words, offsets = list(dict.fromkeys(listed(query.word))), None
    else:
        words, offsets, unknown = _around_the_gap(lookup, query.before or "", query.after or "")
    entries = {word: lookup(word) for word in words}
    for word, entry in entries.items():
        if entry.row is None:  # a composed vector is in the served space, which the output rows do not face
            raise lookup.not_found(word)
    rows = model.arrays["input_rows"][np.array([entries[word].row for word in words])]
    if (weights := model.arrays.get("position_weights")) is not None:
        rows = rows * (
            weights.mean(axis=0) if offsets is None else weights[position_row(offsets, len(weights))]
        )
    return Target(rows.mean(axis=0), entries, unknown)


def _around_the_gap(lookup: Lookup, before: str, after: str) -> tuple[list[str], np.ndarray, list[str]]:
    """The words within a window of the gap, their distances from it, and the unknown words.

    Those are left out before distances are counted, as they were in training.
    """
    model, reach = lookup.model, lookup.model.manifest.options.get("window", 5)
    sides = [
        model.pipeline.tokenize(text, lambda key: model.find(key) is not None) for text in (before, after)
    ]
    unknown = [word for word in dict.fromkeys(sides[0] + sides[1]) if model.find(word) is None]
    left, right = ([word for word in side if model.find(word) is not None] for side in sides)
    left, right = left[-reach:], right[:reach]
    if not (left or right):
        empty = WordwellError("zero_query", "There is no word around the gap. Put some in before or after.")
        raise lookup.not_found(unknown[0]) if unknown else empty
    return left + right, np.r_[-len(left) : 0, 1 : len(right) + 1], unknown


def rank_contexts(model: ModelFolder, targets: Sequence[Target], options: ContextOptions) -> list[Neighbours]:
    """Rank by the probability p of standing beside the word, or by p log(1 + p / f) at frequency f.

    The first favours words that stand beside everything, and the lift p / f alone favours the rarest.
    The product favours what is both likely and telling; the 1 keeps it rising with p where p is under f.
    """
    log_frequencies = np.log(np.maximum(require_output_rows(model), 1) / model.total_count, dtype=np.float32)
    frequencies = np.exp(log_frequencies)
    index, ignored = allowed_index(model, options)
    barred = ~index.rankable
    answers = []
    step = max(1, PASS_SCORES // model.manifest.words)
    for start in range(0, len(targets), step):
        part = targets[start : start + step]
        scores = np.exp(
            log_probabilities(model, np.array([target.vector for target in part]), log_frequencies)
        )
        if options.by == "association":
            scores *= np.log1p(scores / frequencies)
        scores[:, barred] = np.nan
        ranking = highest(scores, options.k, [target.excluded for target in part], options.min_score)
        answers += neighbours_of(model, part, ranking, ignored)
    return answers


def log_probabilities(model: ModelFolder, inputs: np.ndarray, log_frequencies: np.ndarray) -> np.ndarray:
    """log P(word | input row), for each of `inputs` and every word."""
    logits = inputs @ model.arrays["output_rows"].T
    if _objective(model) == "hierarchical":
        return _down_the_tree(logits, model.arrays["tree_parents"])[:, : model.manifest.words]
    if "biases" in model.arrays:
        logits += model.arrays["biases"]
    elif _objective(model) == "negative":
        # Negative sampling learns log P(word | input) less the log of the word's share of the noise.
        logits += model.manifest.options.get("noise_exponent", 0.75) * log_frequencies
    logits -= logits.max(axis=1, keepdims=True)
    return logits - np.log(np.exp(logits).sum(axis=1, keepdims=True))


def _down_the_tree(logits: np.ndarray, parents: np.ndarray) -> np.ndarray:
    """The log probability of reaching each node. Each round doubles the length of path that is summed."""
    words, root = (len(parents) + 1) // 2, int(parents.argmin())
    output_rows, codes = np.divmod(np.maximum(parents, 0), 2)
    logs = -np.logaddexp(0, logits[:, output_rows] * (2 * codes - 1).astype(np.float32))  # code 0: σ(v·u)
    ancestors = words + output_rows
    logs[:, root], ancestors[root] = 0, root
    for _ in range(len(parents).bit_length()):
        if (ancestors == root).all():
            break
        logs += logs[:, ancestors]
        ancestors = ancestors[ancestors]
    return logs


def _objective(model: ModelFolder) -> str:
    return (
        "hierarchical"
        if "tree_parents" in model.arrays
        else model.manifest.options.get("objective", "negative")
    )


def position_row(offsets: np.ndarray, rows: int) -> np.ndarray:
    """Of `rows` position weights, the one for each distance from the centre; to the left is negative."""
    return np.clip(offsets - (offsets > 0) + rows // 2, 0, rows - 1)
