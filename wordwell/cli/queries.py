"""The commands that ask a model about words: those given, or else each line of standard input."""

import io
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from itertools import tee
from typing import Annotated, Any

import typer

from wordwell.cli.flags import AsJson, Url, passes_flags_to
from wordwell.cli.output import print_json, print_row, print_table, printable, tell
from wordwell.client.batches import QueryKind, ask, similar_query
from wordwell.client.connection import Connection

Answer = dict[str, Any]
Show = Callable[[list[str], Answer], None]

Model = Annotated[
    str | None, typer.Option("--model", "-m", help="An id or an alias.", show_default="default")
]
Words = Annotated[list[str] | None, typer.Argument(help="With none, each line of standard input is a query.")]


def _rank(
    kind: QueryKind,
    groups: Iterable[list[str]],
    query: Callable[[list[str]], Answer],
    alone: bool,
    *,
    k: Annotated[int, typer.Option("-k", "--k", min=1, help="How many results.")] = 10,
    model: Model = None,
    allow: Annotated[
        list[str] | None, typer.Option(help="Only this word may answer; repeat for more.")
    ] = None,
    deny: Annotated[list[str] | None, typer.Option(help="This word may not answer; repeat for more.")] = None,
    min_count: Annotated[int | None, typer.Option(help="Only words that occur this often.")] = None,
    min_score: Annotated[float | None, typer.Option(help="Only scores at least this high.")] = None,
    as_json: AsJson = False,
    url: Url = None,
    **options: Any,
) -> None:
    """Unless a query is `alone`, each row starts with it."""

    def show(group: list[str], answer: Answer) -> None:
        asked = [] if alone else [" ".join(group)]
        rows = [[*asked, result["word"], result["score"]] for result in answer["results"]]
        print_table(["query"] * len(asked) + ["word", "score"], rows)

    filters = {"allow": allow, "deny": deny, "min_count": min_count, "min_score": min_score}
    _run(kind, groups, query, show, as_json, url, model=model, k=k, **filters, **options)


@passes_flags_to(_rank)
def similar(
    words: Words = None,
    negative: Annotated[list[str] | None, typer.Option(help="A word to take off; repeat for more.")] = None,
    **flags: Any,
) -> None:
    """The words nearest to a word, or to the sum of several."""

    def query(terms: list[str]) -> Answer:
        return similar_query(terms[0] if len(terms) == 1 else terms, negative or ())

    groups = [words] if words else (line.split("\t") for line in _lines())
    _rank("similar", groups, query, bool(words), **flags)


@passes_flags_to(_rank)
def analogy(
    words: Words = None,
    method: Annotated[
        str | None, typer.Option(help="`add` is 3CosAdd, the default; `mul` is 3CosMul.")
    ] = None,
    **flags: Any,
) -> None:
    """The word that completes an analogy. Give three, such as: man king woman."""
    _rank("analogy", _groups(words), _named("a", "b", "c"), bool(words), method=method, **flags)


@passes_flags_to(_rank)
def context(
    words: Words = None,
    by: Annotated[str | None, typer.Option(help="`association`, the default, or `probability`.")] = None,
    **flags: Any,
) -> None:
    """The words that occur beside a word. For an item: what goes with it."""
    _rank("context", _singles(words), _named("word"), len(words or ()) == 1, by=by, **flags)


def similarity(words: Words = None, model: Model = None, as_json: AsJson = False, url: Url = None) -> None:
    """The cosine of two words."""
    _run(
        "similarity",
        _groups(words),
        _named("a", "b"),
        _field("score", bool(words)),
        as_json,
        url,
        model=model,
    )


def odd_one_out(words: Words = None, model: Model = None, as_json: AsJson = False, url: Url = None) -> None:
    """Of three or more words, the one that fits least."""
    show = _field("word", bool(words))
    _run("odd-one-out", _groups(words), lambda group: {"words": group}, show, as_json, url, model=model)


def vector(
    words: Words = None,
    normalize: Annotated[bool, typer.Option("--normalize", help="Scale each vector to length 1.")] = False,
    model: Model = None,
    as_json: AsJson = False,
    url: Url = None,
) -> None:
    """The vector of each word."""
    _run("vector", _singles(words), _named("word"), _vector, as_json, url, model=model, normalize=normalize)


def embed(
    texts: Words = None,
    weighting: Annotated[
        str | None, typer.Option(help="`sif` weighs common words less than `mean`.", show_default="sif")
    ] = None,
    normalize: Annotated[bool, typer.Option(help="Scale each vector to length 1.")] = True,
    model: Model = None,
    as_json: AsJson = False,
    url: Url = None,
) -> None:
    """The vector of each text, from those of its words."""
    options = {"model": model, "weighting": weighting, "normalize": normalize}
    _run("embed", _singles(texts), _named("text"), _vector, as_json, url, **options)


def _run(
    kind: QueryKind,
    groups: Iterable[list[str]],
    query: Callable[[list[str]], Answer],
    show: Show,
    as_json: bool,
    url: str | None,
    **options: Any,
) -> None:
    """A query that fails is reported and spoils no other, but the command then ends with 1."""
    asked, to_ask = tee(groups)
    failed = False
    with closing(Connection(url)) as connection:
        for answer, group in zip(ask(connection, kind, map(query, to_ask), **options), asked, strict=True):
            if as_json:
                print_json(answer)
            elif "error" not in answer:
                show(group, answer)
                for word in answer["composed"]:
                    tell(f"The vector of {word!r} was composed from its character n-grams.")
            if "error" in answer:
                failed = True
                tell(f"wordwell: {answer['error']['message']}")
    if failed:
        raise typer.Exit(1)


def _lines() -> Iterator[str]:
    if sys.stdin.isatty():
        raise typer.BadParameter("give the words, or pipe in one query a line.")
    return filter(None, map(str.strip, io.TextIOWrapper(sys.stdin.buffer, "utf-8-sig")))


def _singles(words: list[str] | None) -> Iterator[list[str]]:
    return ([word] for word in words or _lines())


def _groups(words: list[str] | None) -> Iterable[list[str]]:
    """A line is split at tabs if it has any, so that a key may hold a space."""
    return [words] if words else (line.split("\t" if "\t" in line else None) for line in _lines())


def _named(*names: str) -> Callable[[list[str]], Answer]:
    def query(group: list[str]) -> Answer:
        if len(group) != len(names):
            raise typer.BadParameter(
                f"a query is {len(names)} words, and {' '.join(group)!r} is {len(group)}."
            )
        return dict(zip(names, group, strict=True))

    return query


def _field(name: str, alone: bool) -> Show:
    return lambda group, answer: print_row([*([] if alone else group), answer[name]])


def _vector(group: list[str], answer: Answer) -> None:
    print(printable(group[0]), " ".join(f"{number:.9g}" for number in answer["vector"]), sep="\t")
