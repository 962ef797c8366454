"""The vector arithmetic that the training loop is written in."""
