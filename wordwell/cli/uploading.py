"""Sending the files of a command, and telling how each was read."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import typer

from wordwell.cli.flags import file_or_stdin
from wordwell.cli.output import tell
from wordwell.cli.summaries import print_warnings
from wordwell.client.client import Client
from wordwell.limits import Limits
from wordwell.progress_bar import progress_bar
from wordwell.schema.base import parse_options
from wordwell.schema.corpora import Preview, ReadOptions
from wordwell.schema.records import JobInputs
from wordwell.user_files import on_disk

_TOKENS_SHOWN = 12


def upload(client: Client, files: list[Path], request: type[JobInputs], options: dict[str, Any]) -> list[str]:
    """Takes the reading options out of `options`, and checks the rest before any file is sent."""
    reading = {name: options.pop(name) for name in ReadOptions.model_fields if name in options}
    if reading and not files:
        raise typer.BadParameter(
            f"--{min(reading)} is set when a file is uploaded, and --corpus keeps its own."
        )
    asked = parse_options(request, {"corpus": "to-come", **options})
    for other in filter(None, [asked.parent, asked.align_to]):
        client.model(other)
    ids = []
    for file in files:
        with progress_bar() as show:
            corpus = client.upload(file_or_stdin(file), progress=show, **reading)
        _tell_reading(f"Uploaded {corpus.name} as {corpus.id}", corpus)
        ids.append(corpus.id)
    return ids


@contextmanager
def previewed(files: list[Path], options: dict[str, Any]) -> Iterator[list[Path]]:
    """For training with no service: the files on disk, once it has been told how each will be read."""
    from wordwell.text.files.source import Source
    from wordwell.text.preview import preview

    reading = parse_options(ReadOptions, {name: options.get(name) for name in ReadOptions.model_fields})
    with ExitStack() as stack:
        sources = [Source(stack.enter_context(on_disk(file_or_stdin(file))), reading) for file in files]
        for source in sources:
            _tell_reading(f"Reading {source.name}", preview(source, Limits()))
        yield [source.path for source in sources]


def _tell_reading(what: str, head: Preview) -> None:
    columns = [f"{role} {column!r}" for role, column in head.columns.items()]
    how = [head.format, head.field and f"field {head.field!r}", *columns, head.encoding, head.compression]
    tell(f"{what} ({', '.join(filter(None, how))}).")
    tell(f"It begins: {' | '.join(head.sentences[0][:_TOKENS_SHOWN])}")
    if head.skipped:
        tell(f"Left out, as they hold no text: {', '.join(head.skipped)}.")
    if head.hint:
        tell(head.hint)
    print_warnings(head.warnings)
