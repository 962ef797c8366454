"""The search over options, and the fairness of its score."""

import numpy as np
import pytest

from tests.training.corpora import topic_sentences
from wordwell.errors import WordwellError
from wordwell.schema.corpora import ReadOptions
from wordwell.schema.options import TuneOptions
from wordwell.text.files.source import Source
from wordwell.training import tuning
from wordwell.training.build import Workspace, read_corpus
from wordwell.training.items.holdout import hold_out
from wordwell.vectors.model import Model

TOPICS = "abcdefgh"


@pytest.fixture(autouse=True)
def few_trials(monkeypatch):
    """The count of trials ends each search, so that no test depends on the machine's speed."""
    monkeypatch.setattr(tuning, "MOST_TRIALS", 7)


def source(folder, sentences, format=None):
    (folder / "corpus").write_text("".join(" ".join(sentence) + "\n" for sentence in sentences))
    return [Source(folder / "corpus", ReadOptions(format=format))]


def tune(folder, corpus, test=None, **options):
    if test:
        (folder / "test").write_text(test)
    options = TuneOptions(**{"budget_seconds": 3000, "epochs": 5} | options)
    tuning.tune_model(
        corpus, options, test and folder / "test", folder / "model", Workspace(folder / "scratch")
    )
    return Model(folder / "model")


def test_holding_out_leaves_no_trace_of_the_last_items(tmp_path):
    histories = [["x"], ["a", "b", "secret"], ["b", "a"], ["c", "b", "b"], ["y"], ["b", "c"]]
    corpus = read_corpus(source(tmp_path, histories, "sequences"), TuneOptions(), Workspace(tmp_path))
    studied, test = hold_out(corpus, True, tmp_path, seed=1)
    assert [line for line in studied.sentences() if line] == [
        ["x"],
        ["a", "b"],
        ["b"],
        ["c", "b"],
        ["y"],
        ["b"],
    ]
    assert dict(zip(studied.keys, studied.counts, strict=True)) == {"b": 4, "a": 1, "c": 1, "x": 1, "y": 1}
    assert sorted(case.words for case in test.cases) == [("b", "a"), ("b", "c"), ("b", "secret")]


def test_sequences_are_tuned_with_no_test_file_and_published_whole(tmp_path):
    histories = topic_sentences(TOPICS, words=10, sentences=600)
    model = tune(tmp_path, source(tmp_path, histories, "sequences"), dim=12)
    report = model.manifest.report["tuning"]
    best = report["trials"][report["best_trial"]]
    assert best["score"] == max(trial["score"] for trial in report["trials"])
    assert len({str(trial["options"]) for trial in report["trials"]}) > 5
    assert best["options"].items() <= model.manifest.options.items()
    assert "dim" not in best["options"] and model.manifest.dim == 12
    assert report["score"] > 0.9 and report["interval"][0] <= report["score"] <= report["interval"][1]
    assert model.manifest.report["tokens"]["read"] == sum(len(set(history)) for history in histories)


def test_the_reported_score_comes_from_cases_that_no_trial_saw(tmp_path, monkeypatch):
    seen, evaluate = [], tuning.evaluate
    monkeypatch.setattr(tuning, "evaluate", lambda model, test: seen.append(test) or evaluate(model, test))
    words = [f"{topic}{word}" for topic in TOPICS for word in range(3)]
    pairs = "".join(f"{a}\t{b}\t{9 if a[0] == b[0] else 1}\n" for a in words for b in words if a < b)
    model = tune(tmp_path, source(tmp_path, topic_sentences(TOPICS, sentences=600)), pairs, dim=12)
    reported = seen[-1]
    searched = [test for test in seen if test is not reported]
    assert len(seen) - len(searched) == 2  # the defaults, and the model that was chosen
    assert not set(reported.cases) & {case for test in searched for case in test.cases}
    assert model.manifest.report["tuning"]["score"] == pytest.approx(evaluate(model, reported).score)


def test_a_budget_too_short_for_the_defaults_still_gives_a_model(tmp_path):
    histories = np.random.default_rng(0).integers(3000, size=(3000, 30)).astype(str).tolist()
    model = tune(
        tmp_path, source(tmp_path, histories, "sequences"), budget_seconds=1, epochs=None, negatives=300
    )
    assert model.manifest.options["epochs"] < 10


@pytest.mark.parametrize(
    ("test", "cause"),
    [
        (None, "needs a test file"),
        ("a1 a2 5\nb1 a2 1\n", "too few"),
        ("".join(f"x{n} y{n} {n}\n" for n in range(30)), "covers no case"),
    ],
)
def test_a_search_with_nothing_to_go_by_is_refused(tmp_path, test, cause):
    with pytest.raises(WordwellError, match=cause):
        tune(tmp_path, source(tmp_path, topic_sentences(sentences=100)), test)
