"""Train word2vec models and query them, in process or through the service."""

import importlib
from typing import TYPE_CHECKING, Any

from wordwell.errors import WordwellError

if TYPE_CHECKING:
    from wordwell.client.client import Client
    from wordwell.local.building import train, tune
    from wordwell.local.model import LocalModel, from_arrays, load

__all__ = ["Client", "LocalModel", "WordwellError", "from_arrays", "load", "train", "tune"]

# Imported at first use: the client needs no Numba, and loading vectors needs no trainer.
_MODULE_OF = {
    "Client": "wordwell.client.client",
    "LocalModel": "wordwell.local.model",
    "from_arrays": "wordwell.local.model",
    "load": "wordwell.local.model",
    "train": "wordwell.local.building",
    "tune": "wordwell.local.building",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'wordwell' has no attribute {name!r}")
    return getattr(importlib.import_module(_MODULE_OF[name]), name)


def __dir__() -> list[str]:
    return __all__
