"""The training loop of one thread, for every mode."""

import numpy as np
from numpy.typing import NDArray

from wordwell.compiled.jit import inline, kernel, lean_kernel
from wordwell.compiled.llvm import at
from wordwell.training.kernel import inputs, planning, steps
from wordwell.training.kernel.buffers import PIECE, SAMPLED_SOFTMAX, SOFTMAX, KernelConfig, Plan, Scratch, Tables, View
from wordwell.training.kernel.sampling import random_bits
from wordwell.training.simd.float8 import BLOCK, splat, total
from wordwell.training.simd.rows import MOST_HIDDEN


@inline
def _softmax_gradients(
    config: KernelConfig, plan: Plan, scratch: Scratch, begin: int, end: int, words: int, rate: float
) -> float:
    loss = 0.0
    for example in range(begin, end):
        targets, count = scratch.parts, 0
        for position in range(plan.firsts[example], plan.lasts[example] + 1):
            if (position == plan.centres[example]) == config.cbow:
                targets[count] = plan.words[position]
                count += 1
        scores = at(scratch.gradient, (example - begin) * steps.whole_blocks(words))
        loss += steps.softmax_gradient(scores, words, at(targets, 0), count, rate)
    return loss


@inline
def _sampled_softmax_gradients(scratch: Scratch, rows: int, count: int, rate: float) -> float:
    """The first `rows` outputs are the targets. Each competes with the noise, and not with the others."""
    loss = 0.0
    for row in range(rows):
        scores = at(scratch.gradient, row * steps.whole_blocks(count))
        for other in range(rows):
            scores[other] = scores[other] if other == row else -np.inf
        scratch.parts[0] = row
        loss += steps.softmax_gradient(scores, count, at(scratch.parts, 0), 1, rate)
    return loss


@inline
def _take_step(config: KernelConfig, tables: Tables, plan: Plan, scratch: Scratch, step: int, rate: float) -> float:
    """Train on one step of the plan and return its loss. A rate of 0 only measures."""
    begin, end = at(plan.example_starts, step)[0], at(plan.example_starts, step)[1]
    first, softmax = at(plan.output_starts, step)[0], config.objective == SOFTMAX
    words = len(tables.output_places)
    outputs, count = at(plan.outputs, first), words if softmax else at(plan.output_starts, step)[1] - first
    if config.cbow:
        hidden = inputs.average_windows(config, tables, plan, scratch, begin, end)
    elif softmax:
        hidden = inputs.choose_centre_rows(plan, scratch, begin, end)
    else:
        hidden = inputs.choose_window_rows(plan, scratch, begin, end)

    loss, gradient, vectors = splat(0), at(scratch.gradient, 0), config.simd_per_row
    done = 0
    while done < hidden:  # in turns of like size, each as many rows as the registers hold
        rows = hidden - done if hidden - done <= MOST_HIDDEN else min(MOST_HIDDEN, (hidden - done) >> 1)
        these = at(scratch.hidden, done)
        steps.score(gradient, these, rows, outputs, count, vectors)
        if softmax:
            loss = splat(_softmax_gradients(config, plan, scratch, begin, end, words, rate) / BLOCK)
        elif config.objective == SAMPLED_SOFTMAX:
            loss = splat(_sampled_softmax_gradients(scratch, rows, count, rate) / BLOCK)
        else:
            masks = at(scratch.hidden_masks, done)
            loss = loss + steps.logistic_gradient(gradient, masks, rows, plan, first, count, rate)
        if rate > 0:
            steps.apply_gradient(config, plan, scratch, done, rows, first, count)
        done += rows
    if config.cbow and rate > 0:
        inputs.spread_errors(config, tables, plan, scratch, begin, end)
    if config.decay > 0 and rate > 0:
        steps.decay_targets(config, plan, first, end - begin, rate)
    return total(loss)


@inline
def _mark(tables: Tables, word: int) -> None:
    if not tables.trained[word]:  # threads share the table, and each write would take its line from the others
        tables.trained[word] = 1


@inline
def _tally(config: KernelConfig, tables: Tables, plan: Plan, examples: int, rate: float) -> int:
    """Count the predictions. A word counts as trained once it has had some other word in its window."""
    predictions = 0
    for example in range(examples):
        predictions += 1 if config.cbow else inputs.window_size(plan, example)
        word = at(plan.words, at(plan.centres, example)[0])[0]
        if rate > 0 and (config.left_only or not at(tables.trained, word)[0]):
            for position in range(plan.firsts[example], plan.lasts[example] + 1):
                if plan.words[position] != word:
                    _mark(tables, word)
                    _mark(tables, plan.words[position] if config.left_only else word)
    return predictions


@lean_kernel
def train_spans(
    config: KernelConfig,
    tables: Tables,
    view: View,
    plan: Plan,
    scratch: Scratch,
    starts: NDArray,
    length: int,
    seed: np.uint64,
    held_out: np.uint64,
    rates: NDArray,
) -> tuple[float, int, int, int]:
    """Train on `length` tokens from each of `starts`, each span at its own rate.

    Returns the summed loss and the numbers of predictions, of tokens trained, and of tokens left alone.
    """
    loss, predictions, kept, alone = 0.0, 0, 0, 0
    if config.objective == SOFTMAX:
        for row in range(len(tables.output_places)):
            planning.add_output(tables, view, plan, row, tables.output_places[row], 0, 0)
    for offset, place in enumerate(tables.position_places):
        scratch.position_rows[offset] = planning.address(view, place)
    for span, start in enumerate(starts):
        rate = rates[span]
        stop = min(start + length, len(tables.tokens))
        for piece in range(start, stop, PIECE):
            centre, end, positions, dropped = planning.gather_words(
                config, tables, plan, piece, min(piece + PIECE, stop), seed, held_out
            )
            kept, alone = kept + end - centre, alone + dropped
            inputs.find_rows(config, tables, view, plan, scratch, positions)
            entered, piece_seed = 0, random_bits(~seed, piece)
            while centre < end:
                noise_seed = random_bits(~piece_seed, centre)
                centre, examples = planning.plan_examples(config, plan, centre, end, piece_seed)
                predictions += _tally(config, tables, plan, examples, rate)
                for step in range(planning.plan_steps(config, tables, view, plan, examples, noise_seed)):
                    if config.subwords:
                        entered = inputs.enter_words(
                            config, tables, view, plan, scratch, step, entered, positions, rate > 0
                        )
                    else:
                        inputs.prefetch_inputs(config, plan, step, positions)
                    loss += _take_step(config, tables, plan, scratch, step, rate)
            for position in range(max(0, entered - len(scratch.ring)), entered if rate > 0 else 0):
                inputs.release_word(config, tables, view, plan, scratch, position)
    return loss, predictions, kept, alone


@kernel
def held_out_places(tables: Tables, share: np.uint64) -> NDArray:
    places = [
        index
        for index in range(len(tables.tokens))
        if planning.is_held_out(tables, index, share) and tables.tokens[index] >= 0
    ]
    return np.array(places, np.int64)
