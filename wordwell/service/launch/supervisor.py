"""`wordwell serve`: the queue, the workers and the API as children that are restarted when they die."""

import os
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import partial

import structlog
from filelock import FileLock, Timeout

from wordwell.errors import WordwellError
from wordwell.service.launch.embedded_queue import queue_command
from wordwell.service.launch.listening import listen, url_of
from wordwell.service.launch.preparing import prepare_store
from wordwell.service.launch.processes import describe_exit, die_with
from wordwell.service.settings import Settings

# -P keeps the current folder off the import path, where a user's own `app` or `queue.py` might lie.
PYTHON = [sys.executable, "-P", "-m"]
STOP_SECONDS = 8  # for children to end by themselves; Docker allows 10
STEADY_SECONDS = 5  # a child that dies younger is restarted after ever longer pauses
LONGEST_PAUSE = 2
log = structlog.get_logger()


@dataclass
class Child:
    role: str
    command: list[str]
    descriptors: tuple[int, ...] = ()
    restart: bool = True
    process: subprocess.Popen[bytes] | None = None
    start_at: float = 0
    pause: float = 0

    def keep_running(self, environment: dict[str, str]) -> None:
        now = time.monotonic()
        if self.process and self.process.poll() is not None and self.restart:
            log.warning(f"{self.role} {describe_exit(self.process.returncode)}; restarting it")
            young = now - self.start_at < STEADY_SECONDS
            self.pause = min(2 * self.pause + 0.1, LONGEST_PAUSE) if young else 0
            self.process, self.start_at = None, now + self.pause
        if self.process is None and now >= self.start_at:
            self.start_at = now
            self.process = subprocess.Popen(
                self.command,
                env=environment,
                stdin=subprocess.DEVNULL,
                pass_fds=self.descriptors,
                process_group=0,  # Ctrl-C reaches only the supervisor, which stops the children in order
                preexec_fn=partial(die_with, os.getpid()),
            )


def supervise(settings: Settings, api_processes: int, workers: int, demo: bool) -> None:
    """Run until SIGTERM, SIGINT or SIGHUP. The socket is held here, so a restart refuses no connection."""
    with listen(settings) as listener, _sole_use(settings):
        prepare_store(settings)
        environment = {
            **os.environ,
            "PROMETHEUS_MULTIPROC_DIR": str(settings.metrics_dir),
            "WORDWELL_REDIS_URL": settings.queue_url,
        }
        queue = [] if settings.redis_url else [Child("queue", queue_command(settings.queue_socket))]
        api = [*PYTHON, "wordwell.cli.main", "api", "--socket", str(listener.fileno())]
        users = [Child("api", api, (listener.fileno(),)) for _ in range(api_processes)]
        users += [Child("worker", [*PYTHON, "wordwell.cli.main", "worker"]) for _ in range(workers)]
        if demo:
            users.append(
                Child("demo", [*PYTHON, "wordwell.service.launch.demo", url_of(listener)], restart=False)
            )

        signals: list[int] = []
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # as nohup leaves it
                signal.signal(number, lambda number, _: signals.append(number))
        log.info(
            "serving", url=url_of(listener), docs=f"{url_of(listener)}/docs", data_dir=str(settings.data_dir)
        )
        try:
            while not signals:
                for child in (*queue, *users):
                    child.keep_running(environment)
                time.sleep(0.1)
        finally:
            _stop(users)  # workers need the queue to hand their jobs back
            _stop(queue)


@contextmanager
def _sole_use(settings: Settings) -> Iterator[None]:
    """Be the only `serve` of the data folder, with new private folders for the queue and the metrics."""
    with ExitStack() as stack:
        try:
            settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
            stack.enter_context(FileLock(settings.data_dir / "serve.lock", blocking=False))
            for folder in (settings.queue_socket.parent, settings.metrics_dir):
                shutil.rmtree(folder, ignore_errors=True)
                folder.mkdir(mode=0o700)  # fails, as it must, on a folder that another user put there
                stack.callback(shutil.rmtree, folder, ignore_errors=True)
        except Timeout:
            raise WordwellError(
                "busy",
                f"Another `wordwell serve` uses {settings.data_dir}. Stop it, or give another --data-dir.",
            ) from None
        except OSError as error:
            raise WordwellError(
                "storage_unavailable",
                f"Cannot make {error.filename}: {error.strerror}. Mend that, or give another --data-dir.",
            ) from None
        yield


def _stop(children: list[Child]) -> None:
    processes = [child.process for child in children if child.process]
    for process in processes:
        process.terminate()
    deadline = time.monotonic() + STOP_SECONDS
    for process in processes:
        with suppress(subprocess.TimeoutExpired):
            process.wait(deadline - time.monotonic())
        process.kill()
        process.wait()
