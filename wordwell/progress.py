"""How long work reports its stage, progress, losses and timings, and how it is stopped."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from wordwell.schema.records import Progress


class Monitor:
    """Passed down through a job. The listener hears every step, and stops the work by raising.

    Work calls `advance` from its main thread several times a second, so a listener that does
    anything slow should skip most calls.
    """

    def __init__(self, listener: Callable[[Progress], None] | None = None) -> None:
        self.timings: dict[str, float] = {}
        self._listener = listener
        self._progress = Progress(stage="start")
        self._began = time.perf_counter()
        self._done_before = 0.0

    @contextmanager
    def stage(self, name: str, total: float | None = None, unit: str = "", done: float = 0) -> Iterator[None]:
        """Time one stage; stages do not nest. `done` is where resumed work starts from."""
        self._began, self._done_before = time.perf_counter(), done
        self._tell(stage=name, done=done, total=total, unit=unit, rate=None, seconds_left=None)
        yield
        self.timings[name] = self.timings.get(name, 0) + time.perf_counter() - self._began

    def advance(self, amount: float = 0) -> None:
        """Count `amount` more units as done. With none, it only gives the listener its turn."""
        done, total = self._progress.done + amount, self._progress.total
        rate = (done - self._done_before) / (time.perf_counter() - self._began)
        left = max(0, total - done) / rate if total and rate else None
        self._tell(done=done, rate=rate, seconds_left=left)

    def losses(self, loss: list[float], held_out_loss: list[float]) -> None:
        """Report the mean losses of all epochs so far."""
        self._tell(loss=list(loss), held_out_loss=list(held_out_loss))

    def _tell(self, **changes: object) -> None:
        self._progress = self._progress.model_copy(update=changes)
        if self._listener:
            self._listener(self._progress)
