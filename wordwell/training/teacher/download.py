"""Finds a teacher's files in a folder, in the hub's cache, or on huggingface.co."""

import io
import threading
import time
from concurrent.futures import Future, wait
from http import HTTPStatus
from pathlib import Path
from typing import Any

from huggingface_hub import hf_hub_download, try_to_load_from_cache
from huggingface_hub.errors import HfHubHTTPError, LocalEntryNotFoundError, RemoteEntryNotFoundError
from tqdm import tqdm

from wordwell.errors import WordwellError
from wordwell.progress import Monitor

NETWORK, TOKENIZER, POOLING = "onnx/model.onnx", "tokenizer.json", "1_Pooling/config.json"
SILENCE_SECONDS = 20


def teacher_files(name: str, monitor: Monitor) -> dict[str, Path]:
    """By their names above. Only `POOLING` may be missing."""
    if (folder := Path(name).expanduser()).is_dir():
        files = {file: folder / file for file in (POOLING, TOKENIZER, NETWORK)}
        if not files[NETWORK].exists():
            files[NETWORK] = folder / "model.onnx"
        files = {file: path for file, path in files.items() if path.exists()}
    else:
        with monitor.stage("download", unit="bytes"):
            files = _from_the_hub(name, monitor)
    if missing := {NETWORK, TOKENIZER} - files.keys():
        raise unavailable(name, f"it has no {min(missing)}. Name a sentence encoder that comes in ONNX")
    return files


def unavailable(name: str, cause: str) -> WordwellError:
    return WordwellError(
        "teacher_unavailable", f"The teacher {name!r} cannot be used: {cause}.", param="teacher"
    )


def _from_the_hub(name: str, monitor: Monitor) -> dict[str, Path]:
    """On a thread, since the hub's client may wait and retry for minutes, and cannot be interrupted."""
    outcome: Future[dict[str, Path]] = Future()
    heard = [0]  # bytes so far

    class Listening(tqdm):
        def __init__(self, *arguments: Any, **options: Any) -> None:
            super().__init__(file=io.StringIO())

        def update(self, n: Any = 1) -> None:
            heard[0] += n

    def fetch() -> None:
        try:
            outcome.set_result(_download(name, Listening))
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=fetch, name="teacher", daemon=True).start()
    told, deadline = 0, time.monotonic() + SILENCE_SECONDS
    advice = "Check its name and that this machine reaches huggingface.co, or fill the hub's cache (HF_HOME)"
    while not wait([outcome], 0.1).done:
        if (now := heard[0]) > told:
            deadline = time.monotonic() + SILENCE_SECONDS
        elif time.monotonic() > deadline:
            raise unavailable(name, f"nothing came from the hub for {SILENCE_SECONDS} seconds. {advice}")
        monitor.advance(now - told)
        told = now
    if error := outcome.exception():
        raise unavailable(name, f"it is no folder, and fetching it failed ({type(error).__name__}). {advice}")
    return outcome.result()


def _download(name: str, progress: type[tqdm]) -> dict[str, Path]:
    """The network comes last, so once the cache has it, the hub is never asked again."""
    is_cached = isinstance(try_to_load_from_cache(name, NETWORK), str)
    files = {}
    for file in POOLING, TOKENIZER, NETWORK:
        if isinstance(cached := try_to_load_from_cache(name, file), str):
            files[file] = Path(cached)
        elif not (is_cached and file == POOLING):
            try:
                files[file] = Path(hf_hub_download(name, file, tqdm_class=progress))
            except RemoteEntryNotFoundError:
                continue
            except LocalEntryNotFoundError as error:  # a mirror's 404 lacks the header that the hub's has
                cause = error.__cause__
                if not (
                    isinstance(cause, HfHubHTTPError) and cause.response.status_code == HTTPStatus.NOT_FOUND
                ):
                    raise
    return files
