"""Whether drift finds words that changed meaning, and how often it names one that did not.

    python -m benchmarks.drift CORPUS water,music king,computer [--sentences 100000]

One model learns the even sentences. The other learns the odd ones, in which each pair of words is swapped.
"""

import argparse
import warnings
from collections import Counter
from pathlib import Path

import wordwell
from benchmarks.method import print_table
from benchmarks.support import sentences_of
from wordwell.schema.analysis import MOST_WORDS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("pairs", nargs="+", type=lambda pair: pair.split(","))
    parser.add_argument("--sentences", type=int, help="use only the first so many")
    asked = parser.parse_args()
    warnings.simplefilter("ignore")
    sentences = sentences_of(asked.corpus, asked.sentences)
    swap = dict(asked.pairs) | {second: first for first, second in asked.pairs}
    before = wordwell.train(sentences[::2])
    after = wordwell.train([swap.get(word, word) for word in sentence] for sentence in sentences[1::2])
    rows = [
        [each.word, each.count_after, f"{each.score:.1f}", each.verdict]
        for each in after.drift(before, swap).results
    ]
    print_table(["swapped word", "count", "score", "verdict"], rows)
    found = after.drift(before, k=MOST_WORDS)
    others = [each for each in found.results if each.word not in swap]
    verdicts = Counter(each.verdict for each in others)
    figures = sum(map(len, sentences)), found.compared, verdicts["moved"], verdicts["maybe"]
    print_table(
        ["tokens", "words compared", "others: moved", "maybe", "highest score"],
        [[*(f"{figure:,}" for figure in figures), f"{others[0].score:.1f}"]],
    )


if __name__ == "__main__":
    main()
