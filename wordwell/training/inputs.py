"""The input side of a step: which hidden rows are scored, and where their errors go."""

import numpy as np

from wordwell.compiled.jit import inline
from wordwell.compiled.llvm import at
from wordwell.training.blocks import BLOCK, splat, store
from wordwell.training.planning import address
from wordwell.training.rows import add_combination, prefetch, set_combination
from wordwell.training.state import Plan, Recipe, Scratch, Tables, View

SIGNS = np.array([1, -1], np.float32)
MEMBERS = (np.arange(256)[:, None] >> np.arange(8) & 1).astype(np.float32)  # by mask: its bits


@inline
def mark_windows(plan: Plan, scratch: Scratch, begin: int, end: int) -> tuple[int, int]:
    """The stretch of positions that the windows of examples `begin` to `end` cover.

    Each example's bit is set in `scratch.edges` where its window starts and stops, and around its centre.
    A running exclusive or then gives, for each position, the mask of the windows that it is in.
    """
    first, stop = len(plan.words), 0
    edges = at(scratch.edges, 0)
    for example in range(begin, end):
        left, right = at(plan.firsts, example)[0], at(plan.lasts, example)[0] + 1
        centre, bit = at(plan.centres, example)[0], 1 << (example - begin)
        first, stop = min(first, left), max(stop, right)
        edges[left] ^= bit
        edges[right] ^= bit
        bit *= (left <= centre) & (centre < right)
        edges[centre] ^= bit
        edges[centre + 1] ^= bit
    edges[stop] = 0
    return first, stop


@inline
def _next_mask(scratch: Scratch, position: int, mask: int) -> int:
    edge = at(scratch.edges, position)
    mask ^= edge[0]
    edge[0] = 0
    return mask


@inline
def window_size(plan: Plan, example: int) -> int:
    first, centre, last = (
        at(plan.firsts, example)[0],
        at(plan.centres, example)[0],
        at(plan.lasts, example)[0],
    )
    return last - first + 1 - ((first <= centre) & (centre <= last))


@inline
def choose_window_rows(plan: Plan, scratch: Scratch, begin: int, end: int) -> int:
    """Skip-gram: each word of a window predicts the centre. A word in several windows is scored once."""
    first, stop = mark_windows(plan, scratch, begin, end)
    count = mask = 0
    for position in range(first, stop):
        mask = _next_mask(scratch, position, mask)
        at(scratch.hidden, count)[0] = at(plan.inputs, position)[0]
        at(scratch.hidden_masks, count)[0] = mask
        count += mask != 0
    return count


@inline
def choose_centre_rows(plan: Plan, scratch: Scratch, begin: int, end: int) -> int:
    """Skip-gram with the full softmax: the centre is scored once, and predicts its whole window."""
    for example in range(begin, end):
        scratch.hidden[example - begin] = plan.inputs[plan.centres[example]]
    return end - begin


@inline
def average_windows(recipe: Recipe, plan: Plan, scratch: Scratch, begin: int, end: int) -> int:
    """CBOW: the mean of each window predicts its centre."""
    for example in range(begin, end):
        first, row = at(plan.firsts, example)[0], example - begin
        count = at(plan.lasts, example)[0] - first + 1
        shares = at(scratch.shares, 0)
        for offset in range(0, count, BLOCK):
            store(at(shares, offset), splat(1 / np.float32(count - 1)))
        shares[at(plan.centres, example)[0] - first] = 0
        mean = at(scratch.means, row)[0]
        set_combination(mean, at(plan.inputs, first), count, shares, recipe.vectors)
        at(scratch.hidden, row)[0], at(scratch.hidden_masks, row)[0] = mean, 1 << row
    return end - begin


@inline
def spread_errors(recipe: Recipe, plan: Plan, scratch: Scratch, begin: int, end: int) -> None:
    """CBOW: hand each mean's error to the words of its window, whole or in shares."""
    for example in range(begin, end if recipe.mean_gradient else begin):
        error = at(scratch.errors, example - begin)
        scratch.shares[0] = 1 / window_size(plan, example)
        set_combination(error[0], error, 1, at(scratch.shares, 0), recipe.vectors)
    first, stop = mark_windows(plan, scratch, begin, end)
    mask = 0
    for position in range(first, stop):
        mask = _next_mask(scratch, position, mask)
        row, members = at(plan.inputs, position)[0], at(MEMBERS, 8 * mask)
        add_combination(row, at(scratch.errors, 0), end - begin, members, recipe.vectors)


@inline
def compose_word(
    recipe: Recipe, tables: Tables, view: View, plan: Plan, scratch: Scratch, position: int, positions: int
) -> None:
    """Subwords: as a word enters the window, its row in the ring becomes the mean of its parts."""
    word, slot = plan.words[position], position % len(scratch.ring)
    first = tables.input_starts[word]
    count = tables.input_starts[word + 1] - first
    for part in range(count):
        scratch.parts[part], scratch.shares[part] = address(view, tables.input_places[first + part]), 1 / count
    set_combination(scratch.ring[slot], at(scratch.parts, 0), count, at(scratch.shares, 0), recipe.vectors)
    set_combination(scratch.ring_before[slot], at(scratch.ring, slot), 1, at(SIGNS, 1), recipe.vectors)
    following = plan.words[min(position + 2, positions - 1)]
    for part in range(tables.input_starts[following], tables.input_starts[following + 1]):
        prefetch(address(view, tables.input_places[part]), recipe.vectors)


@inline
def release_word(
    recipe: Recipe, tables: Tables, view: View, plan: Plan, scratch: Scratch, position: int
) -> None:
    """Subwords: as a word leaves the window, each of its parts gains all that it learnt, as in fastText."""
    word, slot = plan.words[position], position % len(scratch.ring)
    change = at(scratch.ring_before, slot)
    add_combination(change[0], at(scratch.ring, slot), 1, at(SIGNS, 0), recipe.vectors)
    for part in range(tables.input_starts[word], tables.input_starts[word + 1]):
        add_combination(address(view, tables.input_places[part]), change, 1, at(SIGNS, 0), recipe.vectors)
