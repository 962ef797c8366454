"""The commands that run the service: `serve`, `api` and `worker`."""

import importlib
import os
import socket
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from wordwell.errors import WordwellError

if TYPE_CHECKING:
    from wordwell.service.settings import Settings

Host = Annotated[
    str | None, typer.Option(help="Off loopback, WORDWELL_API_KEY must be set.", show_default="127.0.0.1")
]
Port = Annotated[int | None, typer.Option(help="0 takes a free one.", show_default="8000")]
DataDir = Annotated[
    Path | None, typer.Option(help="Where corpora and models are kept.", show_default="wordwell-data")
]


def serve(
    host: Host = None,
    port: Port = None,
    data_dir: DataDir = None,
    api_processes: Annotated[int, typer.Option(min=1, help="Processes that answer requests.")] = 1,
    workers: Annotated[int, typer.Option(min=0, help="Jobs that may run at once.")] = 1,
    demo: Annotated[bool, typer.Option("--demo", help="Train a first model if the store is empty.")] = False,
) -> None:
    """Run the queue, the workers and the API under one supervisor."""
    settings = _start(host=host, port=port, data_dir=data_dir)
    from wordwell.service.launch.supervisor import supervise

    supervise(settings, api_processes, workers, demo)


def api(
    host: Host = None,
    port: Port = None,
    data_dir: DataDir = None,
    descriptor: Annotated[int | None, typer.Option("--socket", hidden=True)] = None,
) -> None:
    """Run one API process, on the queue at WORDWELL_REDIS_URL."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # requests already run side by side
    settings = _start(host=host, port=port, data_dir=data_dir)
    import structlog
    import uvicorn

    from wordwell.service.launch.listening import listen, url_of
    from wordwell.service.launch.preparing import prepare_store
    from wordwell.service.launch.processes import allow_many_files

    allow_many_files()
    listener = listen(settings) if descriptor is None else socket.socket(fileno=descriptor)
    if descriptor is None:  # or else `serve` has done it
        prepare_store(settings)
    structlog.get_logger().info("api listening", url=url_of(listener), pid=os.getpid())
    config = uvicorn.Config(
        "wordwell.app.factory:create_app",
        factory=True,
        http="wordwell.app.protocol:Protocol",
        lifespan="on",  # on "auto", a fault at start-up would be taken for no lifespan at all
        log_config=None,
        access_log=False,  # the app logs each request with its id
        proxy_headers=False,
        server_header=False,
        timeout_keep_alive=75,  # longer than clients and load balancers keep theirs, so they close first
        timeout_graceful_shutdown=3,  # waits and event streams would hold on for ever
    )
    uvicorn.Server(config).run([listener])


def worker(data_dir: DataDir = None) -> None:
    """Run one worker, on the queue at WORDWELL_REDIS_URL."""
    settings = _start(data_dir=data_dir)
    from wordwell.service.launch.preparing import prepare_store

    if not settings.redis_url:
        raise WordwellError(
            "invalid_request", "Set WORDWELL_REDIS_URL to the API's queue, or use `wordwell serve`."
        )
    prepare_store(settings)
    importlib.import_module("wordwell.worker.main").work()


def _start(**options: object) -> "Settings":
    """Options go into the environment, where the app, the jobs and every child read their settings."""
    if sys.platform == "win32":
        raise WordwellError("unavailable", "The service does not run on Windows itself: use Docker or WSL.")
    from wordwell.service.logs import configure_logs
    from wordwell.service.settings import load_settings

    os.environ.update(
        {f"WORDWELL_{name.upper()}": str(value) for name, value in options.items() if value is not None}
    )
    settings = load_settings()
    configure_logs(settings.log_level)
    return settings
