"""The long run of the fault test, then how soon a dead worker is noticed and a cancel takes effect.

python -m benchmarks.faults [--faults 200] [--seed 1]

Needs valkey-server or redis-server on PATH. The disk is filled only where mounting a tmpfs is permitted.
"""

import argparse
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.method import print_table, timed
from tests.system.faults import run_faults
from tests.system.processes import Server, is_alive, until
from tests.system.workload import CORPUS, ENDLESS, horse_of


def reactions(folder: Path) -> Iterator[tuple[str, str]]:
    """With the default lease."""
    with Server(folder) as server:
        job = server.submit(server.await_ok().upload(CORPUS), **ENDLESS)
        horse_of(server, job, 1).kill()
        yield (
            "a killed job process, until the job runs again",
            f"{timed(lambda: horse_of(server, job, 2))[0]:.2f}",
        )
        horse_of(server, job, 2).parent().kill()
        seconds, horse = timed(lambda: horse_of(server, job, 3))
        yield "a killed worker, until the job runs again", f"{seconds:.2f}"
        until(lambda: server.job(job)["progress"]["stage"] == "train")
        seconds, _ = timed(
            lambda: server.client.post(f"/jobs/{job}/cancel") and until(lambda: not is_alive(horse))
        )
        yield "a cancel, until the job's process is gone", f"{seconds:.2f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--faults", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    folder = Path(tempfile.mkdtemp(prefix="wordwell-faults-"))
    print(f"If a check fails, the logs stay in {folder}")
    seconds, figures = timed(lambda: run_faults(folder, arguments.faults, arguments.seed))
    rows = [(name.replace("_", " "), count) for name, count in figures.items()]
    print_table([f"{arguments.faults} faults in {seconds:.0f} s, every check passed", "count"], rows)
    print_table(["from", "seconds"], reactions(folder / "reactions"))
    shutil.rmtree(folder)


if __name__ == "__main__":
    main()
