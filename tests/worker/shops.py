"""Made-up orders and prose with a structure that a model can learn, and a way to spoil it."""

import random

AISLES, SHELF = 30, 8
OPTIONS = {"dim": 16, "epochs": 10, "min_count": 1, "subsample": 0, "threads": 1, "subwords": False}


def orders(count, seed=1):
    """Each holds items of one aisle."""
    draw = random.Random(seed)
    aisles = [draw.randrange(AISLES) for _ in range(count)]
    return [[f"a{aisle}x{item}" for item in draw.sample(range(SHELF), 5)] for aisle in aisles]


def scrambled(lines):
    """The same keys, as often, with no relation left between those of a line."""
    keys = [key for line in lines for key in line]
    random.Random(1).shuffle(keys)
    return [keys[start : start + 5] for start in range(0, len(keys), 5)]


def as_file(lines):
    return "".join(" ".join(line) + "\n" for line in lines).encode()
