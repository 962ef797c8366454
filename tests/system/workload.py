"""A small corpus, and jobs on it that run for a moment, for a while, or until they are stopped."""

import hashlib
import random

import psutil

_draw = random.Random(1)
_WORDS = [f"w{number}" for number in range(300)]
CORPUS = "".join(" ".join(_draw.choices(_WORDS, k=20)) + "\n" for _ in range(1000)).encode()
VECTORS = b"cat 1 0 0\ndog 1 1 0\nlog 0 0 1\n"

BRIEF = {"dim": 16, "epochs": 1, "threads": 1, "subsample": 0, "subwords": False, "deterministic": True}
LONG = BRIEF | {"dim": 64, "epochs": 150, "shared_negatives": False}
ENDLESS = BRIEF | {"dim": 512, "epochs": 10_000, "negatives": 100}


def digest(data_dir, model):
    """Of all the arrays of a model in a local store."""
    files = sorted((data_dir / "store" / "models" / model).glob("*.npy"))
    assert files
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()


def horse_of(server, job, attempt=1):
    """The process that runs this attempt at the job, once it has begun."""

    def started():
        return [
            line for line in server.events("job started") if (line["job"], line["attempt"]) == (job, attempt)
        ]

    return psutil.Process(server.await_(started)[0]["pid"])


def stray_files(data_dir):
    """Files in a quiet local store that belong to nothing in its catalog."""
    store = data_dir / "store"
    known = {record.stem for record in store.glob("catalog/**/*.json")}
    known |= {mark.parents[1].name for mark in store.glob("corpora/*/shared/*") if mark.stem in known}
    strays = [path for name in ("staging", "active", "jobs") for path in store.glob(f"{name}/*")]
    owned = [path for name in ("corpora", "models", "outcomes") for path in store.glob(f"{name}/*")]
    return strays + [path for path in owned if path.stem not in known]
