"""How much of a job only one thread can do, and what that implies for more cores than this machine has.

The job runs once on one thread, for its whole processor time, and once on 32. Serial is all the time outside
the threads' joint work, and Python's part in each piece of it: the processor time of an empty piece.
"""

import statistics
import time
from collections.abc import Callable
from pathlib import Path
from unittest.mock import patch

from benchmarks.method import print_table, timed
from benchmarks.trainers import Bench, command_line
from wordwell.schema.options import TrainOptions
from wordwell.text.files.source import Source
from wordwell.training.build import Workspace, build_model, warm_up
from wordwell.training.team import Team

THREADS, CORES = 32, (16, 64)


def job(bench: Bench, path: Path, threads: int) -> dict[str, float]:
    workspace = Workspace(bench.folder())
    build_model([Source(path)], TrainOptions(threads=threads), bench.folder() / "model", workspace)
    return workspace.monitor.timings


def processor_seconds(work: Callable[[], object]) -> float:
    began = time.process_time()
    work()
    return time.process_time() - began


def serial_seconds(bench: Bench, path: Path) -> tuple[float, float, float]:
    """In reading, in the rest of the job, and in handing work to the threads."""
    joint, run = [], Team.run
    with Team(THREADS) as team:
        empty = processor_seconds(lambda: [team.run(lambda _: team.wait()) for _ in range(200)]) / 200
    with patch.object(Team, "run", lambda team, work: joint.append(timed(lambda: run(team, work))[0])):
        whole, timings = timed(lambda: job(bench, path, THREADS))
    reading = timings["read"] + timings["count"]
    return reading, whole - reading - sum(joint), empty * len(joint)


def main() -> None:
    bench, arguments = command_line(__doc__, [])
    path, repeats = bench.text(), range(arguments.repeats)
    warm_up()
    whole = statistics.median(processor_seconds(lambda: job(bench, path, 1)) for _ in repeats)
    parts = [
        statistics.median(each) for each in zip(*(serial_seconds(bench, path) for _ in repeats), strict=True)
    ]
    share = sum(parts) / whole
    gains = [f"{1 / (share + (1 - share) / cores):.1f}×" for cores in CORES]
    header = [
        "one thread",
        "serial: reading",
        "the rest",
        "Python",
        "share",
        *(f"{n} cores, projected" for n in CORES),
    ]
    print_table(header, [[*(f"{seconds:.2f} s" for seconds in (whole, *parts)), f"{share:.1%}", *gains]])


if __name__ == "__main__":
    main()
