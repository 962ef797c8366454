"""The input side of a step: which hidden rows are scored, and where their errors go."""

from wordwell.compiled.jit import inline
from wordwell.compiled.llvm import at
from wordwell.training.kernel.buffers import KernelConfig, Plan, Scratch, Tables, View
from wordwell.training.kernel.planning import address, rate_of
from wordwell.training.simd.rows import add_to_rows, prefetch, sum_rows

LOOKAHEAD = 6  # examples between an input row's prefetch and the first window that can reach it


@inline
def _mark_windows(plan: Plan, scratch: Scratch, begin: int, end: int) -> tuple[int, int]:
    """The stretch of positions that the windows of examples `begin` to `end` cover.

    Each example's bit is set in `scratch.edges` where its window starts and stops, and around its centre.
    A running exclusive or then gives, for each position, the mask of the windows that it is in.
    """
    first, stop = len(plan.words), 0
    edges = at(scratch.edges, 0)
    for example in range(begin, end):
        left, right = at(plan.firsts, example)[0], at(plan.lasts, example)[0] + 1
        centre, bit = at(plan.centres, example)[0], 1 << (end - 1 - example)
        first, stop = min(first, left), max(stop, right)
        edges[left] ^= bit
        edges[right] ^= bit
        bit *= (left <= centre) & (centre < right)
        edges[centre] ^= bit
        edges[centre + 1] ^= bit
    edges[stop] = 0
    return first, stop


@inline
def window_size(plan: Plan, example: int) -> int:
    first, last = at(plan.firsts, example)[0], at(plan.lasts, example)[0]
    centre = at(plan.centres, example)[0]
    return last - first + 1 - ((first <= centre) & (centre <= last))


@inline
def choose_window_rows(plan: Plan, scratch: Scratch, begin: int, end: int) -> int:
    """Skip-gram: each word of a window predicts the centre. A word in several windows is scored once."""
    first, stop = _mark_windows(plan, scratch, begin, end)
    count = mask = 0
    for position in range(first, stop):
        edge = at(scratch.edges, position)
        mask, edge[0] = mask ^ edge[0], 0
        at(scratch.hidden, count)[0] = at(plan.inputs, position)[0]
        at(scratch.hidden_rates, count)[0] = at(plan.input_rates, position)[0]
        at(scratch.hidden_masks, count)[0] = mask
        count += mask != 0
    return count


@inline
def choose_centre_rows(plan: Plan, scratch: Scratch, begin: int, end: int) -> None:
    """Skip-gram with the full softmax: the centre is scored once, and predicts its whole window."""
    for example in range(begin, end):
        scratch.hidden[example - begin] = plan.inputs[plan.centres[example]]
        scratch.hidden_rates[example - begin] = plan.input_rates[plan.centres[example]]


@inline
def _list_parts(tables: Tables, view: View, scratch: Scratch, word: int) -> int:
    first = tables.input_starts[word]
    count = tables.input_starts[word + 1] - first
    for part in range(count):
        at(scratch.parts, part)[0] = address(view, at(tables.input_places, first + part)[0])
    return count


@inline
def _compose_word(
    config: KernelConfig,
    tables: Tables,
    view: View,
    plan: Plan,
    scratch: Scratch,
    position: int,
    positions: int,
) -> None:
    """Subwords: as a word enters the window, its row in the ring becomes the mean of its parts."""
    slot, count = position % len(scratch.ring), _list_parts(tables, view, scratch, plan.words[position])
    sum_rows(scratch.ring[slot], at(scratch.parts, 0), count, 1 / count, config.simd_per_row)
    sum_rows(scratch.ring_before[slot], at(scratch.ring, slot), 1, -1, config.simd_per_row)
    following = plan.words[min(position + 2, positions - 1)]
    for part in range(tables.input_starts[following], tables.input_starts[following + 1]):
        prefetch(address(view, tables.input_places[part]), config.simd_per_row)


@inline
def release_word(
    config: KernelConfig, tables: Tables, view: View, plan: Plan, scratch: Scratch, position: int
) -> None:
    """Subwords: as a word leaves the window, each of its parts gains all that it learnt, as in fastText."""
    slot, count = position % len(scratch.ring), _list_parts(tables, view, scratch, plan.words[position])
    add_to_rows(scratch.ring[slot], at(scratch.ring_before, slot), 1, config.simd_per_row)
    add_to_rows(scratch.ring_before[slot], at(scratch.parts, 0), count, config.simd_per_row)


@inline
def find_rows(
    config: KernelConfig, tables: Tables, view: View, plan: Plan, scratch: Scratch, positions: int
) -> None:
    """Give each position its input row: its word's, or with subwords a place in the ring."""
    words, rows = at(plan.words, 0), at(plan.inputs, 0)
    for position in range(positions):
        word = words[position]
        rows[position] = at(tables.input_places, tables.input_starts[word] if config.subwords else word)[0]
    for position in range(positions if config.rated else 0):
        at(plan.input_rates, position)[0] = rate_of(tables, rows[position])
    for position in range(positions):
        rows[position] = (
            scratch.ring[position % len(scratch.ring)] if config.subwords else address(view, rows[position])
        )


@inline
def prefetch_inputs(config: KernelConfig, plan: Plan, step: int, positions: int) -> None:
    """Skip-gram: each example asks for a row that will soon come into a window."""
    ahead = config.window + LOOKAHEAD
    for example in range(at(plan.example_starts, step)[0], at(plan.example_starts, step)[1]):
        soon = min(at(plan.centres, example)[0] + ahead, positions - 1)
        prefetch(at(plan.inputs, soon)[0], config.simd_per_row)


@inline
def enter_words(
    config: KernelConfig,
    tables: Tables,
    view: View,
    plan: Plan,
    scratch: Scratch,
    last: int,
    entered: int,
    positions: int,
    learns: bool,
) -> int:
    """Subwords: compose the rows up to position `last`. Returns the new `entered`."""
    while entered <= min(last, positions - 1):
        if learns and entered >= len(scratch.ring):
            release_word(config, tables, view, plan, scratch, entered - len(scratch.ring))
        _compose_word(config, tables, view, plan, scratch, entered, positions)
        entered += 1
    return entered
