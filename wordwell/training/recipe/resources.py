"""Fits a run to the machine: how many threads it uses, and whether its memory is to be had."""

import dataclasses

from wordwell.errors import WordwellError
from wordwell.limits import GIB, Limits
from wordwell.text.tokens.token_ids import EncodedCorpus
from wordwell.training.kernel.buffers import new_plan
from wordwell.training.recipe.defaults import ResolvedOptions
from wordwell.training.recipe.lexicon import Words
from wordwell.training.recipe.setup import Setup
from wordwell.training.simd.rows import padded_width
from wordwell.training.weights import busy_rows

REPLICAS = 2  # threads of a deterministic run, at most: each holds every row, and more cost quality
MERGED_ROWS_PER_VISIT = 75_000  # past this, merging all rows takes longer than two threads lose to races
SHORT_RUN = 15e6  # tokens trained, up to which private rows cost under half a second
PRIVATE_BYTES = 16 << 20  # of private rows for each thread of any other run
TOKENS_PER_THREAD = 10_000  # a smaller share of the corpus is done before another thread is of use
SPELLING_ROWS = 2  # for each word: its row as it was, and about one n-gram that it shares
SUBWORD_BYTES, SPELLING_BYTES = 400, 200  # for each character of a word, while its n-grams are sorted
OTHER_BYTES_PER_WORD = 400  # its key, counts, tables and tree path


def bytes_per_word(resolved: ResolvedOptions, ngrams: float, replicas: int = 0) -> int:
    """At the peak, the weights stand beside the copy that is written out, and the served vectors.

    `ngrams` is the number of distinct n-grams for each word.
    """
    rows = 2 + ngrams
    copies = rows * (2 + replicas) + {"concat": 2, "fused": 3}.get(resolved.vectors, 1)
    copies += SPELLING_ROWS * resolved.spelling
    scores = 8 * resolved.threads if resolved.objective == "softmax" else 0
    return int(4 * (copies * padded_width(resolved.row_width) + scores)) + OTHER_BYTES_PER_WORD * (
        1 + 4 * resolved.subwords + 2 * resolved.spelling
    )


def check_memory(
    corpus: EncodedCorpus, words: Words, ngrams: int, resolved: ResolvedOptions, limits: Limits
) -> None:
    each, budget = bytes_per_word(resolved, ngrams / len(words.keys)), limits.job_memory
    if by_character := SUBWORD_BYTES * resolved.subwords + SPELLING_BYTES * resolved.spelling:
        each = max(each, by_character * (2 + sum(map(len, words.keys)) // len(words.keys)))
    if len(words.keys) * each <= budget:
        return
    fitting = max(0, budget // each - int((words.parent_rows >= 0).sum()))
    remedy, fields = "Lower dim", {}
    if 2 <= fitting < len(corpus.counts) and corpus.counts[1] > corpus.counts[fitting]:
        fields = {"min_count": int(corpus.counts[fitting]) + 1}
        remedy = f"Set min_count to {fields['min_count']} or more, lower dim"
    raise WordwellError(
        "not_enough_memory",
        f"{len(words.keys):,} words at dim {resolved.dim} need about {len(words.keys) * each / GIB:.3g} GiB, "
        f"and a job may use {budget / GIB:.3g} GiB. {remedy}, or raise WORDWELL_MAX_JOB_MEMORY_BYTES.",
        **fields,
    )


def share_rows(setup: Setup, resolved: ResolvedOptions, limits: Limits) -> tuple[ResolvedOptions, int]:
    """The resolved with the threads that will really run, and the number of rows that each keeps private."""
    rows, words = len(setup.visits), len(setup.lexicon.keys)
    tokens, ngrams = len(setup.lexicon.corpus.tokens), len(setup.lexicon.ngrams) / words
    threads = min(resolved.threads, max(1, tokens // TOKENS_PER_THREAD))
    row_bytes = 4 * padded_width(resolved.row_width)
    private = min(busy_rows(setup.visits), PRIVATE_BYTES // row_bytes)
    thread_bytes = private * row_bytes + sum(
        array.nbytes for array in new_plan(setup.config, setup.outputs_per_example, 0)
    )
    threads = min(threads, 1 + (limits.job_memory - words * bytes_per_word(resolved, ngrams)) // thread_bytes)
    fits = words * bytes_per_word(resolved, ngrams, REPLICAS) <= limits.job_memory
    is_short = setup.kept_tokens * resolved.epochs <= SHORT_RUN
    as_fast = fits and is_short and threads <= REPLICAS and rows <= MERGED_ROWS_PER_VISIT * setup.visits.sum()
    if resolved.deterministic or (resolved.deterministic is None and as_fast):
        threads, private = min(threads, REPLICAS if fits else 1), rows
    repeats = threads == 1 or private == rows
    return dataclasses.replace(resolved, threads=threads, deterministic=repeats), private
