"""Epochs and rounds: deals the corpus out to threads, merges their work, and keeps the score."""

import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from wordwell.errors import WordwellError
from wordwell.progress import Monitor
from wordwell.training.checkpoints import Checkpointer, Checkpoints
from wordwell.training.items.order import scratch_copy, shuffle_sequences
from wordwell.training.kernel.buffers import PIECE, new_plan, new_scratch
from wordwell.training.kernel.loop import held_out_places, train_spans
from wordwell.training.recipe.defaults import ResolvedOptions
from wordwell.training.recipe.setup import Setup
from wordwell.training.recipe.spelling import SpellingLinks
from wordwell.training.weights import Weights

ROUND_KEPT = 40_000  # tokens that a thread trains on between merges: enough to make meeting cheap
ROUND_WORK = 6e8  # and no more multiply-adds than this, so that a job can be stopped promptly
# The fewest in a run, on two threads and on more, so that private rows never drift far apart.
ROUNDS_FOR_TWO, ROUNDS_FOR_MANY = 50, 800
MOST_SPANS = 1 << 16  # shuffled in an epoch, so that a corpus larger than memory is read in long stretches
HELD_OUT_SHARE, HELD_OUT_TOKENS = 0.005, 20_000  # whichever is less
PAUSES = 32  # in a run, for words to share by their spelling; each costs a pass over the vocabulary
# A wide start gets learning going, but would stay in the rows as noise. These pauses take it out again.
FADING = range(8, 20, 2)
LAST_RATE = 1e-4  # of the first
# An epoch's loss over that of rows at zero. A parent starts out sure of things that new text may deny.
DIVERGED, DIVERGED_FROM_PARENT = 2, 20
FEWEST_PREDICTIONS = 1000  # to judge a loss by
LOSS, PREDICTIONS, TRAINED, ALONE, HELD_OUT_LOSS = range(5)


class Diverged(WordwellError):
    """The rows swung ever wider, so a lower rate may do."""


@dataclass(frozen=True)
class Outcome:
    loss: list[float]
    held_out_loss: list[float]
    trained: NDArray  # by word
    tokens: dict[str, int]  # what became of the vocabulary's tokens in the last epoch


class Trainer:
    def __init__(self, setup: Setup, weights: Weights, resolved: ResolvedOptions, scratch: Path) -> None:
        self._scratch = scratch
        self._setup, self._weights, self._resolved = setup, weights, resolved
        self._shuffled = None if resolved.ordered else scratch_copy(setup.lexicon.corpus.tokens, scratch)
        self._tables = setup.tables(weights.places, self._shuffled)
        # All threads move the position weights the same way, so a merge averages what should have added up.
        haste = max(1, weights.threads / 2) ** 0.5
        self._config = setup.config._replace(position_rate=setup.config.position_rate * haste)
        most_parts = int(np.diff(self._tables.input_starts).max())
        self._workspaces = [
            (
                weights.view(thread),
                new_plan(setup.config, setup.outputs_per_example, weights.shared.ctypes.data),
                new_scratch(setup.config, setup.outputs_per_example, most_parts),
            )
            for thread in range(weights.threads)
        ]
        size = len(self._tables.tokens)
        tokens = min(ROUND_KEPT, ROUND_WORK / setup.work_per_token) * size / setup.kept_tokens
        if weights.threads > 1:
            rounds = ROUNDS_FOR_TWO if weights.threads == 2 else ROUNDS_FOR_MANY
            tokens = min(tokens, size * resolved.epochs / (weights.threads * rounds))
        self._span = math.ceil(min(tokens, max(min(PIECE, size / 256), size / MOST_SPANS)))
        self._spans = math.ceil(size / self._span)
        self._rounds = math.ceil(self._spans / (weights.threads * max(1, tokens // self._span)))
        # In a corpus that is shuffled for each epoch, no place holds the same token twice.
        self._held_out = np.uint64(2**64 * min(HELD_OUT_SHARE, HELD_OUT_TOKENS / size) * resolved.ordered)
        self._held_out_places = held_out_places(self._tables, self._held_out)
        outputs = setup.outputs_per_example
        self._loss_at_zero = math.log(outputs) if "softmax" in resolved.objective else math.log(2) * outputs
        inherits = (setup.lexicon.parent_rows >= 0).any()
        self._worst_loss = self._loss_at_zero * (DIVERGED_FROM_PARENT if inherits else DIVERGED)
        self._fades = resolved.init_scale > 1 and not inherits
        self._pauses = self._fades or resolved.spelling
        self._sums = np.zeros((resolved.epochs, 5))
        self._rounds_done = np.zeros((), np.int64)
        self._spelling = (
            SpellingLinks(setup.lexicon.keys, setup.lexicon.counts, weights) if resolved.spelling else None
        )

    def run(self, monitor: Monitor, checkpoints: Checkpoints | None = None) -> Outcome:
        """Train for all epochs, or for what is left of them after the last checkpoint."""
        self._weights.hand_out()
        saver = checkpoints and self._checkpointer(checkpoints)
        if saver:
            saver.restore()
        epochs, tokens = self._resolved.epochs, int(self._setup.lexicon.corpus.counts.sum())
        per_round, falls = tokens / self._rounds, self._resolved.schedule == "linear"
        with (
            monitor.stage("train", epochs * tokens, "tokens", done=int(self._rounds_done) * per_round),
            ThreadPoolExecutor(self._weights.threads) as pool,
        ):
            for epoch in range(int(self._rounds_done) // self._rounds, epochs):
                random = np.random.default_rng([self._resolved.seed, epoch])
                seed = random.integers(2**64, dtype=np.uint64)
                if self._shuffled is not None:
                    shuffle_sequences(np.asarray(self._setup.lexicon.corpus.tokens), self._shuffled, seed)
                starts = random.permutation(self._spans) * self._span
                progress = (epoch + np.arange(self._spans) / self._spans) / epochs
                rates = self._resolved.learning_rate * np.maximum(1 - progress * falls, LAST_RATE)
                while self._rounds_done < (epoch + 1) * self._rounds:
                    self._round(pool, epoch, starts, rates, seed)
                    if self._rounds_done % self._rounds == 0:
                        self._end_epoch(epoch)
                        monitor.losses(*self._losses(epoch + 1))
                    monitor.advance(per_round)
                    if saver:
                        saver.save_if_due()
        return self._outcome()

    def _round(
        self, pool: ThreadPoolExecutor, epoch: int, starts: NDArray, rates: NDArray, seed: np.uint64
    ) -> None:
        weights, number = self._weights, int(self._rounds_done) % self._rounds
        parts = self._rounds * weights.threads

        def train(thread: int) -> tuple[float, ...]:
            part = number * weights.threads + thread
            mine = slice(self._spans * part // parts, self._spans * (part + 1) // parts)
            return self._train(thread, starts[mine], self._span, seed, self._held_out, rates[mine])

        self._sums[epoch, :HELD_OUT_LOSS] += np.sum(_on_threads(pool, train, weights.threads), axis=0)
        # A run can swing wide and settle as the rate falls, but its vectors are then much the worse.
        loss, predictions = self._sums[epoch, [LOSS, PREDICTIONS]]
        if not loss <= self._worst_loss * max(predictions, FEWEST_PREDICTIONS):
            raise self._diverged()
        self._rounds_done += 1
        due = weights.rows_due(int(self._rounds_done), self._setup.kept_tokens / parts)
        done, rounds = int(self._rounds_done), self._rounds * self._resolved.epochs
        pauses = range(_pauses_by((done - 1) / rounds), _pauses_by(done / rounds)) if self._pauses else ()
        if pauses or done == rounds:
            due = weights.private_rows
        if due > 1000:
            _on_threads(pool, lambda thread: weights.merge(due, thread, weights.threads), weights.threads)
        else:  # too few to be worth waking the threads for
            weights.merge(due)
        if pauses:
            self._pause(pool, len(set(pauses) & set(FADING)) if self._fades else 0)

    def _pause(self, pool: ThreadPoolExecutor, fadings: int) -> None:
        """The work on all rows at once, for which the threads' rows have been merged."""
        weights, resolved = self._weights, self._resolved

        def on_threads(work: Callable[[int, int], object]) -> None:
            _on_threads(pool, lambda part: work(part, weights.threads), weights.threads)

        if self._spelling:
            self._spelling.share(on_threads)
        if fadings:
            scale = -resolved.init_scale * fadings / len(FADING)
            on_threads(
                partial(weights.add_noise, self._setup.lexicon.input_rows, resolved.dim, scale, resolved.seed)
            )
            if self._spelling:
                self._spelling.forget_changes()
        weights.hand_out()

    def _train(self, thread: int, *work: object) -> tuple[float, ...]:
        return train_spans(self._config, self._tables, *self._workspaces[thread], *work)

    def _end_epoch(self, epoch: int) -> None:
        places, zero = self._held_out_places, np.uint64(0)
        loss, predictions, *_ = self._train(0, places, 1, zero, zero, np.zeros(len(places)))
        self._sums[epoch, HELD_OUT_LOSS] = loss / predictions if predictions else np.nan

    def _losses(self, epochs: int) -> tuple[list[float], list[float]]:
        sums = self._sums[:epochs]
        held_out = sums[:, HELD_OUT_LOSS]
        loss = sums[:, LOSS] / np.maximum(sums[:, PREDICTIONS], 1)
        return loss.tolist(), held_out.tolist() if np.isfinite(held_out).all() else []

    def _checkpointer(self, checkpoints: Checkpoints) -> Checkpointer:
        state = {
            "weights": self._weights.memory,
            "trained": self._tables.trained,
            "sums": self._sums,
            "rounds_done": self._rounds_done,
        }
        if self._spelling:
            state |= {"spelling_before": self._spelling.before, "spelling_in_use": self._spelling.in_use}
        run = f"{self._resolved} {self._weights.memory.shape} {len(self._tables.tokens)} {self._rounds}"
        return Checkpointer(checkpoints, self._scratch, run, state)

    def _diverged(self) -> Diverged:
        rate = self._resolved.learning_rate
        message = f"Training diverged at learning_rate {rate:g}. Lower it, or leave it out."
        return Diverged("diverged", message, param="learning_rate")

    def _outcome(self) -> Outcome:
        tables, last = self._tables, self._sums[-1]
        loss, held_out_loss = self._losses(self._resolved.epochs)
        if tables.trained.sum() < 2:
            raise WordwellError(
                "no_pairs",
                "No two different words share a sentence, once rare words are left out and frequent ones "
                "thinned, so there is nothing to learn from. Put each sentence or sequence on one line, "
                "or lower min_count or subsample.",
            )
        if loss[-1] > DIVERGED * self._loss_at_zero:
            raise self._diverged()
        held_out = int((tables.word_of[tables.tokens[self._held_out_places]] >= 0).sum())
        tokens = {"held_out": held_out, "alone": int(last[ALONE]), "trained": int(last[TRAINED])}
        subsampled = int(self._setup.lexicon.counts.sum()) - sum(tokens.values())
        return Outcome(loss, held_out_loss, tables.trained > 0, {"subsampled": subsampled, **tokens})


def _pauses_by(progress: float) -> int:
    """How many are due by this share of the run. They come more often early, when rows move most."""
    return int(PAUSES * progress**0.6)


def _on_threads(pool: ThreadPoolExecutor, work: Callable[[int], object], threads: int) -> list:
    others = [pool.submit(work, thread) for thread in range(1, threads)]
    return [work(0), *(other.result() for other in others)]
