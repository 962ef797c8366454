"""A made-up shop whose aisles are known."""

import numpy as np

AISLES = "abcdefghijkl"


def order_lines(orders=3000, seed=0):
    """(order, item, time, user): each order is from one aisle, and each user keeps to two."""
    random, lines = np.random.default_rng(seed), []
    for order in range(orders):
        user = random.integers(300)
        aisle, items = AISLES[(user + random.integers(2)) % len(AISLES)], random.zipf(1.4, 5) % 40
        time = np.datetime64("2024-01-01T00:00") + 30 * order
        lines += [(f"o{order}", f"{aisle}{item}", str(time), f"u{user}") for item in dict.fromkeys(items)]
    return lines


def table(lines):
    return "\n".join(["order_id,product_id,timestamp,user_id", *map(",".join, lines), ""]).encode()


def catalogue():
    """Items 0 to 39 of each aisle may sell, and `new` never has."""
    rows = [
        f"{aisle}{item},Thing {item} of aisle{aisle},{aisle},{colour}"
        for aisle in AISLES
        for item, colour in zip([*range(40), "new"], ["red", "blue: dark"] * 21, strict=False)
    ]
    return "\n".join(["product_id,title,aisle,colour", *rows, ""]).encode()
