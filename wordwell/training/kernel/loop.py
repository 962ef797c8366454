"""The training loop of one thread, for every mode."""

import numpy as np
from numpy.typing import NDArray

from wordwell.compiled.jit import inline, kernel, lean_kernel
from wordwell.compiled.llvm import at, fetch
from wordwell.training.kernel import barrier, inputs, planning, tiles
from wordwell.training.kernel.buffers import (
    PIECE,
    SOFTMAX,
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
def _train_spans(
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
        for row, place in enumerate(tables.output_places):
            plan.links[row] = 2 * place
        planning.find_outputs(config, tables, view, plan, len(tables.output_places))
    for offset, place in enumerate(tables.position_places):
        scratch.position_rows[offset] = planning.address(view, place)
    for span, start in enumerate(starts):
        rate = rates[span]
        for ahead in range(0, min(length, PIECE), CACHE_LINE // 4):
            fetch(at(tables.tokens, starts[min(span + 1, len(starts) - 1)] + ahead))
        stop = min(start + length, len(tables.tokens))
        for piece in range(start, stop, PIECE):
            centre, end, positions, dropped = planning.gather_words(
                config, tables, plan, piece, min(piece + PIECE, stop), seed, held_out
            )
            kept, alone = kept + end - centre, alone + dropped
            inputs.find_rows(config, tables, view, plan, scratch, positions)
            entered, piece_seed = 0, random_bits(~seed, piece)
            planning.draw_reaches(config, plan, positions, piece_seed)
            while centre < end:
                noise_seed = random_bits(~piece_seed, centre)
                centre, examples = planning.plan_examples(config, plan, centre, end)
                predictions += _tally(config, tables, plan, examples, rate)
                planning.plan_steps(config, tables, view, plan, examples, noise_seed)
                more, entered = tiles.take_steps(
                    config, tables, view, plan, scratch, examples, positions, entered, rate
                )
                loss += more
            for position in range(max(0, entered - len(scratch.ring)), entered if rate > 0 else 0):
                inputs.release_word(config, tables, view, plan, scratch, position)
    return loss, predictions, kept, alone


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
    threads = rounds.sums.shape[1]
    for number, due in enumerate(rounds.rows_due):
        mine = slice(rounds.cuts[number * threads + thread], rounds.cuts[number * threads + thread + 1])
        work = rounds.starts[mine], rounds.length, rounds.seed, rounds.held_out, rounds.rates[mine]
        loss, predictions, kept, alone = _train_spans(config, tables, view, plan, scratch, *work)
        sums = rounds.sums[number, thread]
        sums[0], sums[1], sums[2], sums[3] = loss, predictions, kept, alone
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
