"""Reading text out of markup: a Wikipedia dump beside gensim's WikiCorpus, and HTML beside plain text.

python -m benchmarks.markup [--dump enwiki-pages-articles.xml.bz2] [--copies 5]

With no dump it takes the piece of English Wikipedia that comes with gensim. Our times are for the whole of
`encode`; gensim's are for going through its texts once.
"""

import argparse
import bz2
import html
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path

from gensim.corpora.wikicorpus import WikiCorpus
from gensim.test.utils import datapath

from benchmarks.method import alternate, print_table, timed
from benchmarks.reading import MB, rate_row, read
from wordwell.text.formats.mediawiki import plain_text

SAMPLE = Path(datapath("enwiki-latest-pages-articles1.xml-p000000010p000030302-shortened.bz2"))


def repeated(xml: str, copies: int) -> str:
    start, end = xml.index("<page>"), xml.rindex("</mediawiki>")
    return xml[:start] + xml[start:end] * copies + xml[end:]


def beside_wikicorpus(dump: Path, size: int, repeats: int) -> Iterator[list[object]]:
    tokens = {}

    def gensim() -> float:
        texts = WikiCorpus(str(dump), dictionary={}).get_texts()
        seconds, tokens["gensim's WikiCorpus"] = timed(lambda: sum(map(len, texts)))
        return seconds

    def ours() -> float:
        seconds, report = read(dump)
        tokens["wordwell"] = report["tokens"]
        return seconds

    read(SAMPLE)
    seconds = alternate({"gensim's WikiCorpus": gensim, "wordwell": ours}, repeats)
    for name, taken in seconds.items():
        ratio = seconds["gensim's WikiCorpus"] / taken
        yield [name, f"{tokens[name]:,}", f"{taken:.2f}", f"{size / MB / taken:.1f}", f"{ratio:.2f}×"]


def with_and_without_tags(xml: str, folder: Path, repeats: int) -> Iterator[list[object]]:
    articles = map(html.unescape, re.findall(r"<text[^>]*>([^<]*)", xml))
    lines = [
        line for article in articles for line in plain_text(article, set()).split("\n") if len(line) > 80
    ]
    tagged = [
        f'<p class="a">{html.escape(line)} <a href="https://example.org/">more</a></p>' for line in lines
    ]
    for name, content in {"plain paragraphs": lines, "each in HTML": tagged}.items():
        size = (folder / "text").write_bytes("\n".join(content).encode())
        yield rate_row(name, folder / "text", size, repeats, format="text")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dump", type=Path, default=SAMPLE, help="a .xml.bz2 that fits in memory")
    parser.add_argument("--copies", type=int, default=5, help="how many times its pages are repeated")
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    xml = repeated(bz2.decompress(arguments.dump.read_bytes()).decode(), arguments.copies)
    with tempfile.TemporaryDirectory() as name:
        (dump := Path(name, "dump.xml.bz2")).write_bytes(bz2.compress(xml.encode()))
        print_table(
            ["dump read by", "tokens", "seconds", "MB of XML a second", "rate over gensim's"],
            beside_wikicorpus(dump, len(xml.encode()), arguments.repeats),
        )
        print_table(
            ["text", "MB", "tokens", "MB/s"], with_and_without_tags(xml, Path(name), arguments.repeats)
        )


if __name__ == "__main__":
    main()
