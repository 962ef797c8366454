"""The inputs of benchmarks.interfaces at one size, cut from real corpora."""

import bz2
import csv
import gzip
import html
import json
import lzma
import zipfile
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path
from typing import get_args

import pyarrow.json
import pyarrow.parquet
from xopen import xopen

import wordwell
from benchmarks.markup import SAMPLE, repeated
from wordwell.schema.exports import ExportFormat
from wordwell.schema.imports import ImportFormat

BYTES_A_WORD = 100  # of text for each word of the model that is asked, so that both grow alike
BYTES_A_RECORD = 150_000  # likewise for each model, job and corpus in the lists
BOTH_WAYS = [format for format in get_args(ImportFormat) if format in get_args(ExportFormat)]


@dataclass(frozen=True)
class Inputs:
    folder: Path
    size: int
    words: list[str]
    """Words that the models know, common ones first."""
    items: list[str]
    url: str = ""

    def __truediv__(self, name: str) -> Path:
        return self.folder / name


def cut_inputs(data: Path, folder: Path, size: int) -> Inputs:
    folder.mkdir()
    english = _head(data / "corpora/en-wikipedia.txt.xz", 3 * size)
    (folder / "zh.txt").write_bytes(_head(data / "corpora/zh-wikipedia.txt.xz", size))
    (folder / "items.txt").write_bytes(_head(data / "corpora/retail-sessions.txt.xz", size))
    _write_corpora(folder, _head(data / "corpora/en-wikipedia.txt.xz", size))
    (text := folder / "more.txt").write_bytes(english)
    options = {"max_vocab": size // BYTES_A_WORD, "min_count": 1, "dim": 100, "epochs": 1, "subsample": 0}
    model = wordwell.train(text, **options)
    model.save(folder / "model")
    wordwell.train(text, seed=2, **options).save(folder / "earlier.npz", "npz")
    for format in BOTH_WAYS:
        model.save(folder / format, format)
    words = [word for word in model if word.isalpha() and word in model]
    (folder / "analogies").write_bytes((data / "eval/questions-words.txt").read_bytes())
    (folder / "pairs").write_bytes((data / "eval/simlex999.txt").read_bytes())
    tens = [" ".join(words[start : start + 10]) for start in range(0, len(words) // 10, 10)]
    (folder / "groups").write_text("".join(f"group{at}: {group}\n" for at, group in enumerate(tens)))
    (folder / "sequences").write_bytes(english[: english.rindex(b"\n", 0, size)])
    (folder / "texts").write_bytes((data / "corpora/banking77.csv").read_bytes())
    (folder / "batch").write_text("\n".join(islice(cycle(words), 1000)))
    _write_markup(folder, _head(data / "corpora/en-wikipedia-raw.txt.gz", size).decode())
    (folder / "taught.txt").write_bytes(_head(data / "corpora/en-wikipedia-raw.txt.gz", size // 10))
    (folder / "events.csv").write_bytes(_head(data / "events/gift-orders.csv.xz", size))
    shop = wordwell.train(folder / "events.csv", epochs=1, weight_decay=0)
    shop.save(folder / "shop.npz", "npz")
    items = [item for item in shop if item in shop]
    (folder / "stock").write_text("\n".join([*items[::2], *map(str, range(size // BYTES_A_WORD))]))
    return Inputs(folder, size, words, items)


def _write_markup(folder: Path, text: str) -> None:
    lines = [f'<p class="a">{html.escape(line)} <a href="/more">more</a></p>' for line in text.splitlines()]
    (folder / "en.html.txt").write_text("\n".join(lines), "utf-8")
    xml = bz2.decompress(SAMPLE.read_bytes()).decode()
    pages = repeated(xml, len(text) // len(xml) + 1)
    pages = pages[: pages.index("</page>", len(text))] + "</page></mediawiki>"
    (folder / "en.xml.bz2").write_bytes(bz2.compress(pages.encode()))


def _head(path: Path, size: int) -> bytes:
    """A file that is too short is repeated."""
    with xopen(path, "rb") as file:
        text = file.read(size) + file.readline()
    return text * round(size / len(text))


def _write_corpora(folder: Path, text: bytes) -> None:
    """The same text in every container."""
    lines = text.decode().splitlines()
    (folder / "en.txt").write_bytes(text)
    (folder / "en.utf16.txt").write_text(text.decode(), "utf-16")
    (folder / "en.txt.gz").write_bytes(gzip.compress(text, 1))
    (folder / "en.txt.xz").write_bytes(lzma.compress(text, preset=0))
    with zipfile.ZipFile(folder / "en.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for start in range(0, len(lines), 20):
            archive.writestr(f"{start}.txt", "\n".join(lines[start : start + 20]))
    with (folder / "en.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("id", "text"), *enumerate(lines)])
    (folder / "en.jsonl").write_text("".join(json.dumps({"text": line}) + "\n" for line in lines))
    pyarrow.parquet.write_table(pyarrow.json.read_json(folder / "en.jsonl"), folder / "en.parquet")
