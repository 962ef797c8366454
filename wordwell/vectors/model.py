"""A model, and the questions that it answers."""

from wordwell.vectors.folder import ModelContents, ModelFolder, write_model

__all__ = ["Model", "ModelContents", "write_model"]


class Model(ModelFolder):
    """Word vectors, opened from a model folder."""
