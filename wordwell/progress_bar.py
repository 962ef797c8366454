"""Shows progress on standard error: a bar on a terminal, and a line now and then in a log or notebook."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from rich import progress as bars
from rich.console import Console
from rich.filesize import decimal
from rich.table import Column

from wordwell.schema.records import Progress

Listener = Callable[[Progress], None]

LINE_SECONDS = 5  # between the lines of one stage, where no bar can be drawn


@contextmanager
def progress_bar() -> Iterator[Listener]:
    """A listener for a `Monitor` or a job's progress. The bar is gone afterwards."""
    console = Console(stderr=True, force_jupyter=False)
    if not (sys.stderr.isatty() and console.is_interactive):
        yield _line_printer()
        return
    columns = (
        bars.SpinnerColumn(),
        bars.TextColumn("{task.description:8}", markup=False),
        bars.BarColumn(20),
        bars.TextColumn("{task.fields[facts]}", markup=False, table_column=Column(no_wrap=True)),
    )
    with bars.Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("start", total=None, facts="")

        def show(progress: Progress) -> None:
            share = progress.done / progress.total if progress.total else 0
            # Never quite full, or rich would take the task as finished and stop the spinner for good.
            bar.update(task, description=progress.stage, total=1.001, completed=share, facts=facts(progress))

        yield show


def facts(progress: Progress) -> str:
    """Such as `42%  1.2M tokens/s  0:00:13 left  loss 2.315`."""
    parts = []
    if progress.total:
        parts.append(f"{min(1, progress.done / progress.total):.0%}")
    if progress.rate and progress.unit != "seconds":
        parts.append(f"{_amount(progress.rate, progress.unit)}/s")
    if progress.seconds_left is not None:
        parts.append(f"{timedelta(seconds=round(progress.seconds_left))} left")
    if progress.loss:
        parts.append(f"loss {progress.loss[-1]:.3f}")
    return "  ".join(parts)


def _amount(number: float, unit: str) -> str:
    if unit == "bytes":
        return decimal(int(number))
    return (
        f"{number / 1e6:.1f}M {unit}" if number >= 1e6 else f"{number:,.{0 if number >= 10 else 1}f} {unit}"
    )


def _line_printer() -> Listener:
    stage, shown_at = "", 0.0

    def show(progress: Progress) -> None:
        nonlocal stage, shown_at
        if progress.stage != stage or time.monotonic() - shown_at > LINE_SECONDS:
            stage, shown_at = progress.stage, time.monotonic()
            print(f"{stage}  {facts(progress)}".rstrip(), file=sys.stderr, flush=True)

    return show
