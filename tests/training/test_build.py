"""Whole runs: what they learn, what they serve and report, and what they refuse."""

import numpy as np
import pytest

from tests.training.corpora import MODES, every_mode_id, topic_purity, topic_sentences, train
from tests.training.reference import loss_and_ascent
from wordwell.errors import WordwellError
from wordwell.limits import Limits
from wordwell.progress import Monitor
from wordwell.schema.corpora import ReadOptions
from wordwell.text.files.source import Source

every_mode = pytest.mark.parametrize("mode", MODES, ids=every_mode_id)


def refusal(*arguments, **options):
    with pytest.raises(WordwellError) as caught:
        train(*arguments, **options)
    return caught.value


@every_mode
@pytest.mark.parametrize("threads", [1, 2, 32])
def test_every_mode_separates_two_topics(tmp_path, mode, threads):
    sentences = topic_sentences(words=30, sentences=1500 if threads == 1 else 1200 * threads)
    model = train(tmp_path, sentences, dim=20, epochs=3, threads=threads, **mode)
    assert model.manifest.options["threads"] == threads
    assert topic_purity(model) == 1


@pytest.mark.parametrize("negatives", [1, 5])
def test_scores_approach_shifted_pointwise_mutual_information(tmp_path, negatives):
    """Word w is the input of n(w, c) positive pairs with c. With noise q that is never the target t, it meets
    c as noise k Σ_{t≠c} n(w, t) q(c) / (1 − q(t)) times, and the best score is the log of their ratio:
    PMI − log k, less a correction that vanishes as each q(t) does."""
    random, size = np.random.default_rng(0), 8
    joint = random.uniform(0.2, 1, (size, size))
    pairs = np.divmod(random.choice(size**2, 60_000, p=(joint / joint.sum()).ravel()), size)
    together = np.zeros((size, size))
    np.add.at(together, pairs, 1)
    together += together.T
    sentences = np.transpose(pairs).astype(str).tolist()
    options = {"window": 1, "subsample": 0, "noise_exponent": 1, "epochs": 20, "learning_rate": 0.01}
    model = train(
        tmp_path, sentences, architecture="skipgram", dim=16, negatives=negatives, threads=1, **options
    )
    rows = [model.find(str(word)) for word in range(size)]
    scores = model.arrays["input_rows"][rows] @ model.arrays["output_rows"][rows].T

    noise = together.sum(axis=0) / together.sum()
    information = np.log(together / together.sum() / np.outer(noise, noise))
    weighted = together / together.sum(axis=1, keepdims=True) / (1 - noise)
    correction = np.log(weighted.sum(axis=1, keepdims=True) - weighted)
    assert np.ptp(information) > 0.8
    np.testing.assert_allclose(scores, information - np.log(negatives) - correction, atol=0.06)


@every_mode
def test_the_loss_is_a_falling_mean_that_numpy_confirms_on_any_threads(tmp_path, mode):
    sentences = topic_sentences("abcd", words=10, sentences=3000)
    options = {
        "dim": 8,
        "window": 2,
        "shrink_window": False,
        "subsample": 0,
        "epochs": 6,
        "negatives": 3,
        **mode,
    }
    one, two = (train(tmp_path, sentences, threads=threads, **options) for threads in (1, 2))
    loss = one.manifest.loss
    assert len(loss) == len(one.manifest.held_out_loss) == 6
    assert loss[0] > loss[2] > loss[-1]
    assert two.manifest.loss[-1] == pytest.approx(loss[-1], rel=0.01)

    random, examples = np.random.default_rng(0), []
    for words in ([one.find(word) for word in sentence] for sentence in sentences[:150]):
        for at, centre in enumerate(words):
            noise = random.choice([word for word in range(40) if word != centre], 3)
            examples.append((centre, words[max(0, at - 2) : at] + words[at + 1 : at + 3], noise))
    matrices = [one.arrays[name].astype(np.float64) for name in ("input_rows", "output_rows")]
    total = loss_and_ascent(options, *matrices, examples, one.arrays.get("tree_parents"))[0]
    predictions = sum(1 if mode["architecture"] == "cbow" else len(window) for _, window, _ in examples)
    assert loss[-1] == pytest.approx(total / predictions, rel=0.04)
    assert one.manifest.held_out_loss[-1] == pytest.approx(total / predictions, rel=0.12)


def test_the_held_out_loss_shows_overfitting(tmp_path):
    noise = topic_sentences("a", words=1500, sentences=2500)
    manifest = train(
        tmp_path, noise, architecture="cbow", epochs=100, subsample=0, learning_rate=0.1
    ).manifest
    assert manifest.loss[-1] < manifest.loss[2] / 2
    assert manifest.held_out_loss[-1] > min(manifest.held_out_loss) * 1.05


@pytest.mark.parametrize("center", [False, True])
@pytest.mark.parametrize("vectors", ["input", "average", "concat"])
def test_what_is_served_is_made_from_the_stored_rows(tmp_path, vectors, center):
    model = train(tmp_path, topic_sentences(), dim=7, epochs=1, vectors=vectors, center=center)
    inputs, outputs = model.arrays["input_rows"], model.arrays["output_rows"]
    expected = {"input": inputs, "average": (inputs + outputs) / 2, "concat": np.hstack([inputs, outputs])}[
        vectors
    ]
    np.testing.assert_allclose(model.vectors, expected - center * expected.mean(axis=0), atol=1e-6)


def test_asking_for_input_vectors_leaves_them_untouched(tmp_path):
    model = train(tmp_path, topic_sentences(), dim=7, epochs=1, vectors="input")
    np.testing.assert_array_equal(model.vectors, model.arrays["input_rows"])


def test_the_report_accounts_for_every_token(tmp_path):
    sentences = [*topic_sentences(), *[["lonely"]] * 900, ["rare", "a1"], *[["capped", "a2"]] * 6]
    options = {"min_count": 5, "max_vocab": 25, "epochs": 2, "dim": 4}
    model = train(tmp_path, sentences, subsample=0, **options)
    tokens = dict(model.manifest.report["tokens"])
    assert tokens.pop("read") == sum(map(len, sentences)) == sum(tokens.values())
    assert (tokens["under_min_count"], tokens["over_max_vocab"], tokens["subsampled"]) == (1, 6, 0)
    assert tokens["alone"] == pytest.approx(907, abs=10)
    assert model.manifest.report["untrained"] == ["lonely"]
    assert "lonely" not in model and "lonely" not in model.similar("a1", 100).words
    thinned = train(tmp_path, sentences, subsample=0.004, **options).manifest.report["tokens"]
    assert thinned["subsampled"] == pytest.approx(0.58 * thinned["read"], rel=0.05)


def test_two_words_at_the_end_of_one_long_line_are_trained(tmp_path):
    line = [*topic_sentences("a", length=30_000, sentences=1)[0], *["late", "later"] * 20]
    (tmp_path / "text").write_text(" ".join(line))
    model = train(tmp_path, [Source(tmp_path / "text")], dim=10, vectors="input")
    assert model.similar("late", 1).words == ["later"]


@pytest.mark.parametrize(
    ("text", "options", "code", "cause"),
    [
        ("hola " * 1000, {}, "no_vocabulary", "only one distinct word"),
        ("hola hola hola adios", {"min_count": 5}, "no_vocabulary", '"hola", occurs 3 times'),
        ("a b " * 2 + "a a a", {"min_count": 5}, "no_vocabulary", '"b", occurs 2 times'),
        ("one\ntwo\nthree\n" * 100, {}, "no_pairs", "share a sentence"),
        ("one one\ntwo two\n" * 100, {}, "no_pairs", "share a sentence"),
    ],
)
def test_a_corpus_with_nothing_to_learn_is_refused_with_the_cause(tmp_path, text, options, code, cause):
    (tmp_path / "text").write_text(text)
    error = refusal(tmp_path, [Source(tmp_path / "text")], **options)
    assert error.code == code and cause in error.message


@every_mode
def test_a_run_that_diverges_publishes_nothing(tmp_path, mode):
    assert (
        refusal(tmp_path, topic_sentences(), learning_rate=2, subsample=0, window=8, **mode).code
        == "diverged"
    )
    assert not list(tmp_path.rglob("manifest.json"))


def test_items_on_repeat_train_at_a_lower_rate_unless_the_user_set_it(tmp_path):
    random = np.random.default_rng(0)

    def playlists(plays):
        """Five genres, and twenty hits that all of them play."""
        lists = np.repeat(np.exp(random.uniform(0, 6, (2000, 10))).astype(int), plays, axis=1)
        songs = (
            [f"{'abcde'[at % 5] * int(song > 20)}{song}" for song in line] for at, line in enumerate(lists)
        )
        (file := tmp_path / f"{plays}.txt").write_text("\n".join(map(" ".join, songs)))
        return [Source(file, ReadOptions(format="sequences"))]

    options, looped = {"architecture": "skipgram", "window": 20, "epochs": 14, "threads": 1}, playlists(5)
    usual = train(tmp_path, playlists(1), **options).manifest.options["learning_rate"]
    model = train(tmp_path, looped, **options)
    assert model.manifest.options["learning_rate"] < usual
    assert topic_purity(model, [song for song in model if not song.isdigit()][:100]) > 0.9
    assert refusal(tmp_path, looped, learning_rate=usual, **options).code == "diverged"


def test_a_model_too_large_for_memory_is_refused_with_a_min_count_that_fits(tmp_path):
    sentences = [[f"w{word}" for word in range(length)] for length in range(2, 300)]
    options = {"dim": 1000, "epochs": 1, "workspace": {"limits": Limits(job_memory_bytes=2_000_000)}}
    error = refusal(tmp_path, sentences, min_count=1, **options)
    assert error.code == "not_enough_memory" and "GiB" in error.message
    assert refusal(tmp_path, sentences, min_count=error.fields["min_count"] - 1, **options).code == error.code
    assert len(train(tmp_path, sentences, min_count=error.fields["min_count"], **options)) > 50


def test_no_more_threads_run_than_their_buffers_have_room_for(tmp_path):
    sentences = [["a", "b", "c", "d"]] * 20_000
    options = {
        "dim": 4,
        "epochs": 1,
        "threads": 8,
        "deterministic": False,
        "negatives": 500,
        "subsample": 1e-4,
    }
    roomy = train(tmp_path, sentences, **options)
    tight = train(tmp_path, sentences, workspace={"limits": Limits(job_memory_bytes=10_000_000)}, **options)
    assert tight.manifest.report["threads"]["used"] < roomy.manifest.report["threads"]["used"] == 8


def test_a_dim_over_the_limit_is_refused(tmp_path):
    assert "WORDWELL_MAX_DIM" in refusal(tmp_path, topic_sentences(), dim=5000).message


def test_progress_reaches_its_total_with_a_loss_for_each_epoch(tmp_path):
    heard = []
    model = train(tmp_path, topic_sentences(), epochs=3, workspace={"monitor": Monitor(heard.append)})
    training = [progress for progress in heard if progress.stage == "train"]
    assert training[-1].done == pytest.approx(training[-1].total) == 3 * 1500 * 8
    assert {len(progress.loss) for progress in training} == {0, 1, 2, 3}
    assert training[-1].loss == model.manifest.loss
