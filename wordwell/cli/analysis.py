"""The commands about one model as a whole: its words, its score, its analysis, and its file."""

import sys
from itertools import islice
from pathlib import Path
from typing import Annotated, Any

import typer

from wordwell.cli.flags import AsJson, Limit, ModelName, Url, file_or_stdin, flags_of, given
from wordwell.cli.output import print_facts, print_json, print_records, print_table, tell, warnings_as_notes
from wordwell.cli.summaries import score
from wordwell.client.client import WORDS_A_PAGE, Client
from wordwell.schema.analysis import AxisOptions, ClusterOptions, DriftOptions, MapOptions
from wordwell.schema.evaluation import EvaluateOptions
from wordwell.schema.exports import ExportFormat, ExportOptions

SHOWN_NEIGHBOURS, SHOWN_OF_CLUSTER = 3, 10  # as many as fit on a line

Named = Annotated[list[str] | None, typer.Argument(help="Only these words.")]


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
    """Score a model on a file of analogies, rated word pairs, groups, sequences or labelled texts."""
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


@flags_of(DriftOptions, without=["word"])
def drift(
    earlier: Annotated[str, typer.Argument(help="The earlier model's id or alias.")],
    word: Named = None,
    model: ModelName = "default",
    as_json: AsJson = False,
    url: Url = None,
    **flags: Any,
) -> None:
    """List the words that moved most since an earlier model."""
    shown = {} if as_json else {"neighbours": SHOWN_NEIGHBOURS}
    with Client(url) as client:
        moved = client.drift(earlier, word or None, model=model, **shown | given(flags))
    print_records(moved.results, ["word", "score", "before", "after", "verdict"], as_json)
    _tell_unknown(moved.unknown)


def alignment(
    to: Annotated[str, typer.Argument(help="The other model's id or alias.")],
    model: ModelName = "default",
    as_json: AsJson = False,
    url: Url = None,
) -> None:
    """Fit a rotation onto another model. With --json, it prints the matrix."""
    with Client(url) as client:
        fit = client.alignment(to, model=model)
    if as_json:
        print_json(fit)
    else:
        print_facts(fit.model_dump(exclude={"rotation"}))


@flags_of(ClusterOptions)
def clusters(model: ModelName = "default", as_json: AsJson = False, url: Url = None, **flags: Any) -> None:
    """Split the vocabulary into clusters. In a pipe, it prints each word with its cluster."""
    summary = sys.stdout.isatty() and not as_json
    with Client(url) as client:
        found = client.clusters(
            model=model, **{"limit": SHOWN_OF_CLUSTER if summary else None} | given(flags)
        )
    if summary or as_json:
        print_records(found.results, ["cluster", "size", "words"], as_json)
    else:
        print_table(["word", "cluster"], found.of_word.items())


@flags_of(AxisOptions, without=["negative", "positive", "word"])
def axis(
    negative: Annotated[list[str], typer.Option(help="A word at the low end; repeat for more.")],
    positive: Annotated[list[str], typer.Option(help="A word at the high end; repeat for more.")],
    word: Named = None,
    model: ModelName = "default",
    as_json: AsJson = False,
    url: Url = None,
    **flags: Any,
) -> None:
    """Place words on an axis between two sets of words."""
    with Client(url) as client:
        placed = client.axis(negative, positive, word or None, model=model, **flags)
    print_records(placed.results, ["word", "score"], as_json)
    _tell_unknown(placed.unknown)


@flags_of(MapOptions, without=["word"])
def map(
    word: Annotated[
        list[str] | None, typer.Argument(help=MapOptions.model_fields["word"].description)
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Draw it in this file, as SVG.")
    ] = None,
    model: ModelName = "default",
    as_json: AsJson = False,
    url: Url = None,
    **flags: Any,
) -> None:
    """Lay words out in two dimensions."""
    with Client(url) as client:
        found = client.map(word or None, model=model, **flags)
    if output:
        found.save(output)
        tell(f"Saved {output}.")
    else:
        print_records(found.points, ["word", "x", "y", "cluster"], as_json)
    _tell_unknown(found.unknown)


def _tell_unknown(unknown: list[str]) -> None:
    if unknown:
        tell(f"Unknown, and skipped: {', '.join(repr(word) for word in unknown)}.")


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
