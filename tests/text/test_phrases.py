"""Finding and joining phrases."""

import math
import random
from collections import Counter
from itertools import pairwise

import pytest

from tests.text.reading import encoded
from wordwell.limits import Limits
from wordwell.text.tokens import phrases, token_file


def news(lines=3000):
    rng = random.Random(0)
    words = [f"w{chr(97 + n % 26)}{chr(97 + n // 26)}" for n in range(300)] + ["new", "times"] * 3
    names = ["New York", "New York", "New York Times", "Los Angeles", *[""] * 12]
    return "\n".join(
        " ".join([*rng.choices(words, k=6), rng.choice(names), *rng.choices(words, k=6)])
        for _ in range(lines)
    )


def found(corpus):
    return {key for key in corpus.keys if "_" in key}


def test_each_pass_finds_longer_phrases_and_queries_reach_them():
    assert found(encoded(news(), train={"phrases": 1})) == {"new_york", "los_angeles"}
    corpus = encoded(news(), train={"phrases": 2})
    assert found(corpus) == {"new_york", "los_angeles", "new_york_times"}
    assert "new_york_times" in corpus.pipeline.spellings("New York Times")


def test_joining_loses_no_word_and_the_counts_follow(monkeypatch):
    monkeypatch.setattr(token_file, "CHUNK_TOKENS", 1000)
    corpus = encoded(news(), train={"phrases": 2})
    lines = list(corpus.sentences())
    assert [" ".join(line).replace("_", " ").split() for line in lines] == list(
        map(str.split, news().lower().split("\n"))
    )
    counted = Counter(token for line in lines for token in line)
    assert list(zip(corpus.keys, corpus.counts, strict=True)) == counted.most_common()
    assert "york" not in counted
    assert corpus.report["tokens"] + corpus.report["joined_into_phrases"] == len(news().split())


def test_the_pairs_joined_are_those_that_the_formula_picks():
    rng = random.Random(1)
    lines = [
        [f"a{n}", f"b{n if rng.random() < n / 80 else rng.randrange(80)}"]
        for n in rng.choices(range(80), k=2500)
    ]
    words, total = Counter(word for line in lines for word in line), 2 * len(lines)
    expected = set()
    for (a, b), count in Counter(pair for line in lines for pair in pairwise(line)).items():
        if count <= phrases.DISCOUNT:
            continue
        lift = (count - phrases.DISCOUNT) * total / (words[a] * words[b])
        if lift > phrases.LIFT or math.log(lift) / -math.log(count / total) > phrases.NPMI:
            expected.add(f"{a}_{b}")
    assert 20 < len(expected) < 80
    assert found(encoded("\n".join(map(" ".join, lines)), train={"phrases": 1})) == expected


def test_of_two_overlapping_pairs_the_stronger_is_joined():
    corpus = encoded(news() + "\nvisit hong kong" * 30 + "\nvisit" * 30, train={"phrases": 1})
    assert list(corpus.sentences())[-31] == ["visit", "hong_kong"]


def test_no_phrase_crosses_a_line():
    assert "hong_kong" not in found(encoded(news() + "\nhong\nkong" * 50, train={"phrases": 1}))


def test_a_phrase_that_was_also_written_joined_is_one_key():
    corpus = encoded(news() + "\nlos_angeles", train={"phrases": 1})
    assert corpus.counts[corpus.keys.index("los_angeles")] == news().count("Los Angeles") + 1


def test_a_full_table_of_pairs_keeps_the_frequent_ones(monkeypatch):
    monkeypatch.setattr(token_file, "CHUNK_TOKENS", 500)
    monkeypatch.setattr(phrases, "_MOST_SLOTS", 4096)
    assert found(encoded(news(), train={"phrases": 1})) == {"new_york", "los_angeles"}


def test_no_phrase_is_longer_than_a_token_may_be():
    assert found(encoded(news(), train={"phrases": 1}, limits=Limits(token_bytes=8))) == {"new_york"}


@pytest.mark.parametrize("text", ["one", "ha " * 100])
def test_a_corpus_with_no_phrase_is_unchanged(text):
    assert list(encoded(text, train={"phrases": 2}).sentences()) == [text.split()]
