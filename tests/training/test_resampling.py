"""Bootstrap runs, and the support that they give each neighbour."""

import numpy as np
import pandas
import pytest

import wordwell
from tests.client.samples import QUICK, TOPICS
from tests.training.corpora import topic_sentences
from tests.vectors.examples import refusal
from wordwell.training import build, resampling
from wordwell.vectors.queries.support import AGREEING_RANK

OPTIONS = QUICK | {"dim": 16, "min_count": 1}


def sentences():
    """Twenty topics of eight words."""
    random = np.random.default_rng(0)
    return [[f"t{number % 20}_{word}" for word in random.integers(8, size=8)] for number in range(2000)]


@pytest.fixture(scope="module")
def model():
    return wordwell.train(sentences(), resamples=4, **OPTIONS)


@pytest.fixture
def trainings(monkeypatch):
    """The corpus and the result of each real training."""
    seen, train = [], build.train

    def watched(corpus, *arguments, **keywords):
        seen.append((list(corpus.sentences()), corpus, result := train(corpus, *arguments, **keywords)))
        return result

    monkeypatch.setattr(build, "train", watched)
    return seen


def test_support_is_the_share_of_runs_that_have_the_neighbour_near(trainings):
    model = wordwell.train(sentences(), resamples=3, **OPTIONS)
    runs = [wordwell.from_arrays(run.keys, run.vectors) for *_, run in trainings[1:]]
    assert len(runs) == model.manifest.options["resamples"] == 3
    for word in model.vocabulary[::20]:
        found, near = model.similar(word, 42), [run.similar(word, AGREEING_RANK).words for run in runs]
        expected = [sum(other in each for each in near) / 3 for other in found.words[:40]]
        assert found.support == [*expected, None, None]


def test_topics_have_high_support_and_shuffled_words_low(model):
    words = np.random.default_rng(0).permutation(np.ravel(sentences()))
    # In one long line, which has no sentences to draw.
    shuffled = wordwell.train([words.tolist()], resamples=4, **OPTIONS)
    real, chance = (np.mean([each.similar(word, 7).support for word in each]) for each in (model, shuffled))
    assert real > 0.9 and chance < 0.45


def test_resamples_change_no_vector_and_without_them_there_is_no_support(model):
    plain = wordwell.train(sentences(), **OPTIONS)
    assert np.array_equal(plain.vectors, model.vectors)
    assert plain.similar("t0_0").support is None
    assert "Train it with resamples" in refusal(plain.similar, "t0_0", min_support=0.5).message


def test_min_support_filters_before_k_is_counted(model):
    every = model.similar("t0_0", 40, deny=["t0_1"])
    expected = [word for word, share in zip(every.words, every.support, strict=True) if (share or 0) >= 0.5]
    assert model.similar("t0_0", 100, min_support=0.5, deny=["t0_1"]).words == expected != every.words
    assert model.similar("t0_0", 2, min_support=0.5, deny=["t0_1"]).words == expected[:2]
    assert "one word" in refusal(model.similar, ["t0_0", "t0_1"], min_support=0.5).message


def test_a_sample_is_whole_baskets_in_their_order_with_their_users(trainings, monkeypatch):
    monkeypatch.setattr(resampling, "CHUNK", 100)
    rows = [(basket, f"u{basket % 7}", item) for basket in range(300) for item in (f"b{basket}", "x", "y")]
    frame = pandas.DataFrame(rows, columns=["order_id", "user_id", "item_id"])
    with pytest.warns(UserWarning):
        wordwell.train(frame, format="events", resamples=1, **QUICK)
    (baskets, whole, _), (drawn, sample, _) = trainings
    places = [list(map(set, baskets)).index(set(basket)) for basket in drawn]
    assert len(places) == 300 and 160 < len(set(places)) < 220 and places == sorted(places)
    assert sample.events.users.tolist() == whole.events.users[places].tolist()


def test_the_job_can_be_stopped_within_a_run_and_keeps_its_own_losses():
    heard = []

    def listen(progress):
        heard.append(progress)
        if progress.stage == "resample" and progress.done == 1:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        wordwell.train(topic_sentences(), resamples=200, progress=listen, **QUICK)
    during = [each for each in heard if each.stage == "resample"]
    assert len(during) > 5 and {len(each.loss) for each in during} == {QUICK["epochs"]}


def test_a_child_does_not_take_over_its_parents_support(model):
    assert wordwell.train(sentences(), parent=model, epochs=1).similar("t0_0").support is None


@pytest.mark.parametrize(
    ("name", "value"), [("support_rows", 160), ("support_votes", 5), ("support_votes", None)]
)
def test_support_survives_an_npz_and_is_checked(model, tmp_path, name, value):
    model.save(tmp_path / "model.npz")
    assert (
        wordwell.load(tmp_path / "model.npz").similar("t3_3", 30).support == model.similar("t3_3", 30).support
    )
    with np.load(tmp_path / "model.npz") as file:
        arrays = dict(file)
    arrays[name] = arrays[name][1:] if value is None else np.full_like(arrays[name], value)
    np.savez(tmp_path / "damaged.npz", **arrays)
    assert name in refusal(wordwell.load, tmp_path / "damaged.npz").message


def test_the_service_gives_support_and_filters_by_it(server):
    model = server.train(TOPICS.encode(), resamples=2, **QUICK)

    def results(**params):
        return server.client.get("/similar", params={"model": model, "word": "a1", "k": 23} | params).json()[
            "results"
        ]

    sure = [result for result in results() if result["support"] == 1]
    assert results(min_support=1) == sure and 11 <= len(sure) < 23
    with wordwell.Client(server.url, "") as client:
        found = client.similar("a1", 23, min_support=1, model=model)
    assert [result.model_dump(exclude_unset=True) for result in found.results] == sure
