"""Recommendations on later orders, through HTTP with no options, beside plain counts and `implicit`."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import mean
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from xopen import xopen

import wordwell
from benchmarks.method import print_table
from benchmarks.trainers import Bench, command_line
from tests.system.processes import Server

SHOPS = {
    "gifts": ("gift-orders", "InvoiceNo StockCode CustomerID InvoiceDate Quantity", "2011-11-09"),
    "grocery": (
        "grocery-lines",
        "basket_id product_id household_id transaction_timestamp quantity",
        "2017-03-27",
    ),
}
K, CASES = 10, 4000


class Case(NamedTuple):
    given: list[str]
    barred: list[str]
    right: set[str]


@dataclass(frozen=True)
class Problem:
    file: Path
    reading: dict[str, str]
    groups: list[list[str]]
    users: list[list[str]]
    tasks: dict[str, list[Case]]


def shop(bench: Bench, name: str) -> Problem:
    """Orders before a date are learnt from. A customer's case is any item that is new to them."""
    file, columns, date = SHOPS[name]
    lines = pd.read_csv(bench.data / f"events/{file}.csv.xz", dtype=str)[columns.split()]
    lines.columns = ["group", "item", "user", "time", "quantity"]
    lines = lines[(lines.quantity.astype(int) > 0) & lines.user.notna()].sort_values("time", kind="stable")
    past, later = lines[lines.time < date], lines[lines.time >= date]
    past.to_csv(path := bench.folder() / "events.csv", index=False)

    def sets(lines: pd.DataFrame, by: str) -> dict[Any, list[str]]:
        return {key: list(dict.fromkeys(items)) for key, items in lines.groupby(by, sort=False)["item"]}

    random, known = np.random.default_rng(0), set(past["item"])
    orders = [items for items in sets(later, "group").values() if len(items) > 1]
    drawn = (random.permutation(orders[at]).tolist() for at in random.integers(len(orders), size=2 * CASES))
    baskets = [items for items in drawn if items[1] in known][:CASES]
    before, after = sets(past, "user"), sets(later, "user")
    customers = [
        Case(before[user][-50:], before[user], set(items) - set(before[user]))
        for user, items in after.items()
        if user in before
    ]
    tasks = {
        "item": [Case(items[1:2], items[1:2], {items[0]}) for items in baskets],
        "basket": [Case(items[1:11], items[1:11], {items[0]}) for items in baskets],
        "customer": [case for case in customers if case.right][:1000],
    }
    reading = {"format": "events", **{role: role for role in ("group", "item", "user", "time")}}
    return Problem(path, reading, list(sets(past, "group").values()), list(before.values()), tasks)


def sessions(bench: Bench) -> Problem:
    """Each history's last item is hidden. Where it is among the items given, it is a miss for all."""
    with xopen(bench.data / "corpora/retail-sessions.txt.xz") as file:
        histories = [items for line in file if len(items := line.split()) > 1]
    seen = [items[:-1] for items in histories]
    tasks = {
        name: [
            Case(items[start:-1], items[start:-1], {items[-1]})
            for items in histories
            if items[-1] != items[-2]
        ]
        for name, start in (("last item", -2), ("last 10", -11), ("whole history", 0))
    }
    pairs = [items[at : at + 2] for items in seen for at in range(len(items) - 1)]
    return Problem(bench.write(map(" ".join, seen)), {"format": "sequences"}, pairs, seen, tasks)


class Plain:
    """Scores every item for each case."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.keys = np.array(sorted({item for items in problem.users for item in items}))
        self.row_of = {key: row for row, key in enumerate(self.keys.tolist())}

    def matrix(self, lists: Any) -> sparse.csr_matrix:
        rows = [sorted({self.row_of[item] for item in items if item in self.row_of}) for items in lists]
        starts = np.cumsum([0, *map(len, rows)])
        return sparse.csr_matrix(
            (np.ones(starts[-1], np.float32), np.concatenate(rows), starts), (len(rows), len(self.keys))
        )

    def hit_rates(self, score: Callable[[sparse.csr_matrix], Any]) -> list[float]:
        def hits(cases: list[Case], last: int) -> Iterator[bool]:
            for start in range(0, len(cases), 500):
                given, barred, right = zip(*cases[start : start + 500], strict=True)
                scores = score(self.matrix(items[last:] for items in given))
                scores = scores.toarray() if sparse.issparse(scores) else np.array(scores)
                scores[self.matrix(barred).nonzero()] = -np.inf
                best = self.keys[np.argpartition(-scores, K)[:, :K]].tolist()
                yield from (
                    bool(wanted.intersection(found)) for wanted, found in zip(right, best, strict=True)
                )

        lasts = (0, -1) if "last item" in self.problem.tasks else (0,)
        return [max(mean(hits(cases, last)) for last in lasts) for cases in self.problem.tasks.values()]

    def contestants(self) -> dict[str, list[Callable[[sparse.csr_matrix], Any]]]:
        """Each with the settings to try. It gets its best on each task, which flatters it."""
        from implicit.als import AlternatingLeastSquares
        from implicit.nearest_neighbours import BM25Recommender, CosineRecommender

        groups, users = self.matrix(self.problem.groups), self.matrix(self.problem.users)
        counts, together = np.asarray(groups.sum(axis=0)).ravel(), (groups.T @ groups).tocsr()
        scale = sparse.diags(counts.clip(min=1) ** -0.5)
        cosines = scale @ together @ scale

        def nearest(kind: Any, data: sparse.csr_matrix, k: int) -> Any:
            (model := kind(K=k)).fit(data.astype(float), show_progress=False)
            return lambda given: given @ model.similarity

        def factors(data: sparse.csr_matrix, alpha: float, regularization: float) -> Any:
            model = AlternatingLeastSquares(64, regularization, alpha, iterations=10, random_state=1)
            model.fit(data, show_progress=False)
            return lambda given: (
                model.recalculate_user(np.arange(given.shape[0]), given) @ model.item_factors.T
            )

        return {
            "most popular": [lambda given: np.tile(counts, (given.shape[0], 1))],
            "counts, raw or as cosines": [
                lambda given: (given @ together).toarray() + 1e-4 * counts / counts.max(),
                lambda given: given @ cosines,
            ],
            "implicit: item kNN": [
                nearest(kind, data, 100)
                for kind in (CosineRecommender, BM25Recommender)
                for data in (groups, users)
            ],
            "implicit: ALS": [factors(data, alpha, 30) for data in (groups, users) for alpha in (3, 15)],
        }


def ours(client: wordwell.Client, problem: Problem, seed: int) -> tuple[str, list[float]]:
    """The model, and its hit rates followed by the job's seconds."""
    began = time.perf_counter()
    model = client.wait(client.train(client.upload(problem.file, **problem.reading), seed=seed)).id
    seconds = time.perf_counter() - began

    def hit_rate(cases: list[Case]) -> float:
        answers = client.batch(
            "recommend", ({"items": each.given, "deny": each.barred} for each in cases), model=model
        )
        found = ({result["word"] for result in answer["results"]} for answer in answers)
        return mean(bool(case.right & items) for case, items in zip(cases, found, strict=True))

    return model, [*map(hit_rate, problem.tasks.values()), seconds]


def reach(bench: Bench, client: wordwell.Client, model: str, name: str) -> Iterator[list[str]]:
    """How much of the catalogue is in some item's top 10, and how often a bestseller's is of its type."""
    keys = [word.word for word in client.words(model=model) if word.trained]
    types = pd.read_csv(bench.data / "events/grocery-products.csv.xz", dtype=str).set_index("product_id")
    type_of = types.product_type.dropna().to_dict()
    for kind, query in ("similar", lambda key: {"word": key}), ("recommend", lambda key: {"items": [key]}):
        tops = [
            [result["word"] for result in answer["results"]]
            for answer in client.batch(kind, map(query, keys), model=model)
        ]
        alike = mean(
            key in type_of and type_of[key] == type_of.get(other)
            for key, top in zip(keys[:500], tops, strict=False)
            for other in top
        )
        yield [
            kind,
            f"{len({key for top in tops for key in top}) / len(keys):.0%}",
            f"{alike:.1%}" if name == "grocery" else "",
        ]


def rows(problem: Problem, runs: list[list[float]], peers: bool) -> Iterator[list[str]]:
    *rates, seconds = np.mean(runs, axis=0)
    yield [f"wordwell, in {seconds:.1f} s", *(f"{rate:.1%}" for rate in rates)]
    for name, settings in (plain := Plain(problem)).contestants().items() if peers else ():
        yield [name, *(f"{rate:.1%}" for rate in np.max(list(map(plain.hit_rates, settings)), axis=0))]


def main() -> None:
    problems = {name: partial(shop, name=name) for name in SHOPS} | {"sessions": sessions}
    bench, arguments = command_line(__doc__, [*problems, "peers"])
    with Server(bench.folder()) as server, wordwell.Client(server.await_ok().url) as client:
        for name in filter(problems.__contains__, arguments.cases):
            problem = problems[name](bench)
            models, runs = zip(
                *(ours(client, problem, seed + 1) for seed in range(arguments.repeats)), strict=True
            )
            print_table([name, *problem.tasks], rows(problem, list(runs), "peers" in arguments.cases))
            print_table([name, "in some top 10", "of the same type"], reach(bench, client, models[0], name))


if __name__ == "__main__":
    main()
