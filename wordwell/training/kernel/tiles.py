"""Takes the steps of a plan, cut into tiles: as many hidden rows as the registers hold, against the outputs.

A tile is scored, its scores become gradients, and those are applied. Each stage waits for the one before, so
a bundle of tiles goes through each stage together.
"""

from typing import Any

from wordwell.compiled.jit import inline
from wordwell.compiled.llvm import at
from wordwell.training.kernel import inputs, steps, windows
from wordwell.training.kernel.buffers import (
    SAMPLED_SOFTMAX,
    SOFTMAX,
    KernelConfig,
    Plan,
    Scratch,
    Tables,
    View,
)
from wordwell.training.simd.floats import BLOCK, splat, total
from wordwell.training.simd.rows import MOST_HIDDEN


@inline
def _softmax_gradients(config: KernelConfig, plan: Plan, scratch: Scratch, tile: Any, rate: float) -> float:
    loss, targets = 0.0, at(scratch.parts, 0)
    for row in range(tile.rows):
        example, count = plan.example_starts[tile.step] + row, 0
        if config.objective == SAMPLED_SOFTMAX:
            targets[0], count = 0, 1
        else:
            for position in range(plan.firsts[example], plan.lasts[example] + 1):
                if (position == plan.centres[example]) == config.cbow:
                    targets[count] = plan.words[position]
                    count += 1
        scores = at(scratch.gradient, tile.cell + row * steps.whole_blocks(tile.columns))
        loss += steps.softmax_gradient(scores, tile.columns, targets, count, rate)
    return loss


@inline
def _learn(config: KernelConfig, plan: Plan, scratch: Scratch, tiles: int, rate: float) -> Any:
    """From the first `tiles`. Returns their loss, spread over a block. A rate of 0 only measures."""
    loss, bundle = splat(0), scratch.tiles[:tiles]
    for tile in bundle:
        scores, hidden = at(scratch.gradient, tile.cell), at(scratch.hidden, tile.hidden)
        outputs = at(plan.outputs, tile.first)
        steps.score(scores, hidden, tile.rows, outputs, tile.own, tile.columns, config.simd_per_row)
    for tile in bundle:
        if config.objective in (SOFTMAX, SAMPLED_SOFTMAX):
            loss = loss + splat(_softmax_gradients(config, plan, scratch, tile, rate) / BLOCK)
        else:
            starts = at(plan.example_starts, tile.step)
            masks = at(scratch.output_masks, MOST_HIDDEN - (starts[1] - starts[0] - tile.own))
            rows = at(scratch.gradient, tile.cell), at(scratch.hidden_masks, tile.hidden), tile.rows
            signs = at(plan.signs, tile.first + tile.own)
            loss = loss + steps.logistic_gradient(*rows, masks, signs, tile.columns, rate)
    if rate > 0:
        for tile in bundle:
            steps.apply_gradient(config, plan, scratch, tile)
            if config.decay > 0:
                steps.decay_targets(config, plan, tile.first, tile.rows, rate)
    return loss


@inline
def take_steps(
    config: KernelConfig,
    tables: Tables,
    view: View,
    plan: Plan,
    scratch: Scratch,
    examples: int,
    positions: int,
    entered: int,
    rate: float,
) -> tuple[float, int]:
    """All that are planned. Returns their loss, and how many positions have entered the ring of subwords."""
    loss, step, begin, softmax = splat(0), 0, 0, config.objective == SOFTMAX
    example_starts, output_starts = at(plan.example_starts, 0), at(plan.output_starts, 0)
    while begin < examples:
        end = min(begin + config.batch, examples) if config.cbow else example_starts[step + 1]
        if config.subwords:
            last = at(plan.centres, begin)[0] + end - begin - 1 + config.window
            entered = inputs.enter_words(
                config, tables, view, plan, scratch, last, entered, positions, rate > 0
            )
        elif not config.cbow:
            inputs.prefetch_inputs(config, plan, step, positions)
        hidden, start, stop = end - begin, 0, 0
        if config.cbow:
            start, stop = windows.average(config, tables, plan, scratch, begin, end)
        elif softmax:
            inputs.choose_centre_rows(plan, scratch, begin, end)
        else:
            hidden = inputs.choose_window_rows(plan, scratch, begin, end)

        done = 0
        while done < hidden:
            tiles = cell = 0
            while done < hidden and tiles < config.bundle:
                tile, left = scratch.tiles[tiles], hidden - done
                if config.cbow:
                    tile.rows = example_starts[step + 1] - example_starts[step]
                else:  # of like size, and even, since rows are scored in pairs
                    tile.rows = left if left <= MOST_HIDDEN else min(MOST_HIDDEN, (left + 2) >> 2 << 1)
                tile.step, tile.hidden, tile.first, tile.cell = step, done, output_starts[step], cell
                tile.own = (
                    tile.rows - 1 if config.cbow and not softmax else 0
                )  # a mean meets its own target only
                columns = output_starts[step + 1] - tile.first - tile.own
                tile.columns = len(tables.output_places) if softmax else columns
                cell += tile.rows * steps.whole_blocks(tile.columns)
                tiles, done, step = tiles + 1, done + tile.rows, step + config.cbow
            loss = loss + _learn(config, plan, scratch, tiles, rate)
        if config.cbow and rate > 0:
            windows.spread(config, plan, scratch, end - begin, start, stop)
        begin, step = end, step + (not config.cbow)
    return total(loss), entered
