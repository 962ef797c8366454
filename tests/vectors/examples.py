"""Small models, and the plain NumPy search that the real one is compared with."""

import numpy as np
from gensim.models import KeyedVectors

from wordwell.errors import WordwellError
from wordwell.text.tokens.pipeline import Pipeline
from wordwell.vectors.model import Model, ModelContents, write_model

AS_WRITTEN = Pipeline(tokenizer="whitespace", lowercase=False)
LOWER_CASED = Pipeline(tokenizer="words", lowercase=True)
NAMED = [
    "the",
    "man",
    "king",
    "woman",
    "queen",
    "sushi",
    "café",
    "new_york",
    "km/h",
    "c++",
    "c#",
    "c",
    "..",
    "50%",
]


def random_vectors(words, dim, seed=0):
    """Of unequal lengths, and leaning one way as trained vectors do."""
    random = np.random.default_rng(seed)
    return ((random.normal(size=(words, dim)) + 0.3) * random.uniform(0.5, 3, (words, 1))).astype(np.float32)


def contents(words=500, dim=20, seed=0, **changes):
    keys = NAMED + [f"word{row}" for row in range(len(NAMED), words)]
    fields = {"keys": keys, "vectors": random_vectors(words, dim, seed), "pipeline": AS_WRITTEN}
    return ModelContents(**fields | changes)


def trained_contents(**changes):
    """As training leaves it. `word20` got no training, and `word21` is all zeros."""
    vectors = random_vectors(500, 20)
    vectors[21] = 0
    fields = {
        "vectors": vectors,
        "pipeline": LOWER_CASED,
        "counts": 10_000 // np.arange(1, 501),
        "trained": np.arange(500) != 20,
        "options": {"min_count": 5, "objective": "negative", "noise_exponent": 0.75},
        "arrays": {
            "input_rows": random_vectors(500, 10, 1) / 4,
            "output_rows": random_vectors(500, 10, 2) / 4,
        },
    }
    return contents(**fields | changes)


def saved(folder, model_contents):
    write_model(folder, model_contents)
    return Model(folder)


def in_gensim(model_contents):
    peer = KeyedVectors(model_contents.vectors.shape[1])
    peer.add_vectors(list(model_contents.keys), model_contents.vectors)
    return peer


def cosines(queries, vectors):
    """In float64. NaN where either side is zero."""
    queries, vectors = np.asarray(queries, np.float64), np.asarray(vectors, np.float64)
    with np.errstate(invalid="ignore"):
        return queries @ vectors.T / np.outer(*(np.linalg.norm(side, axis=1) for side in (queries, vectors)))


def assert_same_ranking(found, expected):
    assert [word for word, _ in found] == [word for word, _ in expected]
    np.testing.assert_allclose([score for _, score in found], [score for _, score in expected], 1e-5, 1e-6)


def refusal(ask, *arguments, **options):
    try:
        answer = ask(*arguments, **options)
    except WordwellError as error:
        return error
    raise AssertionError(f"expected a refusal, got {answer}")
