"""Finished models: the folder, search, queries and file formats."""
