"""Threads that do one piece of work together."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from threading import BrokenBarrierError
from typing import TypeVar

from wordwell.training.kernel.barrier import BROKEN, new_barrier, wait_from_python

T = TypeVar("T")


class Team(ThreadPoolExecutor):
    def __init__(self, threads: int = 1) -> None:
        super().__init__(threads)
        self.threads, self.barrier = threads, new_barrier()

    def run(self, work: Callable[[int], object]) -> None:
        """Call `work(thread)` for every thread at once. If one call fails, the others stop waiting for it."""

        def guarded(thread: int) -> None:
            try:
                others = [self.submit(guarded, other) for other in range(1, 0 if thread else self.threads)]
                with suppress(BrokenBarrierError):
                    work(thread)
                for other in others:
                    other.result()
            except BaseException:
                self.barrier[BROKEN] = 1
                raise

        guarded(0)

    def each(self, work: Callable[[T], object], items: Sequence[T]) -> None:
        """Call `work` for every item, in any order."""
        self.run(lambda thread: [work(item) for item in items[thread :: self.threads]])

    def wait(self) -> None:
        """Within `run`: until all threads have come this far."""
        if not wait_from_python(self.barrier, self.threads):
            raise BrokenBarrierError


ALONE = Team()  # which starts no thread
