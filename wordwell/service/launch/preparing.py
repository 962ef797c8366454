"""Testing and migrating the store before a process starts to use it."""

import multiprocessing
import os
from concurrent.futures import ProcessPoolExecutor

import structlog

from wordwell.errors import WordwellError
from wordwell.service.launch.processes import die_with
from wordwell.service.settings import Settings
from wordwell.service.store.aliases import Aliases
from wordwell.service.store.storage import Storage

log = structlog.get_logger()


def prepare_store(settings: Settings) -> None:
    """Refuse a store that can never work. One that is only down or full is tested when it is back.

    It runs in a child, because obstore's runtime does not survive the forks that may follow.
    """
    try:
        with ProcessPoolExecutor(1, multiprocessing.get_context("fork"), die_with, (os.getpid(),)) as child:
            child.submit(_prepare, settings).result()
    except WordwellError as error:
        if error.code == "unsupported_store":
            raise
        log.warning("store not tested yet", reason=error.message)


def _prepare(settings: Settings) -> None:
    storage = Storage(settings)
    storage.check()
    storage.disk.refill_reserve()
    Aliases(storage, settings.data_dir).migrate()
