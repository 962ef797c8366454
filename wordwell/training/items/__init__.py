"""What models of items need beyond the training step: their order, their counts and their catalogue."""
