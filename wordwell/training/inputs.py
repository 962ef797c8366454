"""The input side of a step: which hidden rows are scored, and where their errors go."""

from wordwell.compiled.jit import inline
from wordwell.training.blocks import at
from wordwell.training.planning import address
from wordwell.training.rows import add_combination, add_row, prefetch, set_combination
from wordwell.training.state import Plan, Recipe, Scratch, Tables, View


@inline
def _extent(plan: Plan, begin: int, end: int) -> tuple[int, int]:
    """The first position in any window of examples `begin` to `end`, and the one after the last."""
    first, last = at(plan.firsts, begin)[0], at(plan.lasts, begin)[0]
    for example in range(begin + 1, end):
        first, last = min(first, at(plan.firsts, example)[0]), max(last, at(plan.lasts, example)[0])
    return first, last + 1


@inline
def in_window(plan: Plan, example: int, position: int) -> bool:
    inside = (at(plan.firsts, example)[0] <= position) & (position <= at(plan.lasts, example)[0])
    return inside & (position != at(plan.centres, example)[0])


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
    first, stop = _extent(plan, begin, end)
    count = 0
    for position in range(first, stop):
        mask = 0
        for example in range(begin, end):
            mask |= in_window(plan, example, position) << (example - begin)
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
def add_errors(scratch: Scratch, hidden: int, vectors: int) -> None:
    for row in range(hidden):
        add_row(at(scratch.hidden, row)[0], at(scratch.errors, row)[0], vectors)


@inline
def average_windows(recipe: Recipe, plan: Plan, scratch: Scratch, begin: int, end: int) -> int:
    """CBOW: the mean of each window predicts its centre."""
    shares = at(scratch.shares, 0)
    for example in range(begin, end):
        first, row = at(plan.firsts, example)[0], example - begin
        count = at(plan.lasts, example)[0] - first + 1
        for offset in range(count):
            shares[offset] = 1 / (count - 1)
        shares[at(plan.centres, example)[0] - first] = 0
        mean = at(scratch.means, row)[0]
        set_combination(mean, at(plan.inputs, first), count, shares, 1, recipe.vectors)
        at(scratch.hidden, row)[0], at(scratch.hidden_masks, row)[0] = mean, 1 << row
    return end - begin


@inline
def spread_errors(recipe: Recipe, plan: Plan, scratch: Scratch, begin: int, end: int) -> None:
    """CBOW: hand each mean's error to the words of its window, whole or in shares."""
    first, stop = _extent(plan, begin, end)
    shares, stride = at(scratch.shares, 0), stop - first
    for example in range(begin, end):
        share = 1 / window_size(plan, example) if recipe.mean_gradient else 1.0
        for offset in range(stride):
            shares[(example - begin) * stride + offset] = share * in_window(plan, example, first + offset)
    for offset in range(stride):
        row = at(plan.inputs, first + offset)[0]
        add_combination(row, at(scratch.errors, 0), end - begin, at(shares, offset), stride, recipe.vectors)


@inline
def compose_word(
    recipe: Recipe, tables: Tables, view: View, plan: Plan, scratch: Scratch, position: int, positions: int
) -> None:
    """Subwords: as a word enters the window, its row in the ring becomes the mean of its parts."""
    word, slot = plan.words[position], position % len(scratch.ring)
    first = tables.input_starts[word]
    count = tables.input_starts[word + 1] - first
    for part in range(count):
        scratch.parts[part] = address(view, tables.input_places[first + part])
    scratch.factors[0] = 1 / count
    set_combination(
        scratch.ring[slot], at(scratch.parts, 0), count, at(scratch.factors, 0), 0, recipe.vectors
    )
    scratch.factors[0] = -1
    negated = scratch.ring_before[slot]
    set_combination(negated, at(scratch.ring, slot), 1, at(scratch.factors, 0), 0, recipe.vectors)
    following = plan.words[min(position + 2, positions - 1)]
    for part in range(tables.input_starts[following], tables.input_starts[following + 1]):
        prefetch(address(view, tables.input_places[part]), recipe.vectors)


@inline
def release_word(
    recipe: Recipe, tables: Tables, view: View, plan: Plan, scratch: Scratch, position: int
) -> None:
    """Subwords: as a word leaves the window, each of its parts gains all that it learnt, as in fastText."""
    word, slot = plan.words[position], position % len(scratch.ring)
    change = scratch.ring_before[slot]
    add_row(change, scratch.ring[slot], recipe.vectors)
    for part in range(tables.input_starts[word], tables.input_starts[word + 1]):
        add_row(address(view, tables.input_places[part]), change, recipe.vectors)
