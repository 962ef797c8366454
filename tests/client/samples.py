"""Small inputs that the tests of the client, the command line and the library share."""

import uuid
import zipfile

import numpy as np

from tests.training.corpora import topic_sentences

ODD_WORDS = ["[bold]x[/bold]", ":smile:", "\x1b[31mred", "\x9b2J", "km/h", "中文", "-ish"]
WORDS = ["man", "king", "woman", "queen", *ODD_WORDS, *(f"w{number}" for number in range(1500))]
VECTORS = np.random.default_rng(0).normal(size=(len(WORDS), 64)).astype(np.float32)
UNITS = VECTORS / np.linalg.norm(VECTORS, axis=1, keepdims=True)
TOPICS = "".join(" ".join(sentence) + "\n" for sentence in topic_sentences())
GROUPS = "".join(f"{topic}{word}\t{topic}\n" for topic in "ab" for word in range(12))
QUICK = {"dim": 8, "epochs": 3, "subsample": 0, "threads": 1}


def vector_file(folder):
    np.savez(folder / "vectors.npz", words=WORDS, vectors=VECTORS)
    return folder / "vectors.npz"


def text_file(folder, text=TOPICS, name="topics.txt"):
    (folder / name).write_text(text)
    return folder / name


def archive_of_baskets(folder):
    """Item keys that are not declared as such, beside a picture."""
    with zipfile.ZipFile(folder / "shop.zip", "w") as archive:
        archive.writestr("baskets.txt", "85123A 22423 21731 84997B\n22423 21731 85123A 71477\n" * 20)
        archive.writestr("logo.png", b"\x89PNG\r\n\x1a\n" + bytes(100))
    return folder / "shop.zip"


def new_alias():
    return f"test-{uuid.uuid4().hex}"


def nearest(weights, k):
    """By the formula: cosines to the weighted sum of unit vectors, the query's own words left out."""
    target = sum(weight * UNITS[WORDS.index(word)] for word, weight in weights.items())
    return [WORDS[row] for row in np.argsort(-UNITS @ target) if WORDS[row] not in weights][:k]
