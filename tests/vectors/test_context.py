"""Contexts are the model's own predictions, under each objective."""

import numpy as np
import pytest

from tests.vectors.examples import contents, random_vectors, refusal, saved, trained_contents


def probabilities(model, word):
    found = dict(model.context(word, len(model), by="probability"))
    return np.array([found.get(key, np.nan) for key in model])


def assert_equal_where_ranked(found, expected):
    ranked = ~np.isnan(found)
    assert ranked.sum() == len(found) - 3  # the word itself, the untrained one and the zero one
    np.testing.assert_allclose(found[ranked], expected[ranked], 1e-4)


@pytest.mark.parametrize(("objective", "exponent"), [("negative", 0.75), ("negative", -0.5), ("softmax", 0)])
def test_probabilities_undo_the_noise_distribution(tmp_path, objective, exponent):
    given = trained_contents(options={"objective": objective, "noise_exponent": exponent or 0.75})
    odds = np.exp(given.arrays["output_rows"] @ given.arrays["input_rows"][2]) * given.counts**exponent
    assert_equal_where_ranked(probabilities(saved(tmp_path, given), "king"), odds / odds.sum())


def test_hierarchical_probabilities_are_products_along_each_path(tmp_path):
    random, words = np.random.default_rng(0), 500
    parents, loose = np.full(2 * words - 1, -1, np.int32), list(range(words))
    for output_row in random.permutation(words - 1):  # in no order, as after grafting new words
        for code in (0, 1):
            parents[loose.pop(random.integers(len(loose)))] = 2 * output_row + code
        loose.append(words + output_row)
    inputs, outputs = random_vectors(words, 10, 1) / 4, random_vectors(words - 1, 10, 2) / 4
    arrays = {"input_rows": inputs, "output_rows": outputs, "tree_parents": parents}
    model = saved(tmp_path, trained_contents(options={"objective": "hierarchical"}, arrays=arrays))

    def chance(node):
        if parents[node] < 0:
            return 1.0
        output_row, code = divmod(parents[node], 2)
        sigmoid = 1 / (1 + np.exp(-float(outputs[output_row] @ inputs[2])))
        return (1 - sigmoid if code else sigmoid) * chance(words + output_row)

    assert_equal_where_ranked(probabilities(model, "king"), np.array([chance(row) for row in range(words)]))


def test_association_prefers_the_telling_word_to_the_common_and_the_rare(tmp_path):
    keys, counts = ["tea", "the", "cup", "samovar", "other"], np.array([100, 5000, 100, 1, 4799])
    beside_tea = np.array([0.001, 0.5, 0.3, 0.01, 0.189])
    arrays = {
        "input_rows": np.ones((5, 1), np.float32),
        "output_rows": np.log(beside_tea, dtype=np.float32)[:, None],
    }
    options = {"objective": "softmax"}
    model = saved(
        tmp_path, contents(keys=keys, vectors=np.eye(5), counts=counts, arrays=arrays, options=options)
    )
    assert model.context("tea", by="probability").words[0] == "the"
    assert model.context("tea")[0] == ("cup", pytest.approx(0.3 * np.log(1 + 0.3 / 0.01), 1e-5))
    assert model.context("tea", deny=["cup"], min_count=2).words == ["the", "other"]


def test_imported_vectors_have_no_contexts(tmp_path):
    assert "holds vectors alone" in refusal(saved(tmp_path, contents()).context, "king").message
