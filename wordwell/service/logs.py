"""Structured logs: one JSON object a line on standard error, or readable lines on a terminal."""

import logging
import sys
from contextlib import suppress
from typing import Any

import structlog


class _StandardError:
    """One write a line, so that processes do not mix theirs. A full disk costs the line, not the request."""

    def info(self, line: str) -> None:
        with suppress(OSError):
            sys.stderr.write(f"{line}\n")

    debug = warning = error = exception = critical = info


def configure_logs(level: str = "info") -> None:
    """Set up structlog, and give the warnings of libraries the same shape. Tracebacks hold no locals."""
    stamps: list[Any] = [
        structlog.contextvars.merge_contextvars,
        structlog.processors.add_log_level,
        structlog.processors.TimeStamper(fmt="iso"),
    ]
    rendering: list[Any] = (
        [structlog.dev.ConsoleRenderer(exception_formatter=structlog.dev.plain_traceback)]
        if sys.stderr.isatty()
        else [structlog.processors.format_exc_info, structlog.processors.JSONRenderer()]
    )
    structlog.configure(
        processors=[*stamps, *rendering],
        wrapper_class=structlog.make_filtering_bound_logger(level),
        logger_factory=lambda *_: _StandardError(),
        cache_logger_on_first_use=True,
    )
    handler = logging.StreamHandler()
    handler.setLevel(logging.WARNING)  # RQ sets its own logger to tell of every step
    handler.setFormatter(
        structlog.stdlib.ProcessorFormatter(
            foreign_pre_chain=stamps,
            processors=[structlog.stdlib.ProcessorFormatter.remove_processors_meta, *rendering],
        )
    )
    logging.basicConfig(handlers=[handler])
