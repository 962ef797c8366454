"""What the kernels are handed: the config, the corpus's tables, and one thread's working memory."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordwell.training.simd.floats import BLOCK, WIDE_STRIP
from wordwell.training.simd.loops import CACHE_LINE, LANES
from wordwell.training.simd.rows import MOST_HIDDEN

NEGATIVE, HIERARCHICAL, SOFTMAX, SAMPLED_SOFTMAX = range(4)
LOSS, PREDICTIONS, TRAINED, ALONE = range(4)  # what a round sums: the last two are tokens
OBJECTIVES = {
    "negative": NEGATIVE,
    "hierarchical": HIERARCHICAL,
    "softmax": SOFTMAX,
    "sampled_softmax": SAMPLED_SOFTMAX,
}

PIECE = 1024  # tokens planned at once: few enough for the plan to stay in the second-level cache
CACHED_OUTPUTS = 64  # output rows updated at once: a line of each must stay in the first-level cache
LOOKAHEAD = 16  # output rows between a prefetch and its use, for each tile of a bundle
BOUNDS = 6  # of the parts of a window
BIAS_INPUT = 0.3  # what a hidden row holds in the bias column, so a bias learns at this², of the rate


# Some hidden rows of a step against all its outputs. The first `own` + 1 of those make up one column.
TILE = np.dtype([(name, np.int64) for name in ("step", "hidden", "rows", "first", "own", "columns", "cell")])


class KernelConfig(NamedTuple):
    cbow: bool
    objective: int
    window: int
    shrink_window: bool
    negatives: int
    left_only: bool  # a window holds only what came before its centre
    weighted: bool  # CBOW multiplies each row of a window by the weights of its position
    learnt_columns: int  # of those weights; the others stay as they are
    position_rate: float
    bias_column: int  # holds an output's bias, or −1
    decay: float  # of a target's row, for each unit of rate
    subwords: bool
    group: int  # examples in one step, at most
    reuse: int  # steps, far apart, that use one draw of noise words
    batch: int  # neighbouring examples whose windows CBOW sums at once; a step takes some that lie far apart
    bundle: int  # tiles that are all scored before any is learnt from, so that their waits overlap
    rated: bool  # rows have rates of their own
    pairwise: bool  # each word of a window makes an example of its own
    simd_per_row: int  # machine vectors in a row


class Tables(NamedTuple):
    """Read by all threads. A token is an id in the corpus, a word an id in the vocabulary, and a place
    the position of a row in the weights."""

    tokens: NDArray
    keep: NDArray  # by token: its chance of being kept, out of 2^31
    word_of: NDArray  # by token
    common_tokens: int  # tokens below this id occur often enough to spare some for the held-out loss
    noise: NDArray
    input_places: NDArray  # by word; with subwords, word w has those from `input_starts[w]` on
    input_starts: NDArray
    output_places: NDArray  # by output row
    path_starts: NDArray
    path_links: NDArray  # 2 · place + code
    rates: NDArray  # by place: a factor on the learning rate
    position_places: NDArray  # for −2 or further, −1, +1, and +2 or further
    window_shares: NDArray  # by size of window: each row's share in CBOW's hidden row
    error_shares: NDArray  # and its share of the error
    trained: NDArray  # by word: 1 once it has been trained


class View(NamedTuple):
    """Where one thread finds a row: the first `private_rows` places are its own copies."""

    shared: int
    private: int
    private_rows: int
    row_bytes: int


class Rounds(NamedTuple):
    """Some rounds of one epoch. A span is `length` tokens of the corpus."""

    starts: NDArray  # by span, as is `rates`
    rates: NDArray
    length: int
    seed: np.uint64
    held_out: np.uint64  # the share of tokens to pass over, out of 2^64
    cuts: NDArray  # the first span of each thread in each round, and the end
    untaken: NDArray  # by cut: a cache line that starts with the next span to be taken from it
    helped: int  # other threads whose spans a thread goes on to, once it has done its own
    rows_due: NDArray  # by round: how many private rows to merge after it
    gain: float  # of a merge
    barrier: NDArray
    sums: NDArray  # by round and thread


class Plan(NamedTuple):
    """One piece of the corpus as steps. An example is a centre word with the window `first` to `last`."""

    words: NDArray  # by position, after subsampling
    sentences: NDArray  # by position: its sentence's number
    sentence_starts: NDArray  # by sentence: its first position
    inputs: NDArray  # by position: the address of its input row
    input_rates: NDArray
    draws: NDArray  # by token of the piece, whether it is kept; later by position, its window's reach
    in_order: NDArray  # the positions that are centres
    centres: NDArray  # by example, as are `firsts` and `lasts`
    firsts: NDArray
    lasts: NDArray
    example_starts: NDArray  # by step, as is `output_starts`
    output_starts: NDArray
    links: NDArray  # by output: 2 · its place, plus 1 where its score should be low
    outputs: NDArray  # by output: its address
    output_rates: NDArray
    signs: NDArray  # by output: +1 where the score should be high, −1 where low
    noise: NDArray  # by group: its noise words
    bits: NDArray  # that those are drawn with


class Scratch(NamedTuple):
    """One step's working rows. A hidden row is what is scored: an input row, or CBOW's mean of them."""

    hidden: NDArray  # addresses, as are `errors`, `ring`, `ring_before` and `parts`
    hidden_rates: NDArray
    hidden_masks: NDArray  # a bit for each example of the step that the hidden row belongs to
    output_masks: NDArray  # those of the last `MOST_HIDDEN` targets of a step, and then for its noise
    tiles: NDArray  # those of a bundle
    window_shares: NDArray  # by example of a batch, as are the next two
    error_shares: NDArray
    bounds: NDArray  # in positions from the first of the batch
    prefixes: int  # the address of a strip for each position of a batch
    owed: int  # the same; all zero between batches
    errors: NDArray
    edges: NDArray  # by position; all zero between steps
    gradient: NDArray  # tile × hidden row × output row
    ring: NDArray  # with subwords: the composed rows of the words now in the window
    ring_before: NDArray
    parts: NDArray
    position_rows: NDArray  # addresses
    memory: NDArray  # what those addresses point into


def new_plan(config: KernelConfig, outputs_per_example: int, any_row: int) -> Plan:
    """Steps read a little past their own outputs, and ignore what they find: at first, `any_row`."""
    positions = PIECE + 2 * config.window + 2
    # Planning stops when a buffer is half full, so each half must hold all that one centre can add.
    examples = 2 * max(PIECE // (1 if config.cbow else 4), 2 * config.window + 1 if config.pairwise else 0)
    outputs = outputs_per_example * (1 if config.objective == SOFTMAX else examples) + 2 * CACHED_OUTPUTS
    return Plan(
        words=np.zeros(positions + 1, np.int32),
        sentences=np.zeros(positions + 1, np.int32),
        sentence_starts=np.zeros(positions + 1, np.int32),
        inputs=np.full(positions + config.batch, any_row, np.int64),
        input_rates=np.ones(positions, np.float32),
        draws=np.zeros(positions, np.uint32),
        in_order=np.zeros(examples + 1, np.int32),
        centres=np.zeros(examples + 1, np.int32),
        firsts=np.zeros(examples + 1, np.int32),
        lasts=np.zeros(examples + 1, np.int32),
        example_starts=np.zeros(examples + 1, np.int32),
        output_starts=np.zeros(examples + 1, np.int32),
        links=np.zeros(outputs, np.int32),
        outputs=np.full(outputs, any_row, np.int64),
        output_rates=np.ones(outputs, np.float32),
        signs=np.zeros(outputs, np.float32),
        noise=np.zeros(examples * config.negatives + BLOCK, np.int32),
        bits=np.zeros(examples * config.negatives, np.uint64),
    )


def new_scratch(config: KernelConfig, outputs_per_example: int, most_parts: int) -> Scratch:
    # Where a window holds only what came before, as many positions again may have no example.
    reach = 2 * config.window + max(config.group, config.batch * (1 + config.left_only)) + 1
    columns = outputs_per_example + config.group + BLOCK
    column_rows = (reach + 1) * WIDE_STRIP // config.simd_per_row + 1
    sizes = [config.batch, MOST_HIDDEN, column_rows, column_rows, *[reach if config.subwords else 0] * 2]
    row_bytes = 4 * LANES * config.simd_per_row
    memory = np.zeros(sum(sizes) * row_bytes + CACHE_LINE, np.uint8)
    addresses = memory.ctypes.data + -memory.ctypes.data % CACHE_LINE + row_bytes * np.arange(sum(sizes))
    means, errors, prefixes, owed, ring, ring_before = np.split(addresses, np.cumsum(sizes)[:-1])
    return Scratch(
        hidden=means if config.cbow else np.zeros(reach, np.int64),
        hidden_rates=np.ones(reach, np.float32),
        hidden_masks=np.ones(reach, np.uint8),
        output_masks=np.array([*1 << np.arange(MOST_HIDDEN)[::-1], *[0xFF] * columns], np.uint8),
        tiles=np.zeros(config.bundle, TILE),
        window_shares=np.zeros(config.batch, np.float32),
        error_shares=np.zeros(config.batch, np.float32),
        bounds=np.zeros(config.batch * BOUNDS, np.uint32),
        prefixes=int(prefixes[0]),
        owed=int(owed[0]),
        errors=errors,
        edges=np.zeros(PIECE + reach + 2, np.uint8),
        gradient=np.zeros(config.bundle * MOST_HIDDEN * columns, np.float32),
        ring=ring,
        ring_before=ring_before,
        parts=np.zeros(max(most_parts, reach), np.int64),
        position_rows=np.zeros(4, np.int64),
        memory=memory,
    )
