"""What a job with no options adds to word2vec, who gets it, and what it says of a poor model."""

import itertools
import lzma
import string
from collections import Counter

import numpy as np
import pytest

from tests.training.corpora import MODES, every_mode_id, topic_purity, topic_sentences, train
from wordwell.errors import WordwellError
from wordwell.evaluation.evaluate import evaluate, read_test
from wordwell.limits import Limits
from wordwell.schema.base import parse_options
from wordwell.schema.options import TrainOptions
from wordwell.text.files.source import Source
from wordwell.training.build import Workspace, read_corpus

NEW_PARTS = {"init_scale": 1, "rate_exponent": 0, "position_weights": False, "spelling": False}


def codes(model):
    return {warning.code for warning in model.manifest.warnings}


def is_plain(model):
    return (
        NEW_PARTS.items() <= model.manifest.options.items() and model.manifest.options["vectors"] != "fused"
    )


@pytest.mark.parametrize("named", [{"architecture": "cbow"}, {"objective": "negative"}])
def test_only_the_users_own_naming_gives_the_plain_algorithm(tmp_path, named):
    plain, default = (train(tmp_path, topic_sentences(), **options) for options in (named, {}))
    assert is_plain(plain)
    for model in (
        default,
        train(tmp_path, topic_sentences(), plain),
        train(tmp_path, topic_sentences(), default),
    ):
        assert not NEW_PARTS.items() & model.manifest.options.items()
        assert model.manifest.options["vectors"] == "fused"
    assert is_plain(train(tmp_path, topic_sentences(), default, **named))


def test_a_models_recorded_options_reproduce_it(tmp_path, real_data):
    corpus = [Source(real_data / "corpora/chesterton-ball.txt")]
    model = train(tmp_path, corpus)
    recorded = {name: model.manifest.options.get(name) for name in TrainOptions.model_fields}
    assert recorded["architecture"] == "cbow" and recorded["deterministic"]
    again = train(tmp_path, corpus, **{name: value for name, value in recorded.items() if value is not None})
    np.testing.assert_array_equal(again.vectors, model.vectors)


def test_a_constant_rate_goes_on_moving_the_rows_in_the_last_epoch(tmp_path):
    options = {"architecture": "cbow", "epochs": 1, "learning_rate": 1e-4, "subsample": 0, "threads": 1}
    linear, constant = (
        np.linalg.norm(train(tmp_path, topic_sentences(), schedule=schedule, **options).arrays["output_rows"])
        for schedule in ("linear", "constant")
    )
    assert constant / linear == pytest.approx(2, rel=0.1)


@pytest.mark.parametrize(
    "options",
    [
        {"architecture": "skipgram", "position_weights": True},
        {"objective": "sampled_softmax", "architecture": "skipgram"},
        {"subwords": True, "spelling": True},
    ],
)
def test_options_that_cannot_work_together_are_refused(options):
    with pytest.raises(WordwellError, match=list(options)[1]):
        parse_options(TrainOptions, options)


def look_alikes(names):
    """Each name falls into one of 30 topics by chance, whatever it looks like."""
    random = np.random.default_rng(0)
    topics = np.array_split(random.permutation(names), 30)
    return [random.choice(topics[line % 30], 8).tolist() for line in range(6000)]


LETTERS = ["".join(each) for each in itertools.product(string.ascii_lowercase[:9], repeat=3)]


@pytest.mark.parametrize("pattern", ["sku-100{}", "user{}", "node{}", "node{}".upper()])
def test_keys_that_only_look_alike_are_not_drawn_together(tmp_path, pattern):
    endings = range(729) if "sku" in pattern or "user" in pattern else LETTERS
    sentences = look_alikes([pattern.format(ending) for ending in endings])
    spelt, unspelt = (train(tmp_path, sentences, spelling=spelling, threads=1) for spelling in (None, False))
    np.testing.assert_array_equal(spelt.vectors, unspelt.vectors)


def test_spelling_places_a_rare_word_but_no_number_and_composes_no_unknown_one(tmp_path):
    stems = [[f"{first}{ending}" for ending in LETTERS[::5]] for first in ("bak", "sail", "pict", "vot")]
    random = np.random.default_rng(0)
    sentences = [
        [stem + random.choice(["", "s", "ing"]) for stem in random.choice(stems[line % 4], 8)]
        for line in range(12000)
    ]
    rare = [stem + "ed" for stem in stems[0]]
    sentences += [[word, "filler"] for word in rare + [word + "1" for word in rare]] * 5
    model = train(tmp_path, sentences)
    word, number = (
        np.mean([model.similarity(stem, stem + end) for stem in stems[0]]) for end in ("ed", "ed1")
    )
    assert word > 0.3 and number < word / 3  # the two share their one context, so the number follows a little
    assert not [name for name in model.arrays if name.startswith("ngram")]
    with pytest.raises(WordwellError, match="is not in the"):
        model.vector(stems[0][0] + "er")


def test_dim_follows_align_to_and_a_child_keeps_its_parents_coordinates(tmp_path):
    sentences = topic_sentences("abcde")
    for options in {}, {"architecture": "cbow", "subsample": 0}:
        first = train(tmp_path, sentences, dim=24, **options)
        aligned = train(tmp_path, sentences, align_to=first, seed=2, **options)
        child = train(tmp_path, sentences, aligned, seed=3, **options)
        grandchild = train(tmp_path, sentences, child, seed=4, **options)
        for model in aligned, child, grandchild:
            assert (
                np.mean(
                    [model.vector(key, normalize=True) @ first.vector(key, normalize=True) for key in first]
                )
                > 0.8
            )
            assert topic_purity(model) == 1


def test_a_gap_is_filled_by_the_order_of_the_words_around_it(tmp_path):
    random = np.random.default_rng(0)
    lines = ["rápido zorro marrón", "marrón perro rápido", "lento gato gris", "gris búho lento"]
    model = train(tmp_path, [random.choice(lines).split() for _ in range(30_000)], subsample=0)
    for line in lines:
        before, word, after = line.split()
        answer = model.context(before=f"El {before}", after=after, k=1)
        assert (answer.words, answer.unknown) == ([word], ["El"])
    assert set(model.context(["lento", "gris"], 2).words) == {"gato", "búho"}


@pytest.fixture(scope="module")
def cooking(real_data):
    return [Source(real_data / "corpora/cooking.jsonl")]


def test_the_nearest_word_is_seldom_a_collocate(tmp_path, cooking):
    model = train(tmp_path, cooking)
    together = Counter(
        frozenset(pair)
        for words in read_corpus(cooking, TrainOptions(), Workspace(tmp_path)).sentences()
        for gap in (1, 2)
        for pair in zip(words, words[gap:], strict=False)
    )
    pairs = [(word, model.similar(word, 1).words[0]) for word in model.vocabulary[50:1050]]
    rarer = [min(model.counts[model.find(word)] for word in pair) for pair in pairs]
    times = np.array([together[frozenset(pair)] for pair in pairs])
    assert np.mean((times >= 3) & (times >= 0.1 * np.array(rarer))) < 0.12
    assert not codes(model)


def test_default_quality_on_wikipedia_has_not_fallen(tmp_path, real_data):
    with lzma.open(real_data / "corpora/en-wikipedia.txt.xz") as file:
        (tmp_path / "text").write_bytes(file.read(18_000_000))
    model = train(tmp_path, [Source(tmp_path / "text")])
    analogies, pairs = (
        read_test(real_data / "eval" / name, None, Limits())
        for name in ("questions-words.txt", "wordsim353.tsv")
    )
    assert evaluate(model, analogies, cutoff=30_000).score > 0.36
    assert evaluate(model, pairs).score > 0.62


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"epochs": 5, "phrases": 1}, set()),
        ({"epochs": 5, "phrases": 1, "architecture": "cbow"}, {"undertrained"}),
        ({"epochs": 1}, {"undertrained"}),
        ({"epochs": 60}, {"overfitted"}),
    ],
)
def test_a_poor_model_says_so(tmp_path, cooking, options, expected):
    assert codes(train(tmp_path, cooking, **options)) == expected


@pytest.mark.parametrize("mode", [{}, *MODES], ids=["default", *every_mode_id])
def test_every_mode_gives_distinct_vectors_on_one_short_book(tmp_path, real_data, mode):
    model = train(tmp_path, [Source(real_data / "corpora/carroll-alice.txt")], **mode)
    assert codes(model) == {"too_little_data"}
    nearest = model.similar("queen", 20)
    assert nearest.scores[0] < 0.9 and {"king", "hearts", "executioner", "knave"} & set(nearest.words)
