"""The `wordwell` command: its table of commands, and how each failure ends. Only what runs is imported."""

import importlib
import io
import os
import signal
import sys
from contextlib import suppress
from keyword import iskeyword
from typing import Any, NoReturn

import typer
from typer.core import TyperGroup

from wordwell.cli.output import tell
from wordwell.errors import WordwellError

FAILED, UNREACHABLE = 1, 3  # Typer ends with 2 for a wrong command line

COMMANDS = {
    "Make a model": {"building": ["train", "tune", "import"]},
    "Ask a model": {
        "queries": ["similar", "analogy", "vector", "similarity", "context", "odd-one-out", "embed"]
    },
    "Look after models": {
        "insights": ["words", "evaluate", "drift", "export"],
        "catalog": ["models", "jobs", "corpora"],
    },
    "Run the service": {"serve": ["serve", "api", "worker"]},
}
"""By their panel in the help, and by the module of this package that defines them."""


class _Commands(TyperGroup):
    def invoke(self, ctx: Any) -> Any:
        """Typer itself would end without a word on Ctrl-C and on a closed pipe."""
        try:
            try:
                return super().invoke(ctx)
            finally:
                sys.stdout.flush()
        except KeyboardInterrupt:
            _end(128 + signal.SIGINT, "Interrupted.")
        except BrokenPipeError:
            _end(128 + signal.SIGPIPE, "The output was closed before all of it was written.")
        except WordwellError as error:
            _end(UNREACHABLE if "url" in error.fields else FAILED, error.message)
        except OSError as error:
            _end(
                FAILED,
                f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror or error}.",
            )
        except UnicodeError:
            _end(FAILED, "The words are not valid UTF-8. Convert them first, as with `iconv -t utf-8`.")


def build_app(wanted: str | None = None) -> typer.Typer:
    """With only the `wanted` command if there is one of that name, and else with all."""
    app = typer.Typer(
        cls=_Commands,
        callback=lambda: None,  # a group, even of one command
        help="A self-hosted word2vec service: upload a corpus, train it fast, query it.",
        epilog="The service is at WORDWELL_URL, or else on this machine. Its key is read from WORDWELL_API_KEY.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["--help", "-h"]},
    )
    places = {
        name: (panel, module)
        for panel, modules in COMMANDS.items()
        for module, names in modules.items()
        for name in names
    }
    for name in [wanted] if wanted in places else places:
        panel, module = places[name]
        attribute = name.replace("-", "_") + "_" * iskeyword(name)
        command = getattr(importlib.import_module(f"wordwell.cli.{module}"), attribute)
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name, rich_help_panel=panel)
        else:
            app.command(name, rich_help_panel=panel)(command)
    return app


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        build_app(next(iter(sys.argv[1:]), None))(prog_name="wordwell")
    except KeyboardInterrupt:
        _end(128 + signal.SIGINT, "Interrupted.")


def _end(code: int, message: str) -> NoReturn:
    # What could not be written is dropped, or Python would fail on it again as it exits.
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    with suppress(BrokenPipeError):
        tell(f"wordwell: {message}")
    sys.exit(code)


if __name__ == "__main__":
    main()
