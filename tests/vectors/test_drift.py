"""Finding the words that moved, and not the ones that are only rare."""

import itertools
import lzma

import numpy as np
import pytest
from scipy.stats import ortho_group

from tests.vectors.examples import contents, random_vectors, refusal, saved
from wordwell.schema.analysis import DriftOptions
from wordwell.schema.options import TrainOptions
from wordwell.training.build import Workspace, build_model
from wordwell.vectors.analysis import drift as drifting
from wordwell.vectors.model import Model

WORDS = 3000
COUNTS = 15_000 // np.arange(1, WORDS + 1)


def drift(before, after, **options):
    return drifting.drift(before, after, DriftOptions.given(**options))


def retrained(folder, meanings, seed, dim, counts):
    """The same meanings in other coordinates, with the more noise the rarer the word."""
    noise = np.random.default_rng(seed).normal(size=meanings.shape) * 4 / np.sqrt(COUNTS[:, None])
    vectors = (meanings + noise) @ ortho_group.rvs(dim, random_state=seed)[: meanings.shape[1]] + seed
    return saved(folder, contents(WORDS, vectors=vectors.astype(np.float32), counts=counts))


@pytest.mark.parametrize(("dim", "counts"), [(30, COUNTS), (45, COUNTS), (30, None)])
def test_a_frequent_word_that_moved_a_little_outranks_rare_words_that_moved_more(tmp_path, dim, counts):
    meanings = np.random.default_rng(0).normal(size=(WORDS, 30))
    changed = meanings.copy()
    changed[150] += 3 * meanings[151]
    before = retrained(tmp_path / "before", meanings, 1, dim, counts)
    after = retrained(tmp_path / "after", changed, 2, 30, counts)
    first, *others = drift(before, after, k=1000, neighbours=3).results
    assert first.word == "word150"
    assert sum(other.distance > first.distance for other in others) > 100
    assert first.before == [word for word, _ in before.similar("word150", 3)]
    assert first.after == [word for word, _ in after.similar("word150", 3)]
    rows = [after.find(other.word) for other in others[:100]]
    assert 0.25 * WORDS < np.median(rows) < 0.75 * WORDS


def test_named_words_get_a_verdict_even_beyond_those_that_are_compared(tmp_path):
    meanings = np.random.default_rng(0).normal(size=(WORDS, 30))
    swapped = meanings.copy()
    swapped[[50, 60]] = meanings[[60, 50]]
    before = retrained(tmp_path / "before", meanings, 1, 30, COUNTS)
    after = retrained(tmp_path / "after", swapped, 2, 30, COUNTS)
    found = drift(before, after, word=["word70", "absent", "word2900", "word50", "word60"], words=2500, k=1)
    verdicts = {"word50": "moved", "word60": "moved", "word70": "steady", "word2900": "too_noisy"}
    assert {result.word: result.verdict for result in found.results} == verdicts
    assert (found.compared, found.unknown) == (2501, ["absent"])
    assert [result.verdict for result in drift(before, after).results].count("moved") == 2
    assert "later model" in refusal(drift, before, after, word="absent").message


def test_nothing_moves_between_a_model_and_its_rotation(tmp_path):
    given = contents()
    turned = contents(vectors=(given.vectors @ ortho_group.rvs(20, random_state=0)).astype(np.float32))
    found = drift(saved(tmp_path / "a", given), saved(tmp_path / "b", turned))
    assert (found.compared, found.results) == (500, [])


def test_models_with_no_words_in_common_are_refused(tmp_path):
    other = contents(keys=["uno", "dos"], vectors=random_vectors(2, 20))
    error = refusal(drift, saved(tmp_path / "a", contents()), saved(tmp_path / "b", other))
    assert "share 0 words" in error.message


def test_two_words_swapped_in_one_half_of_wikipedia_head_the_list(real_data, tmp_path):
    with lzma.open(real_data / "corpora/en-wikipedia.txt.xz", "rt") as file:
        lines = [line.split() for line in itertools.islice(file, 100_000)]
    swap = {"music": "water", "water": "music"}
    halves = {
        "before": lines[::2],
        "after": [[swap.get(word, word) for word in line] for line in lines[1::2]],
    }
    for name, half in halves.items():
        (scratch := tmp_path / f"{name}-scratch").mkdir()
        build_model(half, TrainOptions(dim=48, epochs=15), tmp_path / name, Workspace(scratch))
    first, second, third, *_ = drift(Model(tmp_path / "before"), Model(tmp_path / "after")).results
    assert {first.word, second.word} == set(swap)
    assert first.verdict == second.verdict == "moved" != third.verdict
    assert not set(first.before) & set(first.after)
