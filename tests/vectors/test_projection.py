"""The 2-D map."""

from xml.etree import ElementTree

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.decomposition import PCA
from sklearn.preprocessing import normalize

from tests.vectors.examples import contents, refusal, saved, trained_contents
from wordwell.schema.analysis import MapOptions
from wordwell.vectors.analysis import projection
from wordwell.vectors.analysis.tsne import _find_gradient


def word_map(model, limit=None, word=None, **options):
    return projection.word_map(model, MapOptions.given(limit=limit, word=word, **options))


def places(found):
    return np.array([(point.x, point.y) for point in found.points])


def test_the_gradient_is_a_quarter_of_that_of_the_divergence():
    random = np.random.default_rng(0)
    points, affinities = random.normal(size=(2, 19)), random.random((19, 19)) * (1 - np.eye(19))
    affinities = (affinities + affinities.T) / (2 * affinities.sum())

    def divergence(at):
        weights = 1 / (1 + cdist(at.T, at.T, "sqeuclidean"))
        return -(affinities * np.log(weights / (weights.sum() - 19))).sum()

    nudges = 1e-6 * np.eye(38).reshape(38, 2, 19)
    expected = [(divergence(points + nudge) - divergence(points - nudge)) / 2e-6 for nudge in nudges]
    gradient = np.empty((2, 19), np.float32)
    _find_gradient(*points.astype(np.float32), affinities.astype(np.float32), 1.0, gradient)
    np.testing.assert_allclose(4 * gradient.ravel(), expected, atol=1e-6)


def test_topics_lie_apart_in_colours_of_their_own_and_the_same_every_time(tmp_path):
    random = np.random.default_rng(0)
    topics = np.arange(500) % 10
    vectors = random.normal(size=(10, 50))[topics] + random.normal(0, 0.8, (500, 50))
    model = saved(tmp_path, contents(vectors=vectors.astype(np.float32)))
    found = word_map(model, 500)
    nearest = (cdist(places(found), places(found)) + 9 * np.eye(500)).argmin(axis=1)
    assert (topics[nearest] == topics).all()
    assert len({(point.cluster, topic) for point, topic in zip(found.points, topics, strict=True)}) == 10
    assert found == word_map(model, 500)


@pytest.mark.parametrize("size", [10, 30, 150, 400])
def test_a_map_fills_the_plane_even_where_there_are_no_clusters(tmp_path, size):
    spread = places(word_map(saved(tmp_path, contents()), size))
    widest, narrowest = np.linalg.svd(spread - spread.mean(axis=0), compute_uv=False)
    assert np.abs(spread).max() == 1
    assert narrowest > widest / 4


def test_the_frequent_words_are_those_that_can_be_ranked(tmp_path):
    given = trained_contents()
    points = word_map(saved(tmp_path, given), 30).points
    rows = [row for row in range(32) if row not in (20, 21)]
    assert [(point.word, point.count) for point in points] == [
        (given.keys[row], given.counts[row]) for row in rows
    ]


def test_a_neighbourhood_is_the_word_and_what_similar_gives(tmp_path):
    model = saved(tmp_path, trained_contents())
    found = word_map(model, 25, "King")
    assert found.word == "king"
    assert [(point.word, point.score) for point in found.points] == [("king", 1), *model.similar("king", 24)]
    assert refusal(word_map, model, 25, "kingg").code == "word_not_found"


@pytest.mark.parametrize(
    "vectors", [np.ones((1, 3)), np.eye(2), np.ones((9, 4)), np.arange(-2.5, 3)[:, None]]
)
@pytest.mark.parametrize("word", [None, "0"])
def test_tiny_and_flat_models_have_a_map(tmp_path, vectors, word):
    model = saved(tmp_path, contents(keys=list(map(str, range(len(vectors)))), vectors=vectors))
    spread = places(word_map(model, 100, word))
    assert spread.shape == (len(vectors), 2)
    assert (np.abs(spread) <= 1).all()


def test_named_words_are_mapped_once_each_and_the_unknown_are_listed(tmp_path):
    model = saved(tmp_path, trained_contents())
    found = word_map(model, word=["Queen", "absent", "king", "queen", "word20", "word21"])
    assert [point.word for point in found.points] == ["queen", "king"]
    assert (found.word, found.unknown) == (None, ["absent", "word20", "word21"])
    assert refusal(word_map, model, word=["kingg", "absent"]).fields["suggestions"] == ["king"]


def test_the_pca_map_is_scikit_learns_but_for_scale(tmp_path):
    model = saved(tmp_path, contents())
    ours, theirs = (
        places(word_map(model, 40, method="pca")),
        PCA(2).fit_transform(normalize(model.vectors[:40])),
    )
    ours, theirs = cdist(ours, ours), cdist(theirs, theirs)
    np.testing.assert_allclose(ours / ours.max(), theirs / theirs.max(), atol=1e-3)


def test_words_stay_text_in_the_picture(tmp_path):
    words = ["</text><script>alert(1)</script>", "a&b", '"]]>', "中文", "\x1b[0m"]
    found = word_map(saved(tmp_path / "model", contents(keys=words, vectors=np.eye(5))))
    found.save(tmp_path / "map.svg")
    assert (tmp_path / "map.svg").read_text("utf-8") == found._repr_svg_()
    picture = ElementTree.parse(tmp_path / "map.svg")
    assert {node.tag.partition("}")[2] for node in picture.iter()} == {
        "svg",
        "rect",
        "circle",
        "title",
        "text",
    }
    assert [node.text for node in picture.iterfind(".//{*}title")] == [*words[:4], "\ufffd[0m"]
    assert len(picture.findall(".//{*}text")) == 5
