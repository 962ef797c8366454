"""A model's answers agree with gensim's, or with the formula in NumPy."""

import unicodedata

import numpy as np
import pytest
from gensim.models import KeyedVectors

from tests.vectors.examples import (
    NAMED,
    assert_same_ranking,
    contents,
    in_gensim,
    random_vectors,
    refusal,
    saved,
    trained_contents,
)
from wordwell.text.tokens.pipeline import Pipeline
from wordwell.vectors.queries import spelling
from wordwell.vectors.store.subwords import compose, ngram_hashes
from wordwell.vectors.store.vocabulary import Vocabulary


@pytest.fixture(scope="module")
def imported(tmp_path_factory):
    return saved(tmp_path_factory.mktemp("imported"), contents())


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    return saved(tmp_path_factory.mktemp("trained"), trained_contents())


@pytest.fixture(scope="module")
def peer():
    return in_gensim(contents())


def test_neighbours_agree_with_gensim(imported, peer):
    for word, found in zip(NAMED, imported.similar_batch(NAMED), strict=True):
        assert_same_ranking(found, peer.most_similar(word))
        assert found == imported.similar(word)
    assert_same_ranking(imported.similar(peer["king"] + 1), peer.similar_by_vector(peer["king"] + 1))
    assert_same_ranking(
        imported.similar(["king", "c"], negative="man"), peer.most_similar(["king", "c"], ["man"])
    )
    assert_same_ranking(
        imported.similar({"king": 2, "c": 0.5}, negative={"man": 3}),
        peer.most_similar([("king", 2), ("c", 0.5), ("man", -3)]),
    )


@pytest.mark.filterwarnings("ignore:Call to deprecated `init_sims`")
def test_analogies_agree_with_gensim(imported, peer):
    for a, b, c in zip(NAMED, NAMED[1:], NAMED[2:], strict=False):
        assert_same_ranking(imported.analogy(a, b, c), peer.most_similar([b, c], [a]))
        assert_same_ranking(imported.analogy(a, b, c, method="mul"), peer.most_similar_cosmul([b, c], [a]))


def test_comparisons_agree_with_gensim(imported, peer):
    assert imported.similarity("king", "queen") == pytest.approx(peer.similarity("king", "queen"), abs=1e-6)
    assert imported.similarity(NAMED[:3], NAMED[3:]) == pytest.approx(
        peer.n_similarity(NAMED[:3], NAMED[3:]), abs=1e-6
    )
    for start in range(10):
        assert imported.odd_one_out(NAMED[start:]) == peer.doesnt_match(NAMED[start:])


def test_real_vectors_agree_with_gensim(real_data, tmp_path):
    peer = KeyedVectors.load_word2vec_format(real_data / "vectors/en-20d.bin", binary=True)
    model = saved(tmp_path, contents(keys=peer.index_to_key, vectors=peer.vectors))
    words = peer.index_to_key[:: len(peer) // 200]
    for word, found in zip(words, model.similar_batch(words), strict=True):
        np.testing.assert_allclose(found.scores, [score for _, score in peer.most_similar(word)], atol=1e-6)
        np.testing.assert_allclose(
            found.scores, [peer.similarity(word, other) for other in found.words], atol=1e-6
        )


def test_vectors_are_arrays_of_the_callers_own(imported, peer):
    imported["king"][:] = 0
    np.testing.assert_array_equal(imported[["king", "c#"]], peer[["king", "c#"]])
    np.testing.assert_allclose(
        imported.vector("king", normalize=True), peer.get_vector("king", norm=True), 1e-6
    )


def test_filters_keep_the_order_of_the_full_ranking(trained):
    full, counts = trained.similar("king", 1000), dict(zip(trained, trained.counts, strict=True))
    best, least = full.words[0], full.scores[4]
    assert trained.similar("king", allow=["Queen", "man", "unknown"]) == [
        pair for pair in full if pair[0] in ("queen", "man")
    ]
    assert trained.similar("king", allow=[]) == []
    assert trained.similar("king", deny=[best, "unknown"]) == full[1:11]
    assert trained.similar("king", min_count=100) == [pair for pair in full if counts[pair[0]] >= 100][:10]
    assert trained.similar("king", min_score=least) == full[:5]


def test_min_count_is_refused_without_counts(imported):
    assert refusal(imported.similar, "king", min_count=2).fields == {"param": "min_count"}


def test_zero_and_untrained_rows_are_never_ranked(trained):
    for ranking in (
        trained.similar("king", 10**30),
        trained.analogy("king", "king", "king", 1000, method="mul"),
        trained.context("king", 1000),
    ):
        assert set(trained) - set(ranking.words) == {"king", "word20", "word21"}
        assert np.isfinite(ranking.scores).all()
    assert trained.similar("king", allow=["word20", "word21"]) == []


def test_a_query_without_a_direction_is_refused(trained):
    refusals = [
        refusal(trained.similar, "king", negative="king"),
        refusal(trained.similar, ["king", "man"], negative=["man", "King"]),
        refusal(trained.similar, []),
        refusal(trained.similar, {"king": 0}),
        refusal(trained.similar, np.zeros(20)),
        refusal(trained.similar, "word21"),
        refusal(trained.similarity, "word21", "king"),
        refusal(trained.similarity, [], "king"),
        refusal(trained.embed, "zzz qqq"),
    ]
    assert {error.code for error in refusals} == {"zero_query"}


def test_bad_arguments_are_named(trained):
    assert refusal(trained.similar, "king", 0).fields["param"] == "k"
    assert refusal(trained.similar, np.ones(3)).fields["param"] == "vector"
    assert refusal(trained.similar, np.full(20, np.nan)).fields["param"] == "vector"
    assert refusal(trained.analogy, "man", "king", "woman", method="sub").fields["param"] == "method"
    assert refusal(trained.context, "king", by="lift").fields["param"] == "by"
    assert refusal(trained.embed, "king", weighting="idf").fields["param"] == "weighting"
    assert refusal(trained.odd_one_out, ["king", "King", "man"]).fields["param"] == "words"


@pytest.mark.parametrize("scale", [1e-300, 1e300])
def test_the_length_of_a_query_does_not_matter(imported, scale):
    assert_same_ranking(imported.similar(np.arange(20) * scale), imported.similar(np.arange(20)))
    assert_same_ranking(imported.similar({"king": scale}), imported.similar("king"))


@pytest.mark.parametrize(
    ("asked", "key"),
    [
        ("Sushi", "sushi"),
        (unicodedata.normalize("NFD", "CAFÉ"), "café"),
        ("New York", "new_york"),
        ("C++", "c++"),
    ],
)
def test_a_word_is_folded_as_the_corpus_was(trained, asked, key):
    assert trained.similar(asked).matched == {asked: key}
    assert trained.similar(asked) == trained.similar(key)


def test_a_word_is_never_cut_down_to_another(trained):
    assert refusal(trained.vector, "king's").code == "word_not_found"


@pytest.mark.parametrize(
    ("word", "options", "reason", "phrase"),
    [
        ("word20", {}, "untrained", "got no training"),
        ("kign", {"min_count": 5}, "min_count", "fewer than 5 times"),
        ("kign", {"min_count": 5, "max_vocab": 500}, "max_vocab", "500 most frequent"),
        ("kign", {"min_count": 1, "max_vocab": 900}, "absent", "Did you mean 'king'?"),
        ("the king", {}, "several_words", "2 words"),
    ],
)
def test_a_missing_word_is_explained(tmp_path, word, options, reason, phrase):
    error = refusal(saved(tmp_path, trained_contents(options=options)).similar, word)
    assert (error.code, error.fields["reason"]) == ("word_not_found", reason) and phrase in error.message
    assert "word20" not in error.fields["suggestions"]


def test_a_model_that_keeps_case_suggests_the_other_case(imported):
    assert refusal(imported.vector, "KING").fields["suggestions"][0] == "king"


def test_rare_words_are_suggested_without_reading_the_vocabulary(tmp_path, monkeypatch):
    monkeypatch.setattr(spelling, "COMMON_KEYS", 100)
    keys = [f"word{row}" for row in range(30_000)] + ["zwordiest"]
    model = saved(tmp_path, contents(len(keys), 2, keys=keys))
    read, keys_of = [], Vocabulary.keys_of
    monkeypatch.setattr(
        Vocabulary, "keys_of", lambda self, rows: read.extend(found := keys_of(self, rows)) or found
    )
    for slip in ("wzordiest", "azwordiest", "zwordiesst", "zwordieqq"):
        assert refusal(model.vector, slip).fields["suggestions"] == ["zwordiest"]
    assert len(read) < 1000


def test_an_unknown_word_is_composed_from_its_ngrams(tmp_path):
    hashes = np.unique(ngram_hashes(NAMED)[0])
    arrays = {
        "ngram_hashes": hashes,
        "ngram_vectors": random_vectors(len(hashes), 20, 3),
        "ngram_transform": np.eye(20, dtype=np.float32),
        "ngram_offset": np.zeros(20, np.float32),
    }
    model = saved(tmp_path, trained_contents(arrays=trained_contents().arrays | arrays))
    found = model.similar(["Kingdom", "man"])
    assert (found.composed, found.matched) == (["Kingdom"], {"Kingdom": "kingdom", "man": "man"})
    assert model.similar("Kingdom") == model.similar(compose(arrays, "kingdom"))
    assert refusal(model.vector, "zzzz").code == refusal(model.context, "kingdom").code == "word_not_found"


def test_a_text_is_the_weighted_mean_of_its_known_words(tmp_path):
    model = saved(tmp_path, trained_contents(pipeline=Pipeline(phrases=1)))
    text, rows = "The King, the zzz word20 in New York!", [0, 2, 0, 7]
    weights = 1e-3 / (1e-3 + model.counts[rows] / model.counts.sum())
    expected = np.average(model.vectors[rows], axis=0, weights=weights)
    np.testing.assert_allclose(model.embed(text, normalize=False), expected, 1e-5)
    np.testing.assert_allclose(model.embed([text]), [expected / np.linalg.norm(expected)], 1e-5)
    plain = model.embed(text, weighting="mean", normalize=False)
    np.testing.assert_allclose(plain, model.vectors[rows].mean(axis=0), 1e-5)
