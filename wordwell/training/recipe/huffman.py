"""The tree of hierarchical softmax.

A tree over V words is one array of 2V − 1 links. Nodes below V are the words, and node V + j is output
row j. A node's link is 2 · (its parent's output row) + its code, and the root's is −1.
"""

import numpy as np
from numpy.typing import NDArray

from wordwell.compiled.jit import kernel


def huffman_tree(counts: NDArray) -> NDArray:
    return _join_lightest(counts.astype(np.float64), np.argsort(-counts, kind="stable")[::-1].copy())


@kernel
def _join_lightest(counts: NDArray, rising: NDArray) -> NDArray:
    """Inner nodes are made in order of weight, so two queues do the work of a heap."""
    size = len(counts)
    links, weights = np.full(2 * size - 1, -1, np.int32), np.zeros(size - 1)
    leaf = inner = 0
    for row in range(size - 1):
        for code in range(2):
            if leaf < size and (inner == row or counts[rising[leaf]] <= weights[inner]):
                node, weight = rising[leaf], counts[rising[leaf]]
                leaf += 1
            else:
                node, weight = size + inner, weights[inner]
                inner += 1
            links[node] = 2 * row + code
            weights[row] += weight
    return links


def graft(links: NDArray, old_words: NDArray) -> NDArray:
    """A tree for a larger vocabulary, in which word w was `old_words[w]` (−1 if new) in the tree `links`.

    Every old output row keeps its number and splits the old words as before. Each new word shares a new
    node with an old word of like rank, so that paths stay about as short as Huffman's.
    """
    size, old_size = len(old_words), (len(links) + 1) // 2
    kept, new = np.flatnonzero(old_words >= 0), np.flatnonzero(old_words < 0)
    grown = np.full(2 * size - 1, -1, np.int32)
    grown[kept] = links[old_words[kept]]
    grown[size : size + old_size - 1] = links[old_size:]
    hosts, row = kept[np.argsort(old_words[kept])], old_size - 1
    while len(new):
        guests, new = new[: len(hosts)], new[len(hosts) :]
        # The guest of rank r goes beside the host of rank r, or as near to it as is free.
        chosen = hosts[np.minimum(guests, len(hosts) - len(guests) + np.arange(len(guests)))]
        rows = row + np.arange(len(guests))
        grown[size + rows] = grown[chosen]
        grown[chosen], grown[guests] = 2 * rows, 2 * rows + 1
        hosts, row = np.concatenate([hosts, guests]), row + len(guests)
    return grown


@kernel
def tree_paths(links: NDArray) -> tuple[NDArray, NDArray]:
    """Word w's links, from its leaf to the root, are `steps[starts[w] : starts[w + 1]]`."""
    size = (len(links) + 1) // 2
    starts, steps = np.zeros(size + 1, np.int64), np.empty(0, np.int32)
    for writing in (False, True):
        steps, count = np.empty(starts[size], np.int32), 0
        for word in range(size):
            link = links[word]
            while link >= 0:
                if writing:
                    steps[count] = link
                count += 1
                link = links[size + link // 2]
            starts[word + 1] = count
    return starts, steps
