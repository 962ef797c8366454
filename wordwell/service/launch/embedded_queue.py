"""The queue server that `wordwell serve` runs when it is given none: a real Valkey or Redis, on a socket."""

import asyncio
import shutil
from pathlib import Path

import platformdirs
import structlog
from filelock import FileLock

from wordwell.errors import WordwellError

CHANNEL, PACKAGE = "conda-forge", "valkey-server >=8,<10"
INSTALL_SECONDS = 90
log = structlog.get_logger()


def queue_command(socket: Path) -> list[str]:
    """No TCP port, and nothing saved: recovery fills an empty queue again from storage."""
    options = {
        "port": "0",
        "unixsocket": str(socket),
        "unixsocketperm": "600",
        "dir": str(socket.parent),
        "save": "",
        "logfile": "log",
    }
    words = [word for name, value in options.items() for word in (f"--{name}", value)]
    return ["env", "LC_ALL=C", _find_server(), *words]  # it exits on a locale that is not installed


def _find_server() -> str:
    if program := shutil.which("valkey-server") or shutil.which("redis-server"):
        return program
    prefix = platformdirs.user_cache_path("wordwell", ensure_exists=True) / "valkey"
    with FileLock(prefix.with_suffix(".lock")):
        if not (prefix / "complete").exists():
            log.info("installing valkey-server from conda-forge, once", folder=str(prefix))
            try:
                asyncio.run(asyncio.wait_for(_install(prefix), INSTALL_SECONDS))
            except Exception as error:
                is_late = isinstance(error, TimeoutError)
                cause = f"it took over {INSTALL_SECONDS} s" if is_late else str(error).strip()
                raise WordwellError(
                    "unavailable",
                    f"No queue server is on PATH, and fetching one failed ({cause}). "
                    "Install the package redis-server (apt) or valkey (brew), or set WORDWELL_REDIS_URL.",
                ) from error
            (prefix / "complete").touch()
    return str(prefix / "bin" / "valkey-server")


async def _install(prefix: Path) -> None:
    import rattler  # large, and needed once

    packages = await rattler.solve([CHANNEL], [PACKAGE], virtual_packages=rattler.VirtualPackage.detect())
    await rattler.install(packages, prefix, show_progress=False)
