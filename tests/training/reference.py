"""word2vec's formulas in plain NumPy and float64, one prediction at a time."""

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


def predict(objective, hidden, outputs, target, noise, tree):
    """The loss of one prediction, and −∂loss/∂score for every output row."""
    scores, error = outputs @ hidden, np.zeros(len(outputs))
    if objective == "softmax":
        probabilities = np.exp(scores) / np.exp(scores).sum()
        error[target] = 1
        return -np.log(probabilities[target]), error - probabilities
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
    """Over examples (centre, window, noise): the loss, and the changes to both matrices at rate 1."""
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
            part, error = predict(options["objective"], hidden, outputs, target, noise, tree)
            loss += part
            output_change += np.outer(error, hidden)
            share = 1 / len(given) if options.get("cbow_gradient") == "mean" else 1
            np.add.at(input_change, given, share * (error @ outputs))
    return loss, input_change, output_change
