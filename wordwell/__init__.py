"""Train word2vec models and query them, in process or through the service."""
