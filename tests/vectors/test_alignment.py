"""Rotating one model onto another."""

import numpy as np
from scipy.linalg import orthogonal_procrustes
from scipy.stats import ortho_group

from tests.vectors.examples import contents, random_vectors, refusal, saved, trained_contents
from wordwell.vectors.analysis import alignment
from wordwell.vectors.analysis.alignment import rotation_onto


def test_a_known_rotation_is_undone_whatever_the_order_of_the_words(tmp_path):
    old = trained_contents()
    order = np.random.default_rng(0).permutation(500)[:300]
    keys = ["new", *(old.keys[row] for row in order)]
    vectors = np.vstack([np.ones(20), old.vectors[order] @ ortho_group.rvs(20, random_state=0)])
    rotation = rotation_onto(keys, vectors.astype(np.float32), saved(tmp_path, old))
    np.testing.assert_allclose(vectors[1:] @ rotation, old.vectors[order], atol=1e-4)


def test_the_rotation_is_scipys_on_unit_rows(tmp_path, monkeypatch):
    monkeypatch.setattr(alignment, "BLOCK_ROWS", 64)
    old, new = contents(), random_vectors(500, 20, seed=5)
    units = [vectors / np.linalg.norm(vectors, axis=1, keepdims=True) for vectors in (new, old.vectors)]
    rotation = rotation_onto(old.keys, new, saved(tmp_path, old))
    np.testing.assert_allclose(rotation, orthogonal_procrustes(*units)[0], atol=1e-3)


def test_another_width_or_no_shared_words_is_refused(tmp_path):
    old = saved(tmp_path, contents())
    assert "dim" in refusal(rotation_onto, ["man", "king"], random_vectors(2, 10), old).message
    assert "shares" in refusal(rotation_onto, ["hombre", "rey"], random_vectors(2, 20), old).message
