"""Small corpora whose structure is known, and a short way to train on them."""

import tempfile
from pathlib import Path

import numpy as np

from wordwell.schema.options import TrainOptions
from wordwell.training.build import Workspace, build_model
from wordwell.vectors.model import Model

MODES = [
    {"architecture": architecture, "objective": objective}
    for architecture in ("skipgram", "cbow")
    for objective in ("negative", "hierarchical", "softmax")
]
every_mode_id = ["-".join(mode.values()) for mode in MODES]


def topic_sentences(topics="ab", words=12, sentences=1500, length=8, seed=0):
    """Each sentence draws its words from one topic: a0, a1, … or b0, b1, …"""
    random = np.random.default_rng(seed)
    return [
        [f"{topics[at % len(topics)]}{word}" for word in random.integers(words, size=length)]
        for at in range(sentences)
    ]


def train(folder, corpus, parent=None, align_to=None, workspace=None, **options):
    place = Path(tempfile.mkdtemp(dir=folder))
    workspace = Workspace(place / "scratch", **workspace or {})
    build_model(corpus, TrainOptions(**options), place / "model", workspace, parent, align_to)
    return Model(place / "model")


def topic_purity(model, among=None):
    """The share of neighbours that are of the word's own topic."""
    return np.mean(
        [near[0] == word[0] for word in among or model for near in model.similar(word, 5, allow=among).words]
    )
