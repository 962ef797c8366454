"""Sending the files of a command, and telling how each was read."""

from pathlib import Path
from typing import Any

import typer

from wordwell.cli.flags import file_or_stdin
from wordwell.cli.output import tell
from wordwell.client.client import Client
from wordwell.progress_bar import progress_bar
from wordwell.schema.base import parse_options
from wordwell.schema.corpora import ReadOptions
from wordwell.schema.records import JobInputs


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
        how = [corpus.format, corpus.field and f"field {corpus.field!r}", corpus.encoding, corpus.compression]
        tell(f"Uploaded {corpus.name} as {corpus.id} ({', '.join(filter(None, how))}).")
        if corpus.skipped:
            tell(f"Left out, as they hold no text: {', '.join(corpus.skipped)}.")
        if corpus.hint:
            tell(corpus.hint)
        ids.append(corpus.id)
    return ids
