"""The commands that ask a model about words: those given, or else each line of standard input."""

import io
import sys
from collections.abc import Callable, Iterable, Iterator
from itertools import tee
from typing import Annotated, Any

import typer

from wordwell.cli.flags import AsJson, Command, Url, flags_of, given, passes_flags_to
from wordwell.cli.output import print_json, print_row, print_table, printable, tell
from wordwell.client.client import Client
from wordwell.client.queries import Asked
from wordwell.schema import queries as kinds
from wordwell.schema.queries import QueryKind, SimilarQuery

Answer = dict[str, Any]
Show = Callable[[list[str], Answer], None]

UNKNOWN = {
    "unknown": "Unknown, and skipped",
    "unknown_in_filter": "Unknown in the filter, so it matches nothing",
}

Model = Annotated[
    str | None, typer.Option("--model", "-m", help="An id or an alias.", show_default="default")
]
Words = Annotated[list[str] | None, typer.Argument(help="With none, each line of standard input is a query.")]


def _command(kind: QueryKind) -> Callable[[Command], Command]:
    """Give a command the flags of its kind's options, and those of every query."""
    return lambda command: passes_flags_to(_run)(flags_of(kind.options)(command))


def _run(
    kind: QueryKind,
    groups: Iterable[list[str]],
    query: Callable[[list[str]], Asked],
    show: Show,
    *,
    model: Model = None,
    as_json: AsJson = False,
    url: Url = None,
    **options: Any,
) -> None:
    """A query that fails is reported and spoils no other, but the command then ends with 1."""
    asked, to_ask = tee(groups)
    failed = False
    with Client(url) as client:
        answers = client.batch(kind.name, map(query, to_ask), model=model, **options)
        for answer, group in zip(answers, asked, strict=True):
            if as_json:
                print_json(answer)
            elif "error" not in answer:
                show(group, answer)
                for word in answer["composed"]:
                    tell(f"The vector of {word!r} was composed from its character n-grams.")
                for name, what in UNKNOWN.items():
                    if answer.get(name):
                        tell(f"{what}: {', '.join(map(repr, answer[name]))}.")
            if "error" in answer:
                failed = True
                tell(f"wordwell: {answer['error']['message']}")
    if failed:
        raise typer.Exit(1)


@_command(kinds.SIMILAR)
def similar(
    words: Words = None,
    negative: Annotated[list[str] | None, typer.Option(help="A word to take off; repeat for more.")] = None,
    **flags: Any,
) -> None:
    """The words nearest to a word, or to the sum of several."""

    def query(terms: list[str]) -> SimilarQuery:
        return SimilarQuery.of(terms[0] if len(terms) == 1 else terms, negative or ())

    groups = [words] if words else (line.split("\t") for line in _lines())
    _run(kinds.SIMILAR, groups, query, _ranking(bool(words)), **flags)


@_command(kinds.ANALOGY)
def analogy(words: Words = None, **flags: Any) -> None:
    """The word that completes an analogy. Give three, such as: man king woman."""
    _run(kinds.ANALOGY, _groups(words), _named("a", "b", "c"), _ranking(bool(words)), **flags)


@_command(kinds.CONTEXT)
def context(
    words: Words = None,
    together: Annotated[
        bool, typer.Option("--together", help="Ask about the words as one set, and not about each.")
    ] = False,
    before: Annotated[str | None, typer.Option(help="The text before a gap, in place of words.")] = None,
    after: Annotated[str | None, typer.Option(help="The text after it.")] = None,
    **flags: Any,
) -> None:
    """The words that occur beside a word, or that fit a gap in a text."""
    if gap := given({"before": before, "after": after}):
        _run(kinds.CONTEXT, [[]], lambda _: {"word": words or None, **gap}, _ranking(True), **flags)
    else:
        groups, alone = (
            (_groups(words), bool(words)) if together else (_singles(words), len(words or ()) == 1)
        )
        _run(kinds.CONTEXT, groups, lambda group: {"word": group}, _ranking(alone), **flags)


@_command(kinds.RECOMMEND)
def recommend(
    items: Words = None,
    popular: Annotated[
        bool, typer.Option("--popular", help="Give no item, and get the most popular.")
    ] = False,
    **flags: Any,
) -> None:
    """What goes with an item, a basket, or a history with its oldest item first."""
    groups = [items or []] if popular else _groups(items)
    _run(kinds.RECOMMEND, groups, lambda group: {"items": group}, _ranking(popular or bool(items)), **flags)


@_command(kinds.SIMILARITY)
def similarity(words: Words = None, **flags: Any) -> None:
    """The cosine of two words."""
    _run(kinds.SIMILARITY, _groups(words), _named("a", "b"), _field("score", bool(words)), **flags)


@_command(kinds.ODD_ONE_OUT)
def odd_one_out(words: Words = None, **flags: Any) -> None:
    """Of three or more words, the one that fits least."""
    _run(
        kinds.ODD_ONE_OUT,
        _groups(words),
        lambda group: {"words": group},
        _field("word", bool(words)),
        **flags,
    )


@_command(kinds.VECTOR)
def vector(words: Words = None, **flags: Any) -> None:
    """The vector of each word."""
    _run(kinds.VECTOR, _singles(words), _named("word"), _vector, **flags)


@_command(kinds.EMBED)
def embed(texts: Words = None, **flags: Any) -> None:
    """The vector of each text, from those of its words."""
    _run(kinds.EMBED, _singles(texts), _named("text"), _vector, **flags)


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


def _ranking(alone: bool) -> Show:
    """Unless a query is `alone`, each row starts with it."""

    def show(group: list[str], answer: Answer) -> None:
        asked = [] if alone else [" ".join(group)]
        if not answer["results"]:
            tell(f"Nothing passes the filters for {' '.join(group)!r}.")
        fields = ["word", "score"] + ["support"] * any("support" in each for each in answer["results"])
        columns = list(
            dict.fromkeys(name for result in answer["results"] for name in result.get("attributes", ()))
        )
        rows = [
            [*asked, *map(result.get, fields), *map(result.get("attributes", {}).get, columns)]
            for result in answer["results"]
        ]
        print_table(["query"] * len(asked) + [*fields, *map(printable, columns)], rows)

    return show


def _field(name: str, alone: bool) -> Show:
    return lambda group, answer: print_row([*([] if alone else group), answer[name]])


def _vector(group: list[str], answer: Answer) -> None:
    print(printable(group[0]), " ".join(f"{number:.9g}" for number in answer["vector"]), sep="\t")
