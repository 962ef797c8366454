"""From a piece of the corpus to a plan: the words kept, their windows, and each step's output rows."""

from typing import Any

import numpy as np

from wordwell.compiled.jit import inline
from wordwell.compiled.llvm import at, fetch
from wordwell.training.kernel.buffers import (
    HIERARCHICAL,
    NEGATIVE,
    SAMPLED_SOFTMAX,
    KernelConfig,
    Plan,
    Tables,
    View,
)
from wordwell.training.kernel.sampling import GOLDEN, HALF, below, draw_noise, random_bits

ALL_EXAMPLES = 0xFF
PATHS_AHEAD = 6  # examples between asking for a tree path and reading it
MOST_REDRAWS = 64  # then the next word stands in: one word can hold nearly all of the noise distribution


@inline
def address(view: View, place: int) -> int:
    return (view.private if place < view.private_rows else view.shared) + place * view.row_bytes


@inline
def rate_of(tables: Tables, place: int) -> float:
    """Places past the end of the table have its last rate."""
    return at(tables.rates, min(place, len(tables.rates) - 1))[0]


@inline
def is_held_out(tables: Tables, index: int, share: np.uint64) -> bool:
    """Multiples of the golden ratio pick `share` / 2^64 of the places, evenly and with no period."""
    return (np.uint64(index) * GOLDEN < share) & (at(tables.tokens, index)[0] < tables.common_tokens)


@inline
def _is_kept(tables: Tables, index: int, seed: np.uint64, held_out: np.uint64) -> bool:
    chance = at(tables.keep, at(tables.tokens, index)[0])[0]
    return (random_bits(seed, index) >> np.uint64(33) < chance) & ~is_held_out(tables, index, held_out)


@inline
def gather_words(
    config: KernelConfig,
    tables: Tables,
    plan: Plan,
    begin: int,
    end: int,
    seed: np.uint64,
    held_out: np.uint64,
) -> tuple[int, int, int, int]:
    """Subsample tokens `begin` to `end`, with enough on each side to fill their windows.

    Returns the positions at which the piece itself begins and ends, the number of all positions, and the
    number of words that were dropped for being alone in their sentences.
    """
    tokens, words, sentences = at(tables.tokens, 0), at(plan.words, 0), at(plan.sentences, 0)
    first = begin
    while first < end and (tokens[first] < 0 or not _is_kept(tables, first, seed, held_out)):
        first += 1
    if first == end:
        return 0, 0, 0, 0
    start, before = first, 0
    while before < config.window and start > 0 and tokens[start - 1] >= 0:
        start -= 1
        before += _is_kept(tables, start, seed, held_out)

    count = sentence = after = alone = 0
    for index in range(start, end):
        if tokens[index] >= 0:
            words[count], sentences[count] = tokens[index], sentence
            count += _is_kept(tables, index, seed, held_out)
        elif count == plan.sentence_starts[sentence] + 1:
            count, alone = count - 1, alone + 1
        elif count > plan.sentence_starts[sentence]:
            sentence += 1
            plan.sentence_starts[sentence] = count
    index = end
    while after < config.window and index < len(tables.tokens) and tokens[index] >= 0:
        words[count + after], sentences[count + after] = tokens[index], sentence
        after += _is_kept(tables, index, seed, held_out)
        index += 1
    if count == plan.sentence_starts[sentence] + 1 and after == 0:
        count, alone = count - 1, alone + 1
    plan.sentence_starts[sentence + 1] = count + after
    for position in range(count + after):
        words[position] = at(tables.word_of, words[position])[0]
    return before, count, count + after, alone


@inline
def _window(config: KernelConfig, plan: Plan, centre: int, seed: np.uint64) -> tuple[int, int]:
    reach = config.window
    if config.shrink_window:
        bits = random_bits(seed, centre)
        reach = 1 + below(bits, config.window)
        if config.left_only:  # short windows more often, since most queries are of one item or a few
            reach = 1 + below(bits << HALF, reach)
    sentence = at(plan.sentence_starts, at(plan.sentences, centre)[0])
    return max(centre - reach, sentence[0]), centre if config.left_only else min(
        centre + reach, sentence[1] - 1
    )


@inline
def plan_examples(
    config: KernelConfig, plan: Plan, centre: int, end: int, seed: np.uint64
) -> tuple[int, int]:
    """Give windows to the centres from `centre` on. Returns the next centre and the number of examples.

    The centres are cut into `streams` stretches, which take turns.
    """
    centres, firsts, lasts = at(plan.centres, 0), at(plan.firsts, 0), at(plan.lasts, 0)
    count, room = 0, len(plan.centres) // 2
    if config.pairwise:
        while centre < end and count < room:
            first, last = _window(config, plan, centre, seed)
            for position in range(first, last + 1):
                centres[count], firsts[count], lasts[count] = centre, position, position
                count += position != centre
            centre += 1
        return centre, count
    in_order, stop = at(plan.in_order, 0), min(end, centre + room)
    for position in range(centre, stop):
        in_order[count] = position
        count += not config.left_only or position > plan.sentence_starts[plan.sentences[position]]
    taken = 0
    for stream in range(config.streams):
        for example in range(stream, count, config.streams):
            centres[example] = in_order[taken]
            firsts[example], lasts[example] = _window(config, plan, in_order[taken], seed)
            taken += 1
    return stop, count


@inline
def add_output(tables: Tables, view: View, plan: Plan, count: int, place: int, sign: int, mask: int) -> int:
    at(plan.outputs, count)[0] = address(view, place)
    at(plan.output_rates, count)[0] = rate_of(tables, place)
    at(plan.signs, count)[0] = sign
    at(plan.output_masks, count)[0] = mask
    return count + 1


@inline
def _target(plan: Plan, example: int) -> int:
    return at(plan.words, at(plan.centres, example)[0])[0]


@inline
def _is_a_target(config: KernelConfig, plan: Plan, noise: Any, begin: int, end: int) -> bool:
    """Whether any of the noise words is the target of one of the examples."""
    found = False
    for example in range(begin, end):
        for index in range(config.negatives):
            found |= noise[index] == _target(plan, example)
    return found


@inline
def _other_than(target: int, word: int, tables: Tables, seed: np.uint64, draws: int) -> tuple[int, int]:
    """The noise word, drawn again while it is the target, and the number of draws made so far."""
    give_up = draws + MOST_REDRAWS
    while word == target:
        word = draw_noise(tables.noise, random_bits(seed, draws))
        draws += 1
        if draws > give_up:
            word = (target + 1) % len(tables.noise)
    return word, draws


@inline
def _add_path(tables: Tables, view: View, plan: Plan, outputs: int, example: int, examples: int) -> int:
    """Add the tree nodes above the example's target, and ask for the paths that come soon."""
    soon = at(tables.path_starts, _target(plan, min(example + PATHS_AHEAD, examples - 1)))
    fetch(at(tables.path_links, soon[0]))
    fetch(at(tables.path_links, soon[1]))
    fetch(at(tables.path_starts, _target(plan, min(example + 2 * PATHS_AHEAD, examples - 1))))
    path = at(tables.path_starts, _target(plan, example))
    for index in range(path[0], path[1]):
        link = at(tables.path_links, index)[0]
        outputs = add_output(tables, view, plan, outputs, link >> 1, 1 - 2 * (link & 1), 1)
    return outputs


@inline
def _plan_sampled_steps(
    config: KernelConfig, tables: Tables, view: View, plan: Plan, examples: int, seed: np.uint64
) -> int:
    """The examples of a group share their noise words.

    If one of those is a target in the group, each example takes a step of its own and redraws the noise that
    is its target, so every example's noise is a fair draw from the other words.
    """
    places = at(tables.output_places, 0)
    sets = (examples + config.group * config.reuse - 1) // (config.group * config.reuse)
    draws = config.negatives * sets
    for index in range(draws):  # in a loop of their own, so that the table's cache misses overlap
        at(plan.noise, index)[0] = draw_noise(tables.noise, random_bits(seed, index))
        fetch(at(places, at(plan.noise, index)[0]))
    steps = outputs = 0
    for number, begin in enumerate(range(0, examples, config.group)):
        end, noise = min(begin + config.group, examples), at(plan.noise, number % sets * config.negatives)
        size = 1 if end == begin + 1 or _is_a_target(config, plan, noise, begin, end) else end - begin
        for first in range(begin, end, size):
            target = _target(plan, first)
            for member in range(size):
                place = places[_target(plan, first + member)]
                outputs = add_output(tables, view, plan, outputs, place, 1, 1 << member)
            for index in range(config.negatives):
                word, draws = _other_than(target, noise[index], tables, seed, draws)
                outputs = add_output(tables, view, plan, outputs, places[word], -1, ALL_EXAMPLES)
            steps += 1
            at(plan.example_starts, steps)[0], at(plan.output_starts, steps)[0] = first + size, outputs
    return steps


@inline
def plan_steps(
    config: KernelConfig, tables: Tables, view: View, plan: Plan, examples: int, seed: np.uint64
) -> int:
    """Group the examples into steps and choose their output rows. Returns the number of steps."""
    if config.objective in (NEGATIVE, SAMPLED_SOFTMAX):
        return _plan_sampled_steps(config, tables, view, plan, examples, seed)
    steps = outputs = 0
    for first in range(0, examples, config.group):
        if config.objective == HIERARCHICAL:
            outputs = _add_path(tables, view, plan, outputs, first, examples)
        steps += 1
        plan.example_starts[steps], plan.output_starts[steps] = min(first + config.group, examples), outputs
    return steps
