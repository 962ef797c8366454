"""Epochs and rounds: deals the corpus out to threads, merges their work, and keeps the score."""

import math
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from wordwell.errors import WordwellError
from wordwell.machine import usable_cores
from wordwell.progress import Monitor
from wordwell.training.checkpoints import Checkpointer, Checkpoints
from wordwell.training.items.order import scratch_copy, shuffle_sequences
from wordwell.training.kernel.buffers import (
    ALONE,
    LOSS,
    PIECE,
    PREDICTIONS,
    TRAINED,
    Rounds,
    new_plan,
    new_scratch,
)
from wordwell.training.kernel.loop import held_out_places, train_rounds
from wordwell.training.recipe.defaults import ResolvedOptions
from wordwell.training.recipe.setup import Setup
from wordwell.training.recipe.spelling import SpellingLinks
from wordwell.training.simd.loops import CACHE_LINE
from wordwell.training.team import Team
from wordwell.training.weights import Weights

ROUND_KEPT = 40_000  # tokens that a thread trains on between merges: enough to make meeting cheap
ROUND_WORK = 6e8  # and no more multiply-adds than this, so that a job can be stopped promptly
# The fewest in a run, on two threads and on more, so that private rows never drift far apart.
ROUNDS_FOR_TWO, ROUNDS_FOR_MANY = 50, 800
REPORT_SECONDS = 0.2  # of rounds, between reports of progress
MOST_SPANS = 1 << 16  # shuffled in an epoch, so that a corpus larger than memory is read in long stretches
HELD_OUT_SHARE, HELD_OUT_TOKENS = 0.005, 20_000  # whichever is less
PAUSES = 32  # in a run, for words to share by their spelling; each costs a pass over the vocabulary
EARLINESS = 0.6  # they are even in this power of the progress, so come most often while rows move most
# A wide start gets learning going, but would stay in the rows as noise. These pauses take it out again.
FADING = range(8, 20, 2)
LAST_RATE = 1e-4  # of the first
# An epoch's loss over that of rows at zero. A parent starts out sure of things that new text may deny.
DIVERGED, DIVERGED_FROM_PARENT = 2, 20
FEWEST_PREDICTIONS = 1000  # to judge a loss by
HELD_OUT_LOSS = ALONE + 1
HELPED = 3  # threads whose spans a quick one may take over, so that a slow core holds up no round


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
        # With more threads than cores, one that has not begun is not slow.
        self._helped = 0 if resolved.deterministic or weights.threads > usable_cores() else HELPED
        self._sums = np.zeros((resolved.epochs, 5))
        self._rounds_done = np.zeros((), np.int64)
        self._spelling = (
            SpellingLinks(setup.lexicon.keys, setup.lexicon.counts, weights) if resolved.spelling else None
        )

    def run(self, monitor: Monitor, checkpoints: Checkpoints | None = None) -> Outcome:
        """Train for all epochs, or for what is left of them after the last checkpoint."""
        with Team(self._weights.threads) as team:
            team.run(self._weights.hand_out)
            saver = checkpoints and self._checkpointer(checkpoints)
            if saver and (rounds := saver.restore()):
                self._rounds_done[...] = self._rounds_done * self._rounds // rounds
            epochs, tokens = self._resolved.epochs, int(self._setup.lexicon.corpus.counts.sum())
            per_round, most = tokens / self._rounds, 1
            with monitor.stage("train", epochs * tokens, "tokens", done=int(self._rounds_done) * per_round):
                for epoch in range(int(self._rounds_done) // self._rounds, epochs):
                    spans = self._start_epoch(epoch)
                    while left := (epoch + 1) * self._rounds - int(self._rounds_done):
                        began = time.perf_counter()
                        count = self._train(team, epoch, spans, min(left, most))
                        most = max(1, int(count * REPORT_SECONDS / (time.perf_counter() - began)))
                        if count == left:
                            self._end_epoch(team, epoch)
                            monitor.losses(*self._losses(epoch + 1))
                        monitor.advance(count * per_round)
                        if saver:
                            saver.save_if_due()
        return self._outcome()

    def _start_epoch(self, epoch: int) -> tuple[NDArray, NDArray, int, np.uint64, np.uint64]:
        """The first fields of its `Rounds`."""
        resolved = self._resolved
        random = np.random.default_rng([resolved.seed, epoch])
        seed = random.integers(2**64, dtype=np.uint64)
        if self._shuffled is not None:
            shuffle_sequences(np.asarray(self._setup.lexicon.corpus.tokens), self._shuffled, seed)
        progress = (epoch + np.arange(self._spans) / self._spans) / resolved.epochs
        rates = resolved.learning_rate * np.maximum(1 - progress * (resolved.schedule == "linear"), LAST_RATE)
        return random.permutation(self._spans) * self._span, rates, self._span, seed, self._held_out

    def _train(self, team: Team, epoch: int, spans: tuple, most: int) -> int:
        """Take `most` rounds, or those up to the next pause. Returns how many."""
        weights, done, rounds = self._weights, int(self._rounds_done), self._rounds * self._resolved.epochs
        paused = (PAUSES * (np.arange(done, done + most + 1) / rounds) ** EARLINESS).astype(
            int
        ) * self._pauses
        count = min(most, int(np.searchsorted(paused, paused[0], "right")))
        pauses, parts = range(paused[0], paused[count]), self._rounds * team.threads
        first = done % self._rounds * team.threads
        cuts = self._spans * np.arange(first, first + count * team.threads + 1) // parts
        due = weights.rows_due(done + 1 + np.arange(count), self._setup.kept_tokens / parts)
        if pauses or done + count == rounds:
            due[-1] = weights.private_rows
        sums = self._take_rounds(team, spans, cuts, due)
        # One after the other, so that the totals do not depend on how many rounds were taken at once.
        totals = np.cumsum([self._sums[epoch, :HELD_OUT_LOSS], *sums], axis=0)
        self._sums[epoch, :HELD_OUT_LOSS] = totals[-1]
        # A run can swing wide and settle as the rate falls, but its vectors are then much the worse.
        if not (totals[:, LOSS] <= self._worst_loss * totals[:, PREDICTIONS].clip(FEWEST_PREDICTIONS)).all():
            raise self._diverged()
        self._rounds_done += count
        if pauses:
            self._pause(team, len(set(pauses) & set(FADING)) if self._fades else 0)
        return count

    def _take_rounds(self, team: Team, spans: tuple, cuts: NDArray, due: NDArray) -> NDArray:
        """Returns the sums of each round."""
        sums = np.zeros((len(due), team.threads, HELD_OUT_LOSS))
        untaken = np.repeat(cuts[:, None], CACHE_LINE // cuts.itemsize, axis=1)
        rounds = Rounds._make(
            (*spans, cuts, untaken, self._helped, due, self._weights.gain, team.barrier, sums)
        )
        team.run(
            lambda thread: train_rounds(self._config, self._tables, *self._workspaces[thread], rounds, thread)
        )
        return sums.sum(axis=1)

    def _pause(self, team: Team, fadings: int) -> None:
        """The work on all rows at once, for which the threads' rows have been merged."""
        weights, resolved, spelling = self._weights, self._resolved, self._spelling
        shares = spelling and spelling.decide()

        def work(thread: int) -> None:
            if spelling and shares:
                spelling.share(team, thread)
            if fadings:
                scale, rows = -resolved.init_scale * fadings / len(FADING), self._setup.lexicon.input_rows
                weights.add_noise(rows, resolved.dim, scale, resolved.seed, thread, team.threads)
                team.wait()
                if spelling:
                    spelling.forget_changes(thread, team.threads)
            weights.hand_out(thread)

        team.run(work)

    def _end_epoch(self, team: Team, epoch: int) -> None:
        places, zero = self._held_out_places, np.uint64(0)
        cuts = len(places) * np.arange(team.threads + 1) // team.threads
        spans = places, np.zeros(len(places)), 1, zero, zero
        loss, predictions, *_ = self._take_rounds(team, spans, cuts, np.zeros(1, np.int64))[0]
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
        run = f"{self._resolved} {self._weights.memory.shape} {len(self._tables.tokens)}"
        return Checkpointer(checkpoints, self._scratch, run, self._rounds, state)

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
