"""Reading: beside gensim's vocabulary scan, for each reader and tokenizer, and as the corpus grows.

python -m benchmarks.reading en-wikipedia.txt es-novels.txt zh-wikipedia.txt retail-sessions.txt

Every time of ours is for the whole of `encode`: tokenising, counting, and writing the ids.
"""

import argparse
import csv
import json
import multiprocessing
import tarfile
import tempfile
import threading
import zipfile
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import psutil
from xopen import xopen

from benchmarks.method import alternate, print_table, timed
from wordwell.limits import Limits
from wordwell.progress import Monitor
from wordwell.schema.corpora import ReadOptions
from wordwell.schema.options import TrainOptions
from wordwell.text.files.source import Source
from wordwell.text.tokens.token_ids import encode

MB = 1e6


def read(path: Path, format: Any = None, **options: Any) -> tuple[float, dict[str, Any]]:
    source = Source(path, ReadOptions(format=format))
    with tempfile.TemporaryDirectory() as folder:
        seconds, corpus = timed(
            lambda: encode([source], TrainOptions(**options), Path(folder), Monitor(), Limits())
        )
    return seconds, corpus.report


def beside_gensim(english: Path, spanish: Path, repeats: int) -> Iterator[list[object]]:
    from gensim.models import Word2Vec  # not in the processes whose memory is measured

    tokens = {}

    def gensim() -> float:
        seconds, (tokens["gensim's scan, English"], _) = timed(
            lambda: Word2Vec().scan_vocab(corpus_file=str(english))
        )
        return seconds

    def ours(name: str, path: Path) -> float:
        seconds, report = read(path)
        tokens[name] = report["tokens"]
        return seconds

    files = {"pre-split English": english, "raw Spanish": spanish}
    contestants = {"gensim's scan, English": gensim} | {
        name: partial(ours, name, path) for name, path in files.items()
    }
    seconds = alternate(contestants, repeats)
    rates = {name: files.get(name, english).stat().st_size / MB / seconds[name] for name in seconds}
    for name, rate in rates.items():
        ratio = rate / rates["gensim's scan, English"]
        yield [name, f"{tokens[name]:,}", f"{seconds[name]:.2f}", f"{rate:.0f}", f"{ratio:.1f}×"]


def head(path: Path, size: int) -> str:
    with path.open(encoding="utf-8") as file:
        return "".join(file.readlines(size))


def saved_in_every_way(text: str, folder: Path) -> Iterator[tuple[str, Path]]:
    import pyarrow
    import pyarrow.parquet

    path, plain, lines = folder / "saved", folder / "plain.txt", text.splitlines()
    plain.write_text(text, encoding="utf-8")
    yield "plain text", plain
    for encoding in ("cp1252", "utf-16"):
        path.write_text(text, encoding=encoding, errors="replace")
        yield encoding, path
    for compression in ("gz", "zst", "xz", "bz2"):
        with xopen(path, "wb", format=compression, compresslevel=2) as packed:
            packed.write(text.encode())
        yield compression, path
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as zipped:
        for start in range(0, len(lines), 100):
            zipped.writestr(f"{start}.txt", "\n".join(lines[start : start + 100]))
    yield "zip, 100 lines a file", path
    with tarfile.open(path, "w") as tar:
        tar.add(plain, plain.name)
    yield "tar", path
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("id", "text"), *enumerate(lines)])
    yield "CSV", path
    path.write_text("".join(json.dumps({"id": n, "text": line}) + "\n" for n, line in enumerate(lines)))
    yield "JSON Lines", path
    pyarrow.parquet.write_table(pyarrow.table({"text": lines}), path)
    yield "Parquet", path


def rate_row(name: str, path: Path, size: int, repeats: int, **options: Any) -> list[object]:
    tokens = read(path, **options)[1]["tokens"]  # also loads whatever this reader needs
    seconds = alternate({name: lambda: read(path, **options)[0]}, repeats)[name]
    return [name, f"{size / MB:.1f}", f"{tokens:,}", f"{size / MB / seconds:.0f}"]


def each_reader(arguments: argparse.Namespace, folder: Path) -> Iterator[list[object]]:
    text = head(arguments.english, int(arguments.megabytes * MB))
    for name, path in saved_in_every_way(text, folder):
        yield rate_row(f"English, {name}", path, len(text.encode()), arguments.repeats)
    for language in ("english", "spanish", "chinese"):
        path = folder / language
        size = path.write_bytes(head(getattr(arguments, language), int(arguments.megabytes * MB)).encode())
        for tokenizer in (
            ("words", "characters") if language == "chinese" else ("words", "whitespace", "characters")
        ):
            name = f"{language.title()}, tokenizer={tokenizer}"
            yield rate_row(name, path, size, arguments.repeats, tokenizer=tokenizer)
    size = arguments.sequences.stat().st_size
    yield rate_row("item sequences", arguments.sequences, size, arguments.repeats, format="sequences")


def time_and_memory(path: Path, warm_up: Path) -> tuple[float, int]:
    read(warm_up)
    return peak_memory(lambda: read(path)[0])


def peak_memory(work: Callable[[], float]) -> tuple[float, int]:
    """What the work gives, and the most private memory that it added to this process."""
    process, done = psutil.Process(), threading.Event()

    def private() -> int:
        memory = process.memory_info()
        return memory.rss - getattr(memory, "shared", 0)

    def watch() -> None:
        while not done.wait(0.01):
            samples.append(private())

    samples = [private()]
    threading.Thread(target=watch).start()
    try:
        return work(), max(samples) - samples[0]
    finally:
        done.set()


def growth(english: Path, folder: Path) -> Iterator[list[object]]:
    """The corpus is repeated, so that its vocabulary stays the same. Each run has a new process."""
    text, path, warm_up = english.read_bytes(), folder / "repeated", folder / "warm-up"
    warm_up.write_text("load the kernels and the 词典\n", encoding="utf-8")
    first = None
    for times in (1, 10):
        with path.open("wb") as file:
            file.writelines([text] * times)
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            seconds, memory = pool.submit(time_and_memory, path, warm_up).result()
        first = first or seconds
        yield [
            f"{len(text) * times / MB:.0f}",
            f"{seconds:.2f}",
            f"{seconds / first:.1f}×",
            f"{memory / MB:.0f}",
        ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("english", "spanish", "chinese", "sequences"):
        parser.add_argument(name, type=Path, help="a plain UTF-8 file")
    parser.add_argument("--megabytes", type=float, default=20, help="text for each reader and tokenizer")
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    read(arguments.sequences)
    print_table(
        ["reading", "tokens", "seconds", "MB/s", "rate over gensim's"],
        beside_gensim(arguments.english, arguments.spanish, arguments.repeats),
    )
    with tempfile.TemporaryDirectory() as folder:
        print_table(["reader", "MB of text", "tokens", "MB/s"], each_reader(arguments, Path(folder)))
        print_table(
            ["MB", "seconds", "time", "private memory added, MB"], growth(arguments.english, Path(folder))
        )


if __name__ == "__main__":
    main()
