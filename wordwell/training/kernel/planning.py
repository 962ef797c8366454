"""From a piece of the corpus to a plan: the words kept, their windows, and each step's output rows.

Each look-up in a large table has a loop of its own, so that its cache misses overlap. So has each kind of
random draw, which the compiler can then make several at a time.
"""

from typing import Any

import numpy as np

from wordwell.compiled.jit import inline
from wordwell.compiled.llvm import at, fetch
from wordwell.training.kernel.buffers import (
    HIERARCHICAL,
    SOFTMAX,
    KernelConfig,
    Plan,
    Tables,
    View,
)
from wordwell.training.kernel.sampling import GOLDEN, HALF, below, draw_noise, random_bits
from wordwell.training.simd.floats import BLOCK
from wordwell.training.simd.ints import copy_ints, is_among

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
def _chance(tables: Tables, index: int) -> int:
    return at(tables.keep, max(0, at(tables.tokens, index)[0]))[0]


@inline
def _is_kept(tables: Tables, index: int, chance: int, seed: np.uint64, held_out: np.uint64) -> bool:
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
    kept = at(plan.draws, -begin)
    for index in range(begin, end):
        kept[index] = _chance(tables, index)
    for index in range(begin, end):
        kept[index] = _is_kept(tables, index, kept[index], seed, held_out) & (tokens[index] >= 0)
    first = begin
    while first < end and not kept[first]:
        first += 1
    if first == end:
        return 0, 0, 0, 0
    start, before = first, 0
    while before < config.window and start > 0 and tokens[start - 1] >= 0:
        start -= 1
        words[before], sentences[before] = tokens[start], 0
        before += _is_kept(tables, start, _chance(tables, start), seed, held_out)
    for position in range(before >> 1):
        words[position], words[before - 1 - position] = words[before - 1 - position], words[position]

    count, sentence, after, alone = before, 0, 0, 0
    for index in range(first, end):
        if tokens[index] >= 0:
            words[count], sentences[count] = tokens[index], sentence
            count += kept[index]
        elif count == plan.sentence_starts[sentence] + 1:
            count, alone = count - 1, alone + 1
        elif count > plan.sentence_starts[sentence]:
            sentence += 1
            plan.sentence_starts[sentence] = count
    index = end
    while after < config.window and index < len(tables.tokens) and tokens[index] >= 0:
        words[count + after], sentences[count + after] = tokens[index], sentence
        after += _is_kept(tables, index, _chance(tables, index), seed, held_out)
        index += 1
    if count == plan.sentence_starts[sentence] + 1 and after == 0:
        count, alone = count - 1, alone + 1
    plan.sentence_starts[sentence + 1] = count + after
    for position in range(count + after):
        words[position] = at(tables.word_of, words[position])[0]
    return before, count, count + after, alone


@inline
def draw_reaches(config: KernelConfig, plan: Plan, positions: int, seed: np.uint64) -> None:
    reaches = at(plan.draws, 0)
    for centre in range(positions):
        bits = random_bits(seed, centre)
        reach = 1 + below(bits, config.window)
        if config.left_only:  # short windows more often, since most queries are of one item or a few
            reach = 1 + below(bits << HALF, reach)
        reaches[centre] = reach if config.shrink_window else config.window


@inline
def _window(config: KernelConfig, plan: Plan, centre: int) -> tuple[int, int]:
    reach, sentence = at(plan.draws, centre)[0], at(plan.sentence_starts, at(plan.sentences, centre)[0])
    last = centre if config.left_only else min(centre + reach, sentence[1] - 1)
    return max(centre - reach, sentence[0]), last


@inline
def plan_examples(config: KernelConfig, plan: Plan, centre: int, end: int) -> tuple[int, int]:
    """Give windows to the centres from `centre` on. Returns the next centre and the number of examples.

    A batch is cut into as many stretches as a step has examples, and these take turns.
    """
    centres, firsts, lasts = at(plan.centres, 0), at(plan.firsts, 0), at(plan.lasts, 0)
    count, room = 0, len(plan.centres) // 2
    if config.pairwise:
        while centre < end and count < room:
            first, last = _window(config, plan, centre)
            for position in range(first, last + 1):
                centres[count], firsts[count], lasts[count] = centre, position, position
                count += position != centre
            centre += 1
        return centre, count
    in_order, stop = at(plan.in_order, 0), min(end, centre + room)
    for position in range(centre, stop):
        in_order[count] = position
        count += not config.left_only or position > plan.sentence_starts[plan.sentences[position]]
    taken, batch, stretches = 0, config.batch or room, config.group if config.batch else 1
    for begin in range(0, count, batch):
        for stretch in range(stretches):
            for example in range(begin + stretch, min(begin + batch, count), stretches):
                centres[example] = in_order[taken]
                firsts[example], lasts[example] = _window(config, plan, in_order[taken])
                taken += 1
    return stop, count


@inline
def find_outputs(config: KernelConfig, tables: Tables, view: View, plan: Plan, count: int) -> None:
    """From the first `count` of `plan.links`."""
    links, outputs, signs = at(plan.links, 0), at(plan.outputs, 0), at(plan.signs, 0)
    for index in range(count):
        outputs[index], signs[index] = address(view, links[index] >> 1), np.int32(1 - 2 * (links[index] & 1))
    for index in range(count if config.rated else 0):
        at(plan.output_rates, index)[0] = rate_of(tables, links[index] >> 1)


@inline
def _target(plan: Plan, example: int) -> int:
    return at(plan.words, at(plan.centres, example)[0])[0]


@inline
def _is_a_target(config: KernelConfig, plan: Plan, noise: Any, begin: int, end: int) -> bool:
    """Whether any of the noise words is the target of one of the examples."""
    found = False
    for example in range(begin, end):
        for index in range(0, config.negatives, BLOCK):
            found |= is_among(_target(plan, example), at(noise, index), config.negatives - index)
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
def _plan_paths(tables: Tables, plan: Plan, examples: int) -> int:
    """A step for each example, with the tree nodes above its target."""
    sources, ends = at(plan.in_order, 0), at(plan.output_starts, 0)
    for example in range(examples):
        path = at(tables.path_starts, _target(plan, example))
        sources[example], ends[example + 1] = path[0], path[1] - path[0]
    for example in range(examples):
        fetch(at(tables.path_links, sources[example]))
        fetch(at(tables.path_links, sources[example] + ends[example + 1]))
    for example in range(examples):
        copy_ints(at(plan.links, ends[example]), at(tables.path_links, sources[example]), ends[example + 1])
        at(plan.example_starts, example + 1)[0] = example + 1
        ends[example + 1] += ends[example]
    return examples


@inline
def _plan_sampled_steps(
    config: KernelConfig, tables: Tables, plan: Plan, examples: int, seed: np.uint64
) -> int:
    """The examples of a group share their noise words.

    If one of those is a target in the group, each example takes a step of its own and redraws the noise that
    is its target, so every example's noise is a fair draw from the other words.
    """
    sets = (examples + config.group * config.reuse - 1) // (config.group * config.reuse)
    draws, links, bits = config.negatives * sets, at(plan.links, 0), at(plan.bits, 0)
    for index in range(draws):
        bits[index] = random_bits(seed, index)
    for index in range(draws):
        at(plan.noise, index)[0] = draw_noise(tables.noise, bits[index])
    steps = outputs = number = 0
    for begin in range(0, examples, config.group):
        end, noise = min(begin + config.group, examples), at(plan.noise, number * config.negatives)
        number = number + 1 if number + 1 < sets else 0
        clashes = _is_a_target(config, plan, noise, begin, end)
        size = 1 if clashes else end - begin
        for first in range(begin, end, size):
            for member in range(size):
                links[outputs + member] = 2 * _target(plan, first + member)
            outputs += size
            for index in range(config.negatives):
                word = noise[index]
                if clashes:
                    word, draws = _other_than(_target(plan, first), word, tables, seed, draws)
                links[outputs + index] = 2 * word + 1
            steps, outputs = steps + 1, outputs + config.negatives
            at(plan.example_starts, steps)[0], at(plan.output_starts, steps)[0] = first + size, outputs
    for index in range(outputs):
        links[index] = 2 * at(tables.output_places, links[index] >> 1)[0] + (links[index] & 1)
    return steps


@inline
def plan_steps(
    config: KernelConfig, tables: Tables, view: View, plan: Plan, examples: int, seed: np.uint64
) -> None:
    """Group the examples into steps and choose their output rows. The full softmax's never change."""
    if config.objective == SOFTMAX:
        for step, first in enumerate(range(0, examples, config.group)):
            plan.example_starts[step + 1] = min(first + config.group, examples)
        return
    if config.objective == HIERARCHICAL:
        steps = _plan_paths(tables, plan, examples)
    else:
        steps = _plan_sampled_steps(config, tables, plan, examples, seed)
    find_outputs(config, tables, view, plan, plan.output_starts[steps])
