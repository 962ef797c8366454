"""Clusters of the vocabulary, and words on an axis."""

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score
from sklearn.preprocessing import normalize

import wordwell
from tests.vectors.examples import contents, cosines, refusal, saved, trained_contents
from wordwell.vectors.analysis import clusters


def local(folder, given):
    return wordwell.load(saved(folder, given).folder)


def test_topics_are_found_whatever_the_lengths_and_rare_words_join_them(tmp_path, monkeypatch):
    monkeypatch.setattr(clusters, "FITTED_WORDS", 300)
    random, topics = np.random.default_rng(0), np.arange(500) % 5
    vectors = (random.normal(size=(5, 30))[topics] + random.normal(0, 0.1, (500, 30))) * random.lognormal(
        size=(500, 1)
    )
    model = local(tmp_path, contents(vectors=vectors))
    assert adjusted_rand_score(topics, list(map(model.clusters(5).of_word.get, model))) == 1


def test_each_word_is_nearest_to_the_mean_of_its_own_cluster(tmp_path):
    model = local(tmp_path, trained_contents())
    found = model.clusters(12)
    assert set(model) - set(found.of_word) == {"word20", "word21"}
    means = [normalize(model[each.words]).mean(axis=0) for each in found.results]
    assert cosines(model[found.of_word], means).argmax(axis=1).tolist() == list(found.of_word.values())
    sizes = [each.size for each in found.results]
    assert sizes == sorted(sizes, reverse=True) and len(sizes) == 12
    assert [each.words for each in model.clusters(12, limit=2).results] == [
        sorted(each.words, key=model.row_of)[:2] for each in found.results
    ]


def test_there_are_no_more_clusters_than_directions():
    model = wordwell.from_arrays(["a", "b", "c"], [[1, 0], [2, 0], [0, 1]])
    assert [each.words for each in model.clusters(100).results] == [["a", "b"], ["c"]]


def test_a_place_on_an_axis_is_the_cosine_to_the_difference_of_the_means(tmp_path):
    model = local(tmp_path, contents())
    line = normalize(model[["woman"]])[0] - normalize(model[["man", "king"]]).mean(axis=0)
    expected = dict(zip(model, cosines([line], model.vectors)[0], strict=True))
    named = model.axis(["man", "king"], "woman", ["queen", "absent", "man", "sushi"])
    assert {each.word: each.score for each in named.results} == pytest.approx(
        {word: expected[word] for word in ("queen", "man", "sushi")}, abs=1e-6
    )
    assert named.unknown == ["absent"]
    others = sorted(expected.keys() - {"man", "king", "woman"}, key=expected.get)
    assert [each.word for each in model.axis(["man", "king"], "woman", k=3).results] == others[:3] + others[
        -3:
    ]
    assert refusal(model.axis, "man", "man").code == "zero_query"
    assert refusal(model.axis, "man", "absent").code == "word_not_found"
