"""The top-k is exact: it gives what a float64 sort of every cosine gives."""

import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.vectors.examples import contents, cosines, random_vectors, saved
from wordwell.vectors.search import index as search
from wordwell.vectors.search import quantize, scan
from wordwell.vectors.search.index import Index, highest
from wordwell.vectors.store import folder

SHAPES = {
    "normal": lambda random, size: random.normal(size=size),
    "crowded": lambda random, size: 1 + random.normal(size=size) / 100,
    # All of one size: the 16-bit sums come as near to overflow as they can.
    "signs": lambda random, size: random.choice([-1.0, 1.0], size=(size[0], 1)) * np.ones(size),
    "spiky": lambda random, size: random.standard_cauchy(size),
    "sparse": lambda random, size: random.normal(size=size) * (random.random(size) < 0.1),
    "few values": lambda random, size: random.integers(-1, 2, size).astype(float),
    "extreme lengths": lambda random, size: (
        random.normal(size=size) * 10.0 ** random.integers(-40, 37, (size[0], 1))
    ),
}


def assert_exact(ranking, scores):
    """Each place holds the score that a full sort puts there, and a row that has that score."""
    for rows, found, line in zip(*ranking, scores, strict=True):
        expected = -np.sort(-line[~np.isnan(line)])[: len(rows)]
        kept = rows[: len(expected)]
        assert (rows[len(expected) :] == -1).all() and len(set(kept)) == len(kept)
        np.testing.assert_allclose(found[: len(kept)], expected, 2e-7, 1e-9)
        np.testing.assert_allclose(line[kept], expected, 2e-7, 1e-9)


@pytest.mark.parametrize("shape", SHAPES)
@given(st.integers(1, 400), st.integers(1, 140), st.integers(1, 9), st.integers(1, 30), st.integers(0, 2**32))
def test_nearest_rows_are_those_of_a_full_sort(shape, words, dim, count, k, seed):
    random = np.random.default_rng(seed)
    vectors = SHAPES[shape](random, (words, dim)).astype(np.float32)
    queries = np.vstack([SHAPES[shape](random, (count, dim)), vectors[:1]])
    assert_exact(Index.build(vectors).nearest(queries, k), cosines(queries, vectors))


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("dim", [1, 3, 32, 50, 300])
def test_no_row_is_lost_when_the_floor_is_its_own_score(shape, dim):
    """The sharpest test of the bound: a bound under the true cosine by any amount loses the row."""
    random = np.random.default_rng(dim)
    vectors = SHAPES[shape](random, (40, dim)).astype(np.float32)
    index = Index.build(vectors)
    for query in [*vectors[:3], *SHAPES[shape](random, (3, dim))]:
        rows, scores = (column[0] for column in index.nearest([query], 40))
        for row, score in zip(rows[rows >= 0], scores, strict=False):
            assert (index.nearest([query] * 5, 40, min_score=score).rows == row).any(axis=1).all()


def with_nibbles(vectors):
    index = Index.build(vectors)
    nibbles, error = quantize.pack_nibbles(index.codes, index.scales)
    return replace(index, nibbles=search.read_only(nibbles), nibble_error=error)


@pytest.mark.parametrize("shape", SHAPES)
@given(st.integers(1, 140), st.integers(0, 2**32))
def test_nibbles_lose_no_row_when_the_floor_is_its_own_score(shape, dim, seed):
    random = np.random.default_rng(seed)
    row, query = SHAPES[shape](random, (2, dim)).astype(np.float32)
    index = with_nibbles(row[None])
    left_out = (index.codes[0, :, 0].ravel()[:dim] & 0xF) - 7.5  # along which the nibbles are most wrong
    for each in query, row, left_out, -left_out:
        rows, scores = Index.build(row[None]).nearest([each], 1)
        if rows.item() == 0:
            assert index.nearest([each], 1, min_score=scores.item()).rows.item() == 0


def test_a_large_model_is_saved_with_nibbles_which_rule_out_most_rows(tmp_path, monkeypatch):
    monkeypatch.setattr(folder, "NIBBLES_FROM", 0)
    index = saved(tmp_path, contents(9001, 100)).index
    vectors = index.vectors
    for count in 1, 4, 5:
        assert_exact(index.nearest(vectors[:count], 10), cosines(vectors[:count], vectors))
    blinded = replace(index, nibble_error=-1e4)  # so they are in use
    assert (blinded.nearest(vectors[:1], 10, min_score=0).rows == -1).all()


def test_a_row_is_found_though_all_of_its_rounding_works_against_it():
    fractions = np.random.default_rng(0).choice([-0.49, 0.49], 12)
    row = np.r_[127, 10 + fractions]
    for query in (np.r_[0, np.sign(fractions)], np.r_[0, -np.sign(fractions)]):
        score = cosines([query], [row]).item()
        assert Index.build(row[None]).nearest([query], 1, min_score=score - 1e-6).rows.item() == 0


def test_a_row_is_found_though_all_of_the_querys_rounding_works_against_it():
    row = np.r_[0, 0, np.ones(2)]
    query = np.r_[127, 0, 10.49, 10.49]
    score = cosines([query], [row]).item()
    assert Index.build(row[None]).nearest([query], 1, min_score=score - 1e-6).rows.item() == 0


@given(st.integers(4, 300), st.integers(2, 70), st.integers(1, 12), st.integers(0, 2**32))
def test_cosmul_gives_the_formulas_best_rows(words, dim, k, seed):
    vectors = random_vectors(words, dim, seed)
    triples = vectors[np.random.default_rng(seed).integers(words, size=(5, 3))]
    a, b, c = ((1 + cosines(triples[:, place], vectors)) / 2 for place in range(3))
    assert_exact(Index.build(vectors).nearest_by_cosmul(triples, k), b * c / (a + 1e-6))


def test_ties_go_to_the_earlier_row():
    vectors = np.tile(random_vectors(7, 10), (20, 1))
    assert Index.build(vectors).nearest(vectors[3:4], 5).rows.tolist() == [[3, 10, 17, 24, 31]]
    assert highest(np.array([[1, 2, np.nan, 2, 1, 2]]), 4).rows.tolist() == [[1, 3, 5, 0]]


def test_each_query_of_a_long_batch_keeps_its_own_excluded_rows():
    vectors = random_vectors(700, 12)
    excluded = [[row, (row * 7) % 700][: row % 3] for row in range(700)]
    scores = cosines(vectors, vectors)
    for line, rows in zip(scores, excluded, strict=True):
        line[rows] = np.nan
    assert_exact(Index.build(vectors).nearest(vectors, 5, excluded), scores)


@pytest.mark.parametrize("allowed", [np.ones(37, bool), np.arange(200) % 67 == 0, np.zeros(200, bool)])
def test_only_allowed_rows_are_ranked(allowed):
    vectors = random_vectors(200, 12)
    scores = cosines(vectors[:6], vectors)
    scores[:, np.setdiff1d(range(200), np.flatnonzero(allowed))] = np.nan
    assert_exact(Index.build(vectors).among(allowed).nearest(vectors[:6], 10), scores)


def test_few_rows_are_rescored(monkeypatch):
    counts = []
    monkeypatch.setattr(
        search, "scan_cosines", lambda *arguments: counts.append(scan.scan_cosines(*arguments))
    )
    vectors = random_vectors(30_000, 100)
    Index.build(vectors).nearest(vectors[:20], 10)
    assert 10 <= sum(counts) / 20 < 300


def test_no_query_compiles_anything_after_warming_up(tmp_path):
    search.warm_up()
    model = saved(tmp_path, contents(dim=33))
    model.similar("king", allow=["queen"])
    model.similar_batch(model.vectors[:9, ::-1])
    model.analogy("man", "king", "woman", method="mul")
    Index.build(np.asfortranarray(model.vectors, np.float64)).nearest(model.vectors[:1], 3, np.array([[0]]))
    kernels = [
        quantize.round_rows,
        quantize.round_queries,
        scan.scan_cosines,
        scan.scan_cosmuls,
        scan.sort_heaps,
    ]
    assert [len(kernel.signatures) for kernel in kernels] == [1] * len(kernels)


def test_a_processor_without_avx2_gives_the_same_answers(tmp_path):
    vectors = np.vstack([shape(np.random.default_rng(0), (60, 70)) for shape in SHAPES.values()]).astype(
        np.float32
    )
    np.save(tmp_path / "vectors.npy", vectors)
    program = """
import numpy as np
from wordwell.vectors.search import scan
from wordwell.vectors.search import index as search
vectors = np.load("vectors.npy")
np.savez("ranking.npz", *search.Index.build(vectors).nearest(vectors[1:], 10))
assert "pmadd.ub" not in "".join(scan.scan_cosines.inspect_llvm().values())
"""
    environment = os.environ | {"NUMBA_CPU_NAME": "generic", "NUMBA_CACHE_DIR": str(tmp_path)}
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, env=environment, check=True)
    assert_exact(np.load(tmp_path / "ranking.npz").values(), cosines(vectors[1:], vectors))
