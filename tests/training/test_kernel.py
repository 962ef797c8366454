"""The compiled loop computes what the formulas say, in every mode and at widths that leave a tail."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.training.corpora import MODES, every_mode_id
from tests.training.reference import loss_and_ascent, weighted_loss_and_ascent
from wordwell.schema.options import TrainOptions
from wordwell.training.build import Workspace, read_corpus
from wordwell.training.kernel.barrier import new_barrier
from wordwell.training.kernel.buffers import BIAS_INPUT, Rounds, new_plan, new_scratch
from wordwell.training.kernel.loop import train_rounds
from wordwell.training.kernel.windows import POSITION_PERIOD
from wordwell.training.recipe.defaults import choose
from wordwell.training.recipe.lexicon import choose_words, make_lexicon
from wordwell.training.recipe.setup import Setup
from wordwell.training.weights import Weights

every_mode = pytest.mark.parametrize("mode", MODES, ids=every_mode_id)


class Rig:
    """One thread's kernel on random weights, with its plan laid open."""

    def __init__(self, folder, sentences, **options):
        plain = {
            "objective": "negative",
            "min_count": 1,
            "subsample": 0,
            "window": 3,
            "negatives": 5,
            "dim": 11,
            "threads": 1,
        }
        self.options = plain | options
        corpus = read_corpus(sentences, TrainOptions(), Workspace(folder))
        choices = choose(TrainOptions(**self.options), corpus)
        self.lexicon = make_lexicon(corpus, choose_words(corpus, choices, None), choices, None)
        self.setup = setup = Setup.of(self.lexicon, choices)
        self.weights = Weights(setup.visits, choices.row_width, 1, 0)
        rows = np.random.default_rng(0).normal(0, choices.dim**-0.25, (len(setup.visits), choices.row_width))
        self.weights.write(np.arange(len(rows)), rows)
        self.tables = setup.tables(self.weights.places)
        self.plan = new_plan(setup.config, setup.outputs_per_example, self.weights.shared.ctypes.data)
        self.scratch = new_scratch(setup.config, setup.outputs_per_example, len(self.lexicon.parts))

    def matrices(self):
        parts = slice(self.lexicon.input_rows), self.setup.output_rows
        return [self.weights.read(rows).astype(np.float64) for rows in parts]

    def rates(self):
        """Of the input rows and the output rows, as columns."""
        return [
            self.setup.rates[rows, None] for rows in (slice(self.lexicon.input_rows), self.setup.output_rows)
        ]

    def run(self, rate, start=0, length=None, seed=7):
        self.plan.example_starts[:] = 0
        span = (
            np.array([start]),
            np.array([rate]),
            length or len(self.tables.tokens),
            np.uint64(seed),
            np.uint64(0),
        )
        rounds = Rounds(
            *span,
            np.arange(2),
            np.zeros((1, 8), np.int64),
            0,
            np.zeros(1, np.int64),
            1.0,
            new_barrier(),
            np.zeros((1, 1, 4)),
        )
        train_rounds(self.setup.config, self.tables, self.weights.view(0), self.plan, self.scratch, rounds, 0)
        return rounds.sums[0, 0]

    def steps(self):
        """The last plan, as a list of (centre, window, noise) for each step."""
        plan, view = self.plan, self.weights.view(0)
        word_at = {
            view.shared + place * view.row_bytes: word
            for word, place in enumerate(self.tables.output_places.tolist())
        }
        for step in range(plan.example_starts.argmax()):
            outputs = range(*plan.output_starts[step : step + 2])
            noise = [word_at[plan.outputs[at]] for at in outputs if plan.signs[at] < 0]
            yield [
                (plan.words[centre], [plan.words[at] for at in range(first, last + 1) if at != centre], noise)
                for example in range(*plan.example_starts[step : step + 2])
                for centre, first, last in [
                    (plan.centres[example], plan.firsts[example], plan.lasts[example])
                ]
            ]

    def examples(self, **run):
        """In the order of the corpus."""
        self.run(0.0, **run)
        planned = [example for step in self.steps() for example in step]
        return [planned[at] for at in np.argsort(self.plan.centres[: len(planned)], kind="stable")]


def random_sentences(words, lengths):
    random = np.random.default_rng(1)
    return [[f"w{word}" for word in random.integers(words, size=length)] for length in lengths]


def assert_follows_the_formulas(rig, rate=2e-4):
    """At a small rate, so that the order of the updates within one step is of no account."""
    inputs, outputs = before = rig.matrices()
    loss, *_ = rig.run(rate)
    expected = taken = 0
    for examples in rig.steps():
        if taken % (rig.setup.config.batch or 1) == 0:  # CBOW sums a batch of windows before it learns
            summed = inputs
        taken += len(examples)
        part, input_change, output_change = loss_and_ascent(
            rig.options, summed, outputs, examples, rig.lexicon.tree
        )
        expected, inputs, outputs = (
            expected + part,
            inputs + rate * rig.rates()[0] * input_change,
            outputs + rate * rig.rates()[1] * output_change,
        )
    assert expected > 0
    assert loss == pytest.approx(expected, rel=1e-3)
    for found, wanted, start in zip(rig.matrices(), (inputs, outputs), before, strict=True):
        np.testing.assert_allclose(found, wanted, rtol=0, atol=0.01 * np.abs(wanted - start).max())
    assert not rig.weights.shared[:, rig.options["dim"] :].any()


@every_mode
@pytest.mark.parametrize("dim", [1, 11, 70, 100, 117, 301])
@pytest.mark.parametrize("words", [3, 90], ids=["rows-repeat", "rows-differ"])
def test_each_mode_follows_its_formula(tmp_path, mode, dim, words):
    assert_follows_the_formulas(Rig(tmp_path, random_sentences(words, [30, 1, 1, 2, 25]), dim=dim, **mode))


@pytest.mark.parametrize("architecture", ["skipgram", "cbow"])
@pytest.mark.parametrize(
    "options",
    [
        {"negatives": 1},
        {"negatives": 45},
        {"negatives": 150},
        {"window": 1},
        {"window": 12},
        {"window": 40, "shrink_window": False},
        {"window": 40, "objective": "softmax"},
        {"shared_negatives": False},
        {"cbow_gradient": "mean"},
        {"learning_rate": 0.2},
        {"rate_exponent": 0.2},
        {"rate_exponent": 0.2, "negatives": 150},
        {"rate_exponent": 0.2, "objective": "softmax"},
        {"rate_exponent": 0.2, "objective": "hierarchical"},
    ],
    ids=str,
)
def test_any_window_and_number_of_negatives_follow_the_formula(tmp_path, architecture, options):
    rig = Rig(
        tmp_path,
        random_sentences(500, [75 if architecture == "cbow" else 45, 3]),
        architecture=architecture,
        **options,
    )
    assert_follows_the_formulas(rig)


@pytest.mark.parametrize("dim", [3, 47, 90, 128, 301])
@pytest.mark.parametrize(
    "options",
    [
        {"objective": "negative", "cbow_gradient": "sum", "rate_exponent": 0.2},
        {"objective": "hierarchical", "cbow_gradient": "mean"},
        {"objective": "softmax", "cbow_gradient": "sum"},
        {"objective": "sampled_softmax", "cbow_gradient": "mean", "rate_exponent": 0.1, "weight_decay": 0.5},
    ],
    ids=lambda options: options["objective"],
)
def test_position_weights_and_the_sampled_softmax_follow_their_formula(tmp_path, options, dim):
    sentences = random_sentences(40, [30, 1, 2, 25, 50])
    rig = Rig(
        tmp_path, sentences, architecture="cbow", position_weights=True, ordered=True, dim=dim, **options
    )
    setup, config, rate = rig.setup, rig.setup.config, 2e-4
    rig.weights.write(setup.position_rows, np.float32(0))
    rig.weights.write(setup.position_rows, np.random.default_rng(1).uniform(0.2, 1.5, (4, dim)))
    before = rig.weights.read(slice(None)).astype(np.float64)
    loss, *_ = rig.run(rate)

    change, expected, tied = np.zeros_like(before), 0, config.bias_column >= 0
    parts = slice(rig.lexicon.input_rows), setup.output_rows, setup.position_rows
    biases = BIAS_INPUT * before[parts[1], dim] if tied else 0
    for at, example in enumerate(example for step in rig.steps() for example in step):
        centre, matrices = rig.plan.centres[at], (before[rows, :dim] for rows in parts)
        offsets = [
            each - centre for each in range(rig.plan.firsts[at], rig.plan.lasts[at] + 1) if each != centre
        ]
        part, changes = weighted_loss_and_ascent(
            rig.options, *matrices, biases, example, offsets, rig.lexicon.tree
        )
        expected += part
        change[parts[0], :dim] += changes.inputs
        change[parts[1], :dim] += changes.outputs
        if at % config.batch % POSITION_PERIOD == 0:
            learnt = slice(config.learnt_columns)
            change[parts[2], learnt] += POSITION_PERIOD * config.position_rate * changes.weights[:, learnt]
        if tied:
            assert max(offsets) < 0
            change[parts[1], dim] += BIAS_INPUT * changes.biases
            change[example[0], :dim] -= options["weight_decay"] * before[example[0], :dim]
    assert loss == pytest.approx(expected, rel=5e-3)
    moved, change = (rig.weights.read(slice(None)) - before) / rate, change * setup.rates[:, None]
    for rows in parts:
        rounding = 5e-7 / rate  # of float32, over some updates
        np.testing.assert_allclose(
            moved[rows], change[rows], atol=rounding + 0.02 * np.abs(change[rows]).max()
        )


@every_mode
@pytest.mark.parametrize("dim", [5, 19])
def test_each_mode_moves_down_the_finite_difference_gradient(tmp_path, mode, dim):
    rig = Rig(tmp_path, random_sentences(6, [7]), dim=dim, cbow_gradient="mean", **mode)
    before, rate, split = np.vstack(rig.matrices()), 3e-4, [rig.lexicon.input_rows]
    rig.run(rate)
    examples = [example for step in rig.steps() for example in step]

    def loss(rows):
        return loss_and_ascent(rig.options, *np.split(rows, split), examples, rig.lexicon.tree)[0]

    nudges = 1e-5 * np.eye(before.size).reshape(-1, *before.shape)
    gradient = np.array([loss(before + nudge) - loss(before - nudge) for nudge in nudges]) / 2e-5
    moved = (np.vstack(rig.matrices()) - before).ravel() / rate
    np.testing.assert_allclose(moved, -gradient, atol=0.01 * np.abs(gradient).max())


@every_mode
def test_subwords_give_each_part_the_whole_change_of_its_word(tmp_path, mode):
    sentences = [["".join(letters) for letters in np.random.default_rng(2).choice(list("abc"), (30, 4))]]
    rig = Rig(tmp_path, sentences, subwords=True, **mode)
    lexicon, (inputs, outputs), rate = rig.lexicon, rig.matrices(), 1e-4
    parts = np.split(lexicon.parts, lexicon.part_starts[1:-1])
    loss, *_ = rig.run(rate)
    examples = [example for step in rig.steps() for example in step]
    composed = np.array([inputs[rows].mean(axis=0) for rows in parts])
    expected_loss, change, _ = loss_and_ascent(rig.options, composed, outputs, examples, lexicon.tree)
    expected = np.zeros_like(inputs)
    for word, rows in enumerate(parts):
        np.add.at(expected, rows, change[word])
    assert loss == pytest.approx(expected_loss, rel=0.01)
    np.testing.assert_allclose(
        (rig.matrices()[0] - inputs) / rate, expected, atol=0.02 * np.abs(expected).max()
    )


@given(st.lists(st.integers(1, 30), min_size=2, max_size=8), st.integers(1, 20), st.integers(1, 40))
def test_windows_stay_in_their_sentence_however_the_corpus_is_cut(tmp_path_factory, lengths, window, span):
    sentences = [[f"{line}.{at}" for at in range(length)] for line, length in enumerate(lengths)]
    rig = Rig(
        tmp_path_factory.mktemp("rig"), sentences, architecture="skipgram", window=window, shrink_window=False
    )
    keys = rig.lexicon.keys
    found = Counter(
        (keys[centre], keys[word])
        for start in range(0, len(rig.tables.tokens), span)
        for centre, words, _ in rig.examples(start=start, length=span)
        for word in words
    )
    pairs = [
        (line[i], line[j])
        for line in sentences
        for i in range(len(line))
        for j in range(len(line))
        if 0 < abs(i - j) <= window
    ]
    assert found == Counter(pairs)


def test_subsampling_comes_before_windows_and_agrees_across_cuts(tmp_path):
    rig = Rig(
        tmp_path, random_sentences(20, [200]), architecture="cbow", subsample=0.005, shrink_window=False
    )
    whole = [example[:2] for example in rig.examples()]
    kept = [centre for centre, _ in whole]
    assert 30 < len(kept) < 150
    assert whole == [
        (word, kept[max(0, at - 3) : at] + kept[at + 1 : at + 4]) for at, word in enumerate(kept)
    ]
    assert whole == [
        example[:2] for start in range(0, 200, 9) for example in rig.examples(start=start, length=9)
    ]


def test_the_reach_is_uniform_from_one_to_the_window(tmp_path):
    rig = Rig(tmp_path, random_sentences(50, [200]), architecture="cbow", window=4)
    sizes = [len(window) for seed in range(50) for _, window, _ in rig.examples(seed=seed)[4:-4]]
    np.testing.assert_allclose(
        np.bincount(sizes) / len(sizes), [0, 0, 0.25, 0, 0.25, 0, 0.25, 0, 0.25], atol=0.02
    )


@pytest.mark.parametrize("exponent", [0.75, 0, -0.5])
def test_noise_follows_count_to_the_exponent_and_is_never_the_target(tmp_path, exponent):
    counts = np.array([100, 50, 30, 15, 5])
    line = np.random.default_rng(0).permutation(np.repeat(list("abcde"), counts)).tolist()
    rig = Rig(tmp_path, [line], architecture="skipgram", noise_exponent=exponent, negatives=2)
    drawn = np.zeros((5, 5))
    for seed in range(300):
        for centre, _, noise in rig.examples(seed=seed):
            np.add.at(drawn[centre], noise, 1)
    expected = counts**exponent * (1 - np.eye(5))
    assert not drawn.diagonal().any()
    np.testing.assert_allclose(
        drawn / drawn.sum(axis=1)[:, None], expected / expected.sum(axis=1)[:, None], atol=0.03
    )


def test_unshared_negatives_are_drawn_afresh_for_every_pair(tmp_path):
    rig = Rig(tmp_path, random_sentences(1000, [40]), architecture="skipgram", shared_negatives=False)
    examples = rig.examples()
    assert {len(window) for _, window, _ in examples} == {1}
    assert len({tuple(noise) for _, _, noise in examples}) == len(examples) > 100


def test_words_are_kept_at_the_rate_of_the_formula(tmp_path):
    counts, threshold = np.array([150, 60, 20, 2]), 0.01
    line = np.random.default_rng(0).permutation(np.repeat(list("abcd"), counts)).tolist()
    rig = Rig(tmp_path, [line], architecture="cbow", subsample=threshold)
    kept = np.bincount([centre for seed in range(200) for centre, _, _ in rig.examples(seed=seed)])
    frequency = counts / counts.sum()
    expected = np.minimum(1, (np.sqrt(frequency / threshold) + 1) * threshold / frequency)
    np.testing.assert_allclose(kept / (200 * counts), expected, atol=0.02)
