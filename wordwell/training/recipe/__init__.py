"""What is trained: the options, the vocabulary, the starting rows and the final vectors."""
