"""The `wordwell` command. Each command imports what it needs when it runs, so that `--help` is instant."""

import sys

import typer

from wordwell.cli import serve
from wordwell.errors import WordwellError

app = typer.Typer(
    help="A self-hosted word2vec service: upload a corpus, train it fast, query it.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (serve.serve, serve.api, serve.worker):
    app.command(rich_help_panel="Run the service")(command)


def main() -> None:
    try:
        app(prog_name="wordwell")
    except WordwellError as error:
        sys.exit(f"wordwell: {error.message}")


if __name__ == "__main__":
    main()
