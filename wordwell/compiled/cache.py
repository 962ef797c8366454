"""Compiled kernels on disk. The cache is never stale, and trouble with it costs only a compilation."""

import functools
import hashlib
import inspect
import os
import pickle
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
import platformdirs
from numba.core.caching import FunctionCache

from wordwell.compiled.llvm import CPU_FEATURES

_config: Any = numba.config  # its settings are made at import, so its stubs lack them
# Parsing each file instead would slow every start.
_IMPORT = re.compile(r"^[ \t]*(?:from +([\w.]+) +)?import +(\([^)]*\)|.*)", re.MULTILINE)


class _ForgivingCache(FunctionCache):
    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            return super().load_overload(sig, target_context)
        except (EOFError, pickle.UnpicklingError):  # Numba does not sync, so a power cut can empty a file
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError):
            super().save_overload(sig, data)


def keep_on_disk(compiled: Any) -> None:
    before = _config.CACHE_DIR
    _config.CACHE_DIR = str(_folder(compiled.py_func.__module__, Path(inspect.getfile(compiled.py_func))))
    with suppress(RuntimeError):  # no folder can be written
        compiled._cache = _ForgivingCache(compiled.py_func)
    _config.CACHE_DIR = before


@functools.cache
def _folder(module: str, file: Path) -> Path:
    """Named for all that decides the code, since Numba misses an edit to a callee in another file, and
    mixes up the files of two kinds of processor that write at once."""
    root = file.parents[module.count(".") + (file.name == "__init__.py")]
    sources, unread = {file}, [file]
    while unread:
        found = _imported_files(unread.pop(), root) - sources
        sources |= found
        unread += found
    name = hashlib.sha256(f"{numba.__version__} {CPU_FEATURES}".encode())
    for source in sorted(sources):
        name.update(source.read_bytes())
    cache = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_path("wordwell") / "kernels"
    return Path(cache) / name.hexdigest()[:16]


@functools.cache
def _imported_files(file: Path, root: Path) -> set[Path]:
    """The files of its own top-level package that `file` imports; for a lone module, those beside it."""
    modules = set()
    for origin, names in _IMPORT.findall(file.read_text("utf-8")):
        dots = len(origin) - len(origin.lstrip("."))
        base = (file.parents[dots - 1] if dots else root).joinpath(*origin[dots:].split("."))
        modules |= {base, *(base.joinpath(*name.split(".")) for name in re.findall(r"\w[\w.]*", names))}
    package = root if file.parent == root else root / file.relative_to(root).parts[0]
    files = (each for path in modules for each in (path.with_suffix(".py"), path / "__init__.py"))
    return {each for each in files if each.is_relative_to(package) and each.is_file()}
