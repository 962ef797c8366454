"""The training loop of one thread, for every mode."""

import numpy as np
from numpy.typing import NDArray

from wordwell.compiled.jit import inline, kernel, lean_kernel
from wordwell.compiled.llvm import at, fetch
from wordwell.training.kernel import barrier, inputs, planning, tiles
from wordwell.training.kernel.buffers import (
    ALONE,
    LOSS,
    PIECE,
    PREDICTIONS,
    SOFTMAX,
    TRAINED,
    KernelConfig,
    Plan,
    Rounds,
    Scratch,
    Tables,
    View,
)
from wordwell.training.kernel.merging import merge_rows
from wordwell.training.kernel.sampling import random_bits
from wordwell.training.simd.loops import CACHE_LINE


@inline
def _mark(tables: Tables, word: int) -> None:
    if not tables.trained[
        word
    ]:  # threads share the table, and each write would take its line from the others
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


@inline
def _train_span(
    config: KernelConfig,
    tables: Tables,
    view: View,
    plan: Plan,
    scratch: Scratch,
    rounds: Rounds,
    span: int,
    sums: NDArray,
) -> None:
    """Add to `sums` the loss, and the numbers of predictions, of tokens trained, and of tokens left alone."""
    start, rate, seed = rounds.starts[span], rounds.rates[span], rounds.seed
    stop = min(start + rounds.length, len(tables.tokens))
    for piece in range(start, stop, PIECE):
        centre, end, positions, alone = planning.gather_words(
            config, tables, plan, piece, min(piece + PIECE, stop), seed, rounds.held_out
        )
        sums[TRAINED] += end - centre
        sums[ALONE] += alone
        inputs.find_rows(config, tables, view, plan, scratch, positions)
        entered, piece_seed = 0, random_bits(~seed, piece)
        planning.draw_reaches(config, plan, positions, piece_seed)
        while centre < end:
            noise_seed = random_bits(~piece_seed, centre)
            centre, examples = planning.plan_examples(config, plan, centre, end)
            sums[PREDICTIONS] += _tally(config, tables, plan, examples, rate)
            planning.plan_steps(config, tables, view, plan, examples, noise_seed)
            loss, entered = tiles.take_steps(
                config, tables, view, plan, scratch, examples, positions, entered, rate
            )
            sums[LOSS] += loss
        for position in range(max(0, entered - len(scratch.ring)), entered if rate > 0 else 0):
            inputs.release_word(config, tables, view, plan, scratch, position)


@lean_kernel
def train_rounds(
    config: KernelConfig,
    tables: Tables,
    view: View,
    plan: Plan,
    scratch: Scratch,
    rounds: Rounds,
    thread: int,
) -> None:
    """One thread's part. After each round, the threads wait for each other and merge their private rows."""
    if config.objective == SOFTMAX:
        for row, place in enumerate(tables.output_places):
            plan.links[row] = 2 * place
        planning.find_outputs(config, tables, view, plan, len(tables.output_places))
    for offset, place in enumerate(tables.position_places):
        scratch.position_rows[offset] = planning.address(view, place)
    threads = rounds.sums.shape[1]
    for number, due in enumerate(rounds.rows_due):
        for turn in range(min(threads, 1 + rounds.helped)):
            part = number * threads + (thread + turn) % threads
            untaken, end = at(rounds.untaken[part], 0), rounds.cuts[part + 1]
            while True:
                span = barrier.count_up(untaken)
                if span >= end:
                    break
                for ahead in range(0, min(rounds.length, PIECE), CACHE_LINE // 4):
                    fetch(at(tables.tokens, rounds.starts[min(span + 1, end - 1)] + ahead))
                _train_span(config, tables, view, plan, scratch, rounds, span, rounds.sums[number, thread])
        if threads > 1:
            if not barrier.wait(rounds.barrier, threads):
                return
            merge_rows(view, thread, threads, due, rounds.gain, scratch.errors[0])
            barrier.wait(rounds.barrier, threads)


@kernel
def held_out_places(tables: Tables, share: np.uint64) -> NDArray:
    places = [
        index
        for index in range(len(tables.tokens))
        if planning.is_held_out(tables, index, share) and tables.tokens[index] >= 0
    ]
    return np.array(places, np.int64)
