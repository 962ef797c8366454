"""Threads that do one piece of work together."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from threading import BrokenBarrierError

from wordwell.training.kernel.barrier import BROKEN, new_barrier, wait_from_python


class Team(ThreadPoolExecutor):
    def __init__(self, threads: int) -> None:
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

    def wait(self) -> None:
        """Within `run`: until all threads have come this far."""
        if not wait_from_python(self.barrier, self.threads):
            raise BrokenBarrierError
