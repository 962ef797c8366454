"""Every feature, and how each interface that offers it does it. A failure raises, so none is timed."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from itertools import islice, product
from pathlib import Path
from typing import Any, get_args

import httpx
from playwright.sync_api import Page

import wordwell
from benchmarks import interface_page as on_page
from benchmarks.defaults import TEACHER
from benchmarks.interface_inputs import BOTH_WAYS, Inputs
from wordwell.schema.exports import ExportFormat
from wordwell.schema.options import TestKind

LEAST_TRAINING = {
    "architecture": "cbow",
    "epochs": 1,
    "dim": 8,
    "min_count": 2,
}  # so that reading is what counts
SOFTMAX_WORDS = 200
opened = cache(wordwell.load)


@dataclass(frozen=True)
class Feature:
    name: str
    http: Callable[[httpx.Client], object] | None = None
    cli: list[object] | None = None
    python: Callable[[], object] | None = None
    page: Callable[[Page], object] | None = None
    stdin: Path | None = None
    is_job: bool = False


def features(inputs: Inputs) -> list[Feature]:
    """The lists come first, before the others add to them."""
    return [
        *_lists(inputs),
        *_queries(inputs),
        *_recommendations(inputs),
        *_files(inputs),
        *_trainings(inputs),
    ]


def _lists(inputs: Inputs) -> Iterator[Feature]:
    yield Feature("start help", cli=["--help"], page=partial(on_page.view, name="", shows="main form"))
    views = {
        "models": ("models", "main a[href*='model?']"),
        "corpora": ("train", "main table"),
        "jobs": ("train", ".badge"),
    }
    for name, (view, shows) in views.items():
        yield Feature(
            f"list {name}",
            partial(_get, path=f"/{name}", limit=1000),
            [name, "--limit", 0],
            lambda name=name: list(getattr(wordwell.Client(inputs.url, ""), name)()),
            partial(on_page.view, name=view, shows=shows),
        )
    most = min(10_000, len(inputs.words) // 3)
    yield Feature(
        "list words",
        partial(_get, path="/models/default/words", limit=most),
        ["words", "--limit", most],
        lambda: list(islice(opened(inputs / "model"), most)),
    )


def _queries(inputs: Inputs) -> Iterator[Feature]:
    a, b, c = inputs.words[100:103]
    text, batch = " ".join(inputs.words[:50]), (inputs / "batch").read_text().split()
    model = partial(opened, inputs / "model")
    explore = partial(on_page.view, name="explore", model="default")
    pages = {
        "similar": partial(explore, shows=".scores", word=a),
        "analogy": partial(on_page.view, name="analogy", shows=".scores", a=a, b=b, c=c),
    }
    for kind, params, arguments in [
        ("similar", {"word": a}, [a]),
        ("analogy", {"a": a, "b": b, "c": c}, [a, b, c]),
        ("context", {"word": a}, [a]),
        ("similarity", {"a": a, "b": b}, [a, b]),
        ("odd-one-out", {"word": [a, b, c]}, [[a, b, c]]),
        ("vector", {"word": a}, [a]),
        ("embed", {"text": text}, [text]),
    ]:
        yield Feature(
            f"query {kind}",
            partial(_get, path=f"/{kind}", **params),
            [kind, *(arguments[0] if kind == "odd-one-out" else arguments)],
            lambda kind=kind, arguments=arguments: getattr(model(), kind.replace("-", "_"))(*arguments),
            pages.get(kind),
        )
    yield Feature(
        "query 1,000 similar",
        partial(_post, path="/similar", json={"queries": [{"word": word} for word in batch]}),
        ["similar"],
        lambda: model().similar_batch(batch),
        stdin=inputs / "batch",
    )
    yield Feature(
        "query openai", partial(_post, path="/v1/embeddings", json={"model": "default", "input": text})
    )
    yield Feature(
        "map",
        partial(_get, path="/models/default/map"),
        ["map"],
        python=lambda: model().map(),
        page=partial(explore, shows=".map svg"),
    )
    yield Feature(
        "drift",
        partial(_get, path="/models/default/drift", **{"from": "earlier"}),
        ["drift", "earlier"],
        lambda: model().drift(opened(inputs / "earlier.npz")),
    )


def _recommendations(inputs: Inputs) -> Iterator[Feature]:
    basket, stock = inputs.items[10:15], (inputs / "stock").read_text().split("\n")
    client = cache(lambda: wordwell.Client(inputs.url, ""))
    yield Feature(
        "recommend",
        partial(_get, path="/recommend", item=basket, model="shop"),
        ["recommend", *basket, "--model", "shop"],
        lambda: opened(inputs / "shop.npz").recommend(basket),
        partial(on_page.view, name="recommend", shows=".scores", model="shop", item=basket[0]),
    )
    yield Feature(
        "store a stock list",
        lambda http: http.put("/lists/stock", json={"keys": stock}).raise_for_status(),
        ["lists", "set", "stock", inputs / "stock"],
        lambda: client().set_list("stock", stock),
    )
    yield Feature(
        "recommend from a stock list",
        partial(_get, path="/recommend", item=basket, model="shop", list="stock"),
        ["recommend", *basket, "--model", "shop", "--list", "stock"],
        lambda: client().recommend(basket, model="shop", list="stock"),
    )


def _files(inputs: Inputs) -> Iterator[Feature]:
    for format in BOTH_WAYS:
        yield Feature(
            f"import {format}",
            partial(import_over_http, file=inputs / format),
            ["import", inputs / format],
            partial(wordwell.load, inputs / format),
            partial(on_page.import_vectors, file=inputs / format),
            is_job=True,
        )
    for format in get_args(ExportFormat):
        yield Feature(
            f"export {format}",
            partial(_get, path="/models/default/export", format=format),
            ["export", "--format", format, "--output", inputs / "exported"],
            lambda format=format: opened(inputs / "model").save(inputs / "exported", format),
            partial(on_page.export, format=format),
        )
    for kind in get_args(TestKind):
        test = inputs / kind
        yield Feature(
            f"evaluate {kind}",
            partial(_send, path="/models/default/evaluate", file=test, kind=kind),
            ["evaluate", test, "--kind", kind],
            lambda test=test, kind=kind: opened(inputs / "model").evaluate(test, kind=kind),
            partial(on_page.evaluate, file=test, kind=kind),
        )


def _trainings(inputs: Inputs) -> Iterator[Feature]:
    english, items = inputs / "en.txt", inputs / "items.txt"
    for ending in (
        "txt",
        "utf16.txt",
        "txt.gz",
        "txt.xz",
        "zip",
        "csv",
        "jsonl",
        "parquet",
        "html.txt",
        "xml.bz2",
    ):
        yield _training(f"read {ending}", inputs / f"en.{ending}", {}, LEAST_TRAINING)
    yield _training("read sequences", items, {"format": "sequences"}, LEAST_TRAINING)
    yield _training("read events", inputs / "events.csv", {}, LEAST_TRAINING)
    yield _training("tokenize Chinese", inputs / "zh.txt", {}, LEAST_TRAINING)
    yield _training(
        "tokenize characters", inputs / "zh.txt", {}, LEAST_TRAINING | {"tokenizer": "characters"}
    )
    yield _training("tokenize whitespace", english, {}, LEAST_TRAINING | {"tokenizer": "whitespace"})
    yield _training("tokenize phrases", english, {}, LEAST_TRAINING | {"phrases": 1})
    usual = {"epochs": 1, "dim": 100}
    for architecture, objective in product(("skipgram", "cbow"), ("negative", "hierarchical", "softmax")):
        mode = {"architecture": architecture, "objective": objective}
        mode |= {"max_vocab": SOFTMAX_WORDS} if objective == "softmax" else {}
        yield _training(f"train {architecture} {objective}", english, {}, usual | mode)
    yield _training("train subwords", english, {}, usual | {"subwords": True})
    yield _training("train events with no options", inputs / "events.csv", {}, {})
    yield _training("train with a teacher", inputs / "taught.txt", {}, {"teacher": TEACHER})
    yield _training("tune for 1 s", items, {"format": "sequences"}, LEAST_TRAINING | {"budget_seconds": 1})
    yield Feature("train to a file", cli=["train", english, "--output", inputs / "out.bin", *_flags(usual)])


def _training(name: str, file: Path, reading: dict[str, Any], options: dict[str, Any]) -> Feature:
    verb = "tune" if "budget_seconds" in options else "train"

    def over_http(client: httpx.Client) -> None:
        corpus = _send(client, "/corpora", file, name=file.name, **reading)
        _finish(client, _post(client, f"/jobs/{verb}", json={"corpus": corpus["id"], **options}))

    return Feature(
        name,
        over_http,
        [verb, file, *_flags(reading | options)],
        lambda: getattr(wordwell, verb)(file, **reading, **options),
        partial(on_page.train, file=file, reading=reading, options=options),
        is_job=True,
    )


def import_over_http(client: httpx.Client, file: Path, **params: str) -> None:
    _finish(client, _send(client, "/jobs/import", file, **params))


def _flags(options: dict[str, Any]) -> list[str]:
    return [
        f"--{name.replace('_', '-')}" + ("" if value is True else f"={value}")
        for name, value in options.items()
    ]


def _get(client: httpx.Client, path: str, **params: Any) -> httpx.Response:
    return client.get(path, params=params).raise_for_status()


def _post(client: httpx.Client, path: str, **request: Any) -> Any:
    return client.post(path, **request).raise_for_status().json()


def _send(client: httpx.Client, path: str, file: Path, **params: Any) -> Any:
    with file.open("rb") as content:  # httpx copies one large bytes object again after each send
        return _post(client, path, params=params, content=content)


def _finish(client: httpx.Client, job: dict[str, Any]) -> None:
    job = _get(client, f"/jobs/{job['id']}", wait=200).json()
    if job["status"] != "succeeded":
        raise RuntimeError(f"the job is {job['status']}: {job['error']}")
