"""The commands about one model as a whole: its words, its score, what moved, and its file."""

import sys
from itertools import islice
from pathlib import Path
from typing import Annotated, Any

import typer

from wordwell.cli.flags import AsJson, Limit, ModelName, Url, file_or_stdin, flags_of, given
from wordwell.cli.output import print_facts, print_json, print_records, tell, warnings_as_notes
from wordwell.cli.summaries import score
from wordwell.client.client import WORDS_A_PAGE, Client
from wordwell.schema.evaluation import EvaluateOptions
from wordwell.schema.exports import ExportFormat, ExportOptions


def words(
    prefix: Annotated[str, typer.Argument(help="Only words that start so.")] = "",
    model: ModelName = "default",
    limit: Limit = 50,
    as_json: AsJson = False,
    url: Url = None,
) -> None:
    """List a model's words with their counts, commonest first."""
    with Client(url) as client:
        found = client.words(prefix, model=model, page_size=limit or WORDS_A_PAGE)
        print_records(islice(found, limit or None), ["word", "count"], as_json)


@flags_of(EvaluateOptions)
def evaluate(
    file: Annotated[Path, typer.Argument(help="The test file; - is standard input.")],
    model: ModelName = "default",
    as_json: AsJson = False,
    url: Url = None,
    **flags: Any,
) -> None:
    """Score a model on a test file. It holds analogies, rated word pairs, word groups or sequences."""
    with Client(url) as client:
        result = client.evaluate(file_or_stdin(file), model=model, **given(flags))
    if as_json:
        print_json(result)
        return
    print_facts(
        {
            "model": result.model,
            "kind": result.kind,
            "score": score(dict(result)),
            "coverage": f"{result.coverage:.1%}, {result.covered:,} of {result.total:,} cases",
            "missing": result.missing,
        }
    )


def drift(
    earlier: Annotated[str, typer.Argument(help="The earlier model's id or alias.")],
    model: ModelName = "default",
    k: Annotated[int | None, typer.Option("-k", "--k", help="How many words to list.")] = None,
    as_json: AsJson = False,
    url: Url = None,
) -> None:
    """List the words that moved most since an earlier model."""
    with Client(url) as client:
        moved = client.drift(earlier, model=model, k=k, neighbours=None if as_json else 3)
    print_records(moved.results, ["word", "score", "before", "after"], as_json)


@flags_of(ExportOptions)
def export(
    model: Annotated[str, typer.Argument(help="An id or an alias.")] = "default",
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="The file; standard output unless given.")
    ] = None,
    format: Annotated[
        ExportFormat | None, typer.Option(help="Unless given, the ending of --output tells it.")
    ] = None,
    url: Url = None,
    **flags: Any,
) -> None:
    """Download a model in the format of another tool."""
    file = output if str(output) != "-" else None
    if not file and sys.stdout.isatty():
        raise typer.BadParameter("name a file, as in --output vectors.bin, or pipe the output.")
    with Client(url) as client, warnings_as_notes():
        client.export(file or sys.stdout.buffer, format, model=model, **given(flags))
    if file:
        tell(f"Saved {file}.")
