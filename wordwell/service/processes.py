"""Tying a child process's life to its parent's, and saying how a process ended."""

import ctypes
import os
import signal
import sys

_PR_SET_PDEATHSIG = 1
_libc = ctypes.CDLL(None)


def die_with(parent: int) -> None:
    """Call in a new child: on Linux it is then killed as soon as `parent` ends, however that happens."""
    if sys.platform == "linux":
        _libc.prctl(_PR_SET_PDEATHSIG, signal.SIGKILL.value)
    if os.getppid() != parent:
        os._exit(1)


def describe_exit(code: int) -> str:
    """`code` is as `subprocess` gives it: negative for a signal."""
    return (
        f"was ended by signal {-code} ({signal.strsignal(-code)})"
        if code < 0
        else f"exited with status {code}"
    )
