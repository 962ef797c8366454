"""The training step in plain NumPy and float64, one prediction at a time."""

from typing import NamedTuple

import numpy as np


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


def tree_path(links, word):
    """(output row, code) from the word's leaf to the root."""
    size, path = (len(links) + 1) // 2, []
    while links[word] >= 0:
        path.append(divmod(int(links[word]), 2))
        word = size + path[-1][0]
    return path


def predict(objective, scores, target, noise, tree):
    """The loss of one prediction, and −∂loss/∂score for every output row."""
    error = np.zeros(len(scores))
    if objective in ("softmax", "sampled_softmax"):
        rivals = np.arange(len(scores)) if objective == "softmax" else np.array([target, *noise])
        total = np.exp(scores[rivals]).sum()
        np.subtract.at(error, rivals, np.exp(scores[rivals]) / total)
        error[target] += 1
        return np.log(total) - scores[target], error
    if objective == "negative":
        labelled = [(target, 1)] + [(word, 0) for word in noise]
    else:
        labelled = [(row, 1 - code) for row, code in tree_path(tree, target)]
    loss = 0
    for row, label in labelled:
        loss -= np.log(sigmoid(scores[row]) if label else 1 - sigmoid(scores[row]))
        error[row] += label - sigmoid(scores[row])
    return loss, error


def loss_and_ascent(options, inputs, outputs, examples, tree):
    """word2vec, over examples (centre, window, noise): the loss, and both matrices' changes at rate 1."""
    loss, input_change, output_change = 0, np.zeros_like(inputs), np.zeros_like(outputs)
    for centre, window, noise in examples:
        if options["architecture"] == "cbow":
            predictions = [(window, centre)]
        elif options["objective"] == "softmax":
            predictions = [([centre], word) for word in window]
        else:
            predictions = [([word], centre) for word in window]
        for given, target in predictions:
            hidden = inputs[given].mean(axis=0)
            part, error = predict(options.get("objective", "negative"), outputs @ hidden, target, noise, tree)
            loss += part
            output_change += np.outer(error, hidden)
            share = 1 / len(given) if options.get("cbow_gradient") == "mean" else 1
            np.add.at(input_change, given, share * (error @ outputs))
    return loss, input_change, output_change


class Changes(NamedTuple):
    inputs: np.ndarray
    outputs: np.ndarray
    weights: np.ndarray
    biases: np.ndarray


def weighted_loss_and_ascent(options, inputs, outputs, weights, biases, example, offsets, tree):
    """CBOW with position weights, for one example whose window's words stand at `offsets` from the centre.

    `weights` are those of the positions −2 or further, −1, +1, and +2 or further. The sampled softmax
    divides the window's sum by the root of its size, and adds a bias to each score.
    """
    centre, window, noise = example
    places = np.searchsorted([-1, 1, 2], offsets, "right")
    share = len(window) ** (-0.5 if options["objective"] == "sampled_softmax" else -1)
    hidden = share * (inputs[window] * weights[places]).sum(axis=0)
    loss, error = predict(options["objective"], outputs @ hidden + biases, centre, noise, tree)
    hidden_error = (error @ outputs) * (share if options["cbow_gradient"] == "mean" else 1)
    changes = Changes(np.zeros_like(inputs), np.outer(error, hidden), np.zeros_like(weights), error)
    np.add.at(changes.inputs, window, hidden_error * weights[places])
    np.add.at(changes.weights, places, hidden_error * inputs[window])
    return loss, changes
