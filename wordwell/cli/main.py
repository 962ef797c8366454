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

from wordwell.cli.exits import FAILED, OUTPUT_CLOSED, UNREACHABLE
from wordwell.cli.output import tell
from wordwell.errors import WordwellError

COMMANDS = {
    "building": ["train", "tune", "import"],
    "queries": ["similar", "analogy", "vector", "similarity", "context", "recommend", "odd-one-out", "embed"],
    "analysis": ["words", "evaluate", "drift", "export"],
    "catalog": ["models", "jobs", "corpora", "lists"],
    "synonyms": ["reject"],
    "verify": ["verify"],
    "serve": ["serve", "api", "worker"],
}
"""By the module of this package that defines them."""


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
            _end(OUTPUT_CLOSED, "The output was closed before all of it was written.")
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
        epilog="WORDWELL_URL gives the service's address, and WORDWELL_API_KEY its key.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,  # rich's boxes cut long flags short at 80 columns
        context_settings={"help_option_names": ["--help", "-h"]},
    )
    module_of = {name: module for module, names in COMMANDS.items() for name in names}
    for name in [wanted] if wanted in module_of else module_of:
        attribute = name.replace("-", "_") + "_" * iskeyword(name)
        command = getattr(importlib.import_module(f"wordwell.cli.{module_of[name]}"), attribute)
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name)(command)
    return app


def main() -> None:
    # httpx would load its own command line, with Click, rich and Pygments: most of a query's time.
    sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]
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
