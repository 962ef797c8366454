"""Scores, against gensim's, SciPy's and those worked out from `similar`."""

import dataclasses
from collections import Counter

import numpy as np
import pytest
from gensim.models import KeyedVectors
from scipy import stats

from tests.vectors.examples import LOWER_CASED, contents, cosines, in_gensim, saved, trained_contents
from wordwell.evaluation import analogies, cases
from wordwell.evaluation.cases import Case, next_item_test
from wordwell.evaluation.evaluate import evaluate, read_test
from wordwell.evaluation.statistics import proportion, spearman
from wordwell.limits import Limits

PAIRS = 40


@pytest.fixture(scope="module")
def cased():
    """`x7` is to `y7` as `x8` is to `y8`, roughly. Some keys recur in another case, before or after."""
    random = np.random.default_rng(0)
    stems, offset = random.normal(size=(PAIRS, 16)), random.normal(size=16)
    related = np.vstack([stems, stems + offset + random.normal(0, 0.7, stems.shape)])
    keys = [f"{side}{number}" for side in "xy" for number in range(PAIRS)]
    keys += [key.upper() for key in keys[::3]] + [f"other{number}" for number in range(1200)]
    vectors = np.vstack(
        [related, related[::3] + random.normal(0, 0.3, related[::3].shape), random.normal(size=(1200, 16))]
    )
    order = random.permutation(len(keys))
    return contents(keys=[keys[row] for row in order], vectors=vectors[order].astype(np.float32))


def written(tmp_path, lines):
    (tmp_path / "test").write_text("\n".join(lines) + "\n")
    return tmp_path / "test", read_test(tmp_path / "test", None, Limits())


@pytest.mark.parametrize(("cutoff", "case_sensitive"), [(None, False), (1000, False), (None, True)])
def test_analogy_scores_equal_gensims_in_every_section(tmp_path, monkeypatch, cased, cutoff, case_sensitive):
    monkeypatch.setattr(analogies, "QUESTIONS_AT_ONCE", 300)
    lines = []
    for first in range(0, PAIRS + 2, 2):
        lines += [f": from-{first}", *(f"x{first} y{first} x{n} y{n}" for n in range(PAIRS) if n != first)]
    path, test = written(tmp_path, lines)
    score, sections = in_gensim(cased).evaluate_word_analogies(path, cutoff or 300_000, not case_sensitive)
    result = evaluate(cased, test, cutoff=cutoff, case_sensitive=case_sensitive)
    assert 0.1 < result.score == score < 0.9
    assert [(ours["name"], ours["correct"], ours["covered"]) for ours in result.detail["sections"]] == [
        (theirs["section"], len(theirs["correct"]), len(theirs["correct"] + theirs["incorrect"]))
        for theirs in sections[:-1]
    ]
    assert result.coverage == result.covered / len(test) < 1
    assert f"x{PAIRS}" in result.missing or cutoff


@pytest.mark.parametrize("cutoff", [None, 1000])
def test_pair_scores_equal_gensims(tmp_path, cased, cutoff):
    path, test = written(
        tmp_path, [f"X{n}\ty{n + n % 2}\t{n % 3 + 4 * (1 - n % 2)}" for n in range(PAIRS + 3)]
    )
    pearson, rank, unknown = in_gensim(cased).evaluate_word_pairs(path, restrict_vocab=cutoff or 300_000)
    result = evaluate(cased, test, cutoff=cutoff)
    assert result.score == pytest.approx(rank[0], abs=1e-9)
    assert result.detail["pearson"] == pytest.approx(pearson[0], abs=1e-6)
    assert result.coverage == pytest.approx(1 - unknown / 100)


def test_scores_on_real_vectors_and_ratings_equal_gensims(real_data):
    peer = KeyedVectors.load_word2vec_format(real_data / "vectors/en-20d.bin", binary=True)
    model, path = contents(keys=peer.index_to_key, vectors=peer.vectors), real_data / "eval/simlex999.txt"
    result = evaluate(model, read_test(path, None, Limits()))
    assert result.score == pytest.approx(peer.evaluate_word_pairs(path)[1][0], abs=1e-4)


def test_untrained_and_zero_rows_are_neither_asked_about_nor_given_as_answers():
    vectors = np.array([[1, 0, 0], [1, 1, 0], [0, 0, 1], [0, 1, 1], [0, 0, 0], [-1, -1, -1]], np.float32)
    keys = ["a", "b", "c", "untrained", "zero", "d"]
    model = contents(keys=keys, vectors=vectors, trained=np.arange(6) != 3)
    test = cases.TestSet("analogies", tuple(Case(("a", "b", "c", last)) for last in keys[3:]))
    result = evaluate(model, test)
    assert (result.score, result.covered, result.missing) == (1, 1, ["untrained", "zero"])


def test_words_are_found_as_the_models_pipeline_wrote_them():
    test = cases.TestSet(
        "pairs", (Case(("New York", "Cafe\u0301"), rating=1), Case(("c++", "c--"), rating=2))
    )
    result = evaluate(contents(pipeline=LOWER_CASED), test, case_sensitive=True)
    assert (result.covered, result.missing) == (1, ["c--"])


def test_a_word_is_right_if_its_nearest_in_the_test_shares_its_group():
    model = contents()
    rows = np.arange(100, 190)
    groups = (model.vectors[rows, :3].argmax(axis=1)).astype(str)
    members = [Case((model.keys[row],), group) for row, group in zip(rows, groups, strict=True)]
    near = cosines(model.vectors[rows], model.vectors[rows]) - 3 * np.eye(len(rows))
    right = groups[near.argmax(axis=1)] == groups
    result = evaluate(model, cases.TestSet("groups", (*members, Case(("absent",), "0"))))
    assert 0 < result.score == right.mean() < 1
    assert {group["name"]: group["correct"] for group in result.detail["groups"]} == Counter(groups[right])
    assert result.detail["chance"] == pytest.approx(((groups[:, None] == groups).sum() - 90) / (90 * 89))
    assert result.coverage == 90 / 91


def test_next_item_scores_are_those_of_asking_similar(tmp_path):
    given = trained_contents(counts=np.random.default_rng(0).permutation(500) + 1)
    model, random = saved(tmp_path, given), np.random.default_rng(1)
    popular = [given.keys[row] for row in np.argsort(-given.counts)[:10]]
    endings = [("absent", popular[2]), ("king", "absent"), ("word20", "king"), ("man", "man")]
    endings += [(key, model.similar(key, 30)[random.integers(30)][0]) for key in given.keys[30:400]]
    gains = []
    for before, last in endings[:3] + endings[4:]:
        near = [word for word, _ in model.similar(before)] if before in model else []
        gains.append([1 / np.log2(top.index(last) + 2) if last in top else 0 for top in (near, popular)])
    gains = np.array(gains)
    result = evaluate(model, next_item_test(endings))
    assert (result.total, result.covered) == (373, 370)
    assert [result.score, result.detail["most_popular"]["hit_rate"]] == (gains > 0).mean(axis=0).tolist()
    assert [result.detail["ndcg"], result.detail["most_popular"]["ndcg"]] == pytest.approx(gains.mean(axis=0))
    assert evaluate(given, next_item_test(endings)) == result


def test_a_model_whose_vectors_are_all_equal_earns_no_hits_by_ties():
    model = contents(vectors=np.ones((500, 4), np.float32))
    assert evaluate(model, next_item_test((f"word{n}", f"word{n + 1}") for n in range(50, 150))).score == 0


@pytest.mark.parametrize(("kind", "width"), [("analogies", 4), ("pairs", 2), ("groups", 1), ("sequences", 2)])
@pytest.mark.parametrize("word", ["absent", "king"])
def test_a_test_with_next_to_nothing_to_score_gives_numbers_and_a_wide_interval(kind, width, word):
    result = evaluate(contents(), cases.TestSet(kind, (Case((word, "man", "woman", "queen")[:width]),)))
    assert result.coverage == (word == "king")
    assert result.interval[1] - result.interval[0] > 0.75
    assert "nan" not in repr(result).lower()


@pytest.mark.parametrize(("hits", "size"), [(0, 7), (3, 10), (960, 4137), (5, 5)])
def test_the_interval_of_a_share_is_wilsons(hits, size):
    expected = stats.binomtest(hits, size).proportion_ci(method="wilson")
    assert proportion(np.arange(size) < hits).interval == pytest.approx(expected, abs=1e-7)


def test_the_interval_of_a_correlation_holds_the_true_one_95_times_in_100():
    samples = np.random.default_rng(0).multivariate_normal([0, 0], [[1, 0.6], [0.6, 1]], (1000, 60))
    truth = 6 / np.pi * np.arcsin(0.6 / 2)
    intervals = np.array([spearman(*sample.T).interval for sample in samples])
    assert 0.93 < ((intervals[:, 0] < truth) & (truth < intervals[:, 1])).mean() < 0.975


def test_a_split_loses_no_case_and_shares_no_analogys_answer():
    questions = tuple(Case((f"x{m}", f"y{m}", f"x{n}", f"y{n}")) for m in range(20) for n in range(20))
    test = cases.TestSet("analogies", questions)
    first, second = test.split(0.3, seed=1)
    assert (len(first), sorted(first.cases + second.cases)) == (120, sorted(questions))
    assert not {case.words[3] for case in first.cases} & {case.words[3] for case in second.cases}
    assert test.split(0.3, seed=1)[0] == first != test.split(0.3, seed=2)[0]
    assert list(map(len, dataclasses.replace(test, kind="pairs").split(0.33, seed=1))) == [132, 268]
