"""What the kernels are handed: the config, the corpus's tables, and one thread's working memory."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordwell.training.simd.float8 import BLOCK
from wordwell.training.simd.loops import LANES
from wordwell.training.simd.rows import CACHE_LINE, MOST_HIDDEN

NEGATIVE, HIERARCHICAL, SOFTMAX, SAMPLED_SOFTMAX = range(4)
OBJECTIVES = {"negative": NEGATIVE, "hierarchical": HIERARCHICAL, "softmax": SOFTMAX, "sampled_softmax": SAMPLED_SOFTMAX}

PIECE = 1024  # tokens planned at once: few enough for the plan to stay in the second-level cache
CACHED_OUTPUTS = 64  # output rows updated at once: a line of each must stay in the first-level cache
LOOKAHEAD = 16  # output rows between a prefetch and its use: enough to cover a trip to memory
BIAS_INPUT = 0.3  # what a hidden row holds in the bias column, so a bias learns at this², of the rate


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
    streams: int  # stretches of a piece that the examples of a step are drawn from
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
    position_places: NDArray  # by distance from the centre, from −window to window
    window_shares: NDArray  # by size of window: each row's share in CBOW's hidden row
    error_shares: NDArray  # and its share of the error
    trained: NDArray  # by word: 1 once it has been trained


class View(NamedTuple):
    """Where one thread finds a row: the first `private_rows` places are its own copies."""

    shared: int
    private: int
    private_rows: int
    row_bytes: int


class Plan(NamedTuple):
    """One piece of the corpus as steps. An example is a centre word with the window `first` to `last`."""

    words: NDArray  # by position, after subsampling
    sentences: NDArray  # by position: its sentence's number
    sentence_starts: NDArray  # by sentence: its first position
    inputs: NDArray  # by position: the address of its input row
    input_rates: NDArray
    in_order: NDArray  # the positions that are centres
    centres: NDArray  # by example, as are `firsts` and `lasts`
    firsts: NDArray
    lasts: NDArray
    example_starts: NDArray  # by step, as is `output_starts`
    output_starts: NDArray
    outputs: NDArray  # by output: its address
    output_rates: NDArray
    signs: NDArray  # by output: +1 where the score should be high, −1 where low
    output_masks: NDArray  # by output: a bit for each example of its step that it belongs to
    noise: NDArray  # by group: its noise words


class Scratch(NamedTuple):
    """One step's working rows. A hidden row is what is scored: an input row, or CBOW's mean of them."""

    hidden: NDArray  # addresses, as are `means`, `errors`, `ring`, `ring_before` and `parts`
    hidden_rates: NDArray
    hidden_masks: NDArray  # a bit for each example of the step that the hidden row belongs to
    means: NDArray
    errors: NDArray
    edges: NDArray  # by position; all zero between steps
    gradient: NDArray  # hidden row × output row
    ring: NDArray  # with subwords: the composed rows of the words now in the window
    ring_before: NDArray
    parts: NDArray
    position_rows: NDArray  # addresses, by distance from the centre
    ones: NDArray
    memory: NDArray  # what those addresses point into


def new_plan(config: KernelConfig, outputs_per_example: int, any_row: int) -> Plan:
    """Steps read a little past their own outputs, and ignore what they find: at first, `any_row`."""
    positions = PIECE + 2 * config.window + 2
    # Planning stops when a buffer is half full, so each half must hold all that one centre can add.
    examples = 2 * max(PIECE // (1 if config.streams > 1 else 4), 2 * config.window + 1 if config.pairwise else 0)
    outputs = outputs_per_example * (1 if config.objective == SOFTMAX else examples) + 2 * CACHED_OUTPUTS
    return Plan(
        words=np.zeros(positions + 1, np.int32),
        sentences=np.zeros(positions + 1, np.int32),
        sentence_starts=np.zeros(positions + 1, np.int32),
        inputs=np.zeros(positions, np.int64),
        input_rates=np.ones(positions, np.float32),
        in_order=np.zeros(examples + 1, np.int32),
        centres=np.zeros(examples + 1, np.int32),
        firsts=np.zeros(examples + 1, np.int32),
        lasts=np.zeros(examples + 1, np.int32),
        example_starts=np.zeros(examples + 1, np.int32),
        output_starts=np.zeros(examples + 1, np.int32),
        outputs=np.full(outputs, any_row, np.int64),
        output_rates=np.ones(outputs, np.float32),
        signs=np.zeros(outputs, np.float32),
        output_masks=np.zeros(outputs, np.uint8),
        noise=np.zeros(examples * config.negatives, np.int32),
    )


def new_scratch(config: KernelConfig, outputs_per_example: int, most_parts: int) -> Scratch:
    reach = 2 * config.window + config.group + 1
    sizes = [MOST_HIDDEN, MOST_HIDDEN, *[reach if config.subwords else 0] * 2]
    row_bytes = 4 * LANES * config.simd_per_row
    memory = np.zeros(sum(sizes) * row_bytes + CACHE_LINE, np.uint8)
    addresses = memory.ctypes.data + -memory.ctypes.data % CACHE_LINE + row_bytes * np.arange(sum(sizes))
    means, errors, ring, ring_before = np.split(addresses, np.cumsum(sizes)[:-1])
    return Scratch(
        hidden=np.zeros(reach, np.int64),
        hidden_rates=np.ones(reach, np.float32),
        hidden_masks=np.zeros(reach, np.uint8),
        means=means,
        errors=errors,
        edges=np.zeros(PIECE + reach + 2, np.uint8),
        gradient=np.zeros(MOST_HIDDEN * (outputs_per_example + config.group + BLOCK), np.float32),
        ring=ring,
        ring_before=ring_before,
        parts=np.zeros(max(most_parts, reach), np.int64),
        position_rows=np.zeros(reach, np.int64),
        ones=np.ones(max(most_parts, reach), np.float32),
        memory=memory,
    )
