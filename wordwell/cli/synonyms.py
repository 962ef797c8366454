"""The command that keeps reviewed pairs out of every later export of synonyms."""

from pathlib import Path
from typing import Annotated

import typer

from wordwell.cli.flags import Url
from wordwell.cli.output import tell
from wordwell.client.client import Client
from wordwell.limits import Limits
from wordwell.schema.exports import REJECTED_LIST


def reject(
    file: Annotated[
        Path, typer.Argument(help="An export in the format synonyms-review, with `reject` marked.")
    ],
    name: Annotated[str, typer.Option("--list", help="The stored list to add the pairs to.")] = REJECTED_LIST,
    url: Url = None,
) -> None:
    """Keep the marked pairs of a review file out of the synonyms, of this model and of later ones."""
    from wordwell.vectors.formats.synonyms import read_rejected  # which `--help` need not wait for

    pairs = read_rejected(file, Limits())
    with Client(url) as client:
        before = client.get_list(name) if any(each.name == name for each in client.lists()) else []
        size = client.set_list(name, list(dict.fromkeys([*before, *pairs]))).size
    tell(f"{len(pairs):,} pairs are marked, and the list {name} now holds {size:,}.")
