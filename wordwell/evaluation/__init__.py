"""How good a model is: analogies, word pairs, word groups and next items."""
