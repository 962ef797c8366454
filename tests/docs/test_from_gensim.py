"""Each row of the page for gensim's users, run against gensim."""

import inspect
import re
from itertools import combinations, permutations

import numpy as np
import pytest
from gensim.models import KeyedVectors, Word2Vec

import wordwell
from tests.docs.manual import prose
from tests.vectors.examples import assert_same_ranking
from wordwell.schema import gensim_names
from wordwell.schema.options import TrainOptions

WORDS = ["king", "queen", "man", "woman", "water", *(f"w{number}" for number in range(200))]
TABLES = [
    [[re.findall(r"`(.+?)`", cell) for cell in row.split("|")[1:-1]] for row in table.splitlines()[2:]]
    for table in re.findall(r"(?m)(?:^\|.*\n)+", prose("docs/from-gensim.md"))
]
_, OPTIONS, _, SAME_ANSWERS, SAME_JOBS = TABLES


def by_gensims(rows):
    return pytest.mark.parametrize(("theirs", "ours"), rows, ids=[row[0][0] for row in rows])


@pytest.fixture(scope="module")
def sentences():
    return np.random.default_rng(0).choice(WORDS, (500, 10)).tolist()


@pytest.fixture
def names(tmp_path, monkeypatch):
    """The names that the rows use. Both sides have the same vectors."""
    monkeypatch.chdir(tmp_path)
    random, wv = np.random.default_rng(0), KeyedVectors(4)
    wv.add_vectors(WORDS, random.normal(size=(len(WORDS), 4)))
    wv.expandos["count"] = np.arange(len(WORDS), 0, -1)
    wv.save_word2vec_format("vectors.bin", binary=True)
    triples = list(permutations(WORDS[:5], 3))
    answers = [wv.most_similar([b, c], [a])[at % 3][0] for at, (a, b, c) in enumerate(triples)]
    lines = (" ".join([*triple, answer]) for triple, answer in zip(triples, answers, strict=True))
    (tmp_path / "questions-words.txt").write_text("\n".join([": all", *lines]))
    (tmp_path / "pairs.tsv").write_text(
        "".join(f"{a}\t{b}\t{random.random()}\n" for a, b in combinations(WORDS[:9], 2))
    )
    model = wordwell.from_arrays(wv.index_to_key, wv.vectors, wv.expandos["count"])
    words, vector = ["king", "queen", "water", "w7"], random.normal(size=4).astype(np.float32)
    modules = {"np": np, "wordwell": wordwell, "KeyedVectors": KeyedVectors, "Word2Vec": Word2Vec}
    return modules | {"wv": wv, "model": model, "words": words, "vector": vector}


@by_gensims(SAME_ANSWERS)
def test_both_sides_give_the_same_answer(theirs, ours, names):
    expected = eval(theirs[0], names)
    assert ours
    for code in ours:
        found = eval(code, names)
        if isinstance(expected, list) and isinstance(expected[0], tuple):
            assert_same_ranking(found, expected)
        elif isinstance(expected, np.ndarray | np.floating | float):
            np.testing.assert_allclose(found, expected, 1e-5, 1e-6)
        else:
            assert found == expected


@by_gensims(SAME_JOBS)
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_both_sides_do_the_same_job(theirs, ours, names, sentences):
    w2v = Word2Vec(sentences, vector_size=4, epochs=1, workers=1)
    model = wordwell.train(sentences, architecture="cbow", dim=4, epochs=1, threads=1)
    names |= {"w2v": w2v, "wv": w2v.wv, "model": model, "more": [["king", "new"] * 5] * 5}
    expected, found = ([eval(code, names) for code in side][-1] for side in (theirs, ours))
    if isinstance(found, wordwell.LocalModel):
        assert set(found) == set(w2v.wv.index_to_key)
    elif found is None:
        files = [
            KeyedVectors.load_word2vec_format(f"{side}.bin.gz", binary=True) for side in ("theirs", "ours")
        ]
        assert set(files[0].index_to_key) == set(files[1].index_to_key)
    else:
        assert np.shape(list(found)) == np.shape(expected)


@by_gensims([(row[0], row[2]) for row in OPTIONS if row[0] and row[2] and row[0][0].islower()])
def test_each_option_exists_on_both_sides_and_its_error_agrees_with_the_page(theirs, ours):
    their_name, our_name = (side[0].partition("=")[0] for side in (theirs, ours))
    assert their_name in inspect.signature(Word2Vec).parameters
    assert our_name in {*TrainOptions.model_fields, "progress", "model.manifest.loss"}
    if their_name not in (our_name, "compute_loss"):
        assert gensim_names.OPTIONS[their_name].startswith(our_name)
