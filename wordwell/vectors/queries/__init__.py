"""The questions that a model answers. Start at `kinds`."""
