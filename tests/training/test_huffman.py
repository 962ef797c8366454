"""The tree of hierarchical softmax is Huffman's, is a distribution, and can grow."""

import heapq

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.training.reference import predict, tree_path
from wordwell.training.recipe.huffman import graft, huffman_tree, tree_paths

word_counts = st.lists(st.integers(1, 10**6), min_size=2, max_size=40).map(np.array)


def total_probability(tree):
    size, random = (len(tree) + 1) // 2, np.random.default_rng(0)
    hidden, outputs = random.normal(size=4), random.normal(size=(size - 1, 4))
    return sum(np.exp(-predict("hierarchical", outputs @ hidden, word, [], tree)[0]) for word in range(size))


@given(word_counts)
def test_probabilities_sum_to_one(counts):
    assert total_probability(huffman_tree(counts)) == pytest.approx(1)


@given(word_counts)
def test_paths_are_as_short_as_a_heap_makes_them(counts):
    heap, shortest = sorted(counts.tolist()), 0
    while len(heap) > 1:
        joined = heapq.heappop(heap) + heapq.heappop(heap)
        shortest += joined
        heapq.heappush(heap, joined)
    starts, _ = tree_paths(huffman_tree(counts))
    assert counts @ np.diff(starts) == shortest


@given(word_counts, st.integers(0, 150), st.randoms())
def test_grafting_keeps_every_old_path_and_stays_a_distribution(counts, new_words, random):
    old_tree, old_words = huffman_tree(counts), [*range(len(counts)), *[-1] * new_words]
    random.shuffle(old_words)
    tree = graft(old_tree, np.array(old_words))
    assert total_probability(tree) == pytest.approx(1)
    for word, old in enumerate(old_words):
        if old >= 0:
            assert [step for step in tree_path(tree, word) if step[0] < len(counts) - 1] == tree_path(
                old_tree, old
            )
