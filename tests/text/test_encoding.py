"""From text to ids: counts, order, sentence ends, limits and memory."""

import random
import threading
import tracemalloc
from collections import Counter

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from tests.text.reading import encoded, refusal, saved, sentences
from wordwell.errors import WordwellError
from wordwell.limits import Limits
from wordwell.progress import Monitor
from wordwell.schema.corpora import ReadOptions
from wordwell.schema.options import TrainOptions
from wordwell.text.files.source import Source
from wordwell.text.tokens import tokenizing
from wordwell.text.tokens.interning import IN_LISTS, Interner
from wordwell.text.tokens.pipeline import Pipeline
from wordwell.text.tokens.token_ids import encode, encode_token_lists


def random_lines(count, seed=0):
    rng = random.Random(seed)
    words = ["".join(rng.choices("abcñé", k=rng.randint(1, 30))) for _ in range(20_000)]
    return [rng.choices(words, k=rng.randint(1, 40)) for _ in range(count)]


def as_text(lines):
    return "\n".join(map(" ".join, lines))


@given(st.lists(st.lists(st.text("ab\0é", min_size=1, max_size=40).map(str.encode)), max_size=5))
@example([[b"a" * size + end for size in range(30) for end in (b"a", b"b", b"\0")]] * 2)
def test_interner_numbers_pieces_as_a_dict_would(blocks):
    interner, numbers = Interner(), {}
    for pieces in blocks:
        ids = interner.scan(b"\xff".join([*pieces, b""]), IN_LISTS)
        assert ids.tolist() == [numbers.setdefault(piece, len(numbers)) for piece in pieces]
    assert [interner[number] for number in range(interner.count)] == list(numbers)


@given(
    st.text(
        st.sampled_from("aZ1 \n\t.,'+#/-%<>&\u0301\u200d\u2028\x85数のก👍ﬃ") | st.characters(codec="utf-8")
    ),
    st.sampled_from(["words", "characters", "whitespace"]),
)
def test_rules_on_distinct_pieces_give_what_they_give_in_place(text, tokenizer):
    text = "first\n" + text.translate(dict.fromkeys(map(ord, "\r\0\ufeff"))) + "\n" + "last " * 200
    pipeline = Pipeline.for_text(TrainOptions(tokenizer=tokenizer))
    in_place = [pipeline.tokenize(line, lambda key: False) for line in text.split("\n")]
    read = sentences(text, format="text", encoding="utf-8", train={"tokenizer": tokenizer})
    assert read == [line for line in in_place if line]


@pytest.mark.parametrize("cache_bytes", [tokenizing.PIECE_CACHE_BYTES, 1000])
def test_many_blocks_give_the_counts_and_order_of_a_counter(cache_bytes, monkeypatch):
    monkeypatch.setattr(tokenizing, "PIECE_CACHE_BYTES", cache_bytes)
    lines = random_lines(15_000)
    corpus = encoded(as_text(lines).replace("a ", "a, ").replace("b ", "b/…/"))
    counted = Counter(word for line in lines for word in line)
    assert list(zip(corpus.keys, corpus.counts, strict=True)) == counted.most_common()
    assert list(corpus.sentences()) == lines
    assert (corpus.report["tokens"], corpus.report["sentences"]) == (counted.total(), len(lines))


def test_ids_are_read_only_and_no_sentence_is_empty():
    corpus = encoded("\n\nb a\n \n...\n\na c")
    assert corpus.tokens.tolist() == [1, 0, -1, 0, 2, -1]
    assert (corpus.keys[0], corpus.keys[-1], corpus.keys[:2]) == ("a", "c", ["a", "b"])
    assert not corpus.tokens.flags.writeable


def test_one_enormous_line_is_read_to_its_end():
    corpus = encoded("filler words " * 400_000 + "rare pair")
    assert dict(zip(corpus.keys, corpus.counts, strict=True)) == Counter(
        filler=400_000, words=400_000, rare=1, pair=1
    )
    assert np.flatnonzero(corpus.tokens < 0).tolist() == [800_002]


def test_chinese_with_no_whitespace_at_all_is_read_as_words():
    corpus = encoded("我们研究数学。" * 110_000)
    assert dict(zip(corpus.keys, corpus.counts, strict=True)) == dict.fromkeys(
        ["我们", "研究", "数学"], 110_000
    )


def test_memory_does_not_follow_a_corpus_whose_pieces_never_recur(tmp_path, monkeypatch):
    monkeypatch.setattr(tokenizing, "PIECE_CACHE_BYTES", 1 << 20)
    rng = random.Random(0)
    words = [letter * 100 for letter in "abcdefghij"]

    def peak(pieces):
        source = saved(" ".join(";".join(rng.choices(words, k=10)) for _ in range(pieces)), tmp_path)
        tracemalloc.start()
        encode([source], TrainOptions(), tmp_path, Monitor(), Limits())
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    peak(2)
    assert peak(45_000) - peak(15_000) < 15e6  # half of what the corpus grew by


@pytest.mark.parametrize("size", [1025, 5_000_000])
@pytest.mark.parametrize("format", ["text", "sequences"])
def test_an_overlong_token_is_dropped_and_counted(size, format):
    corpus = encoded("fine words\n\nmore " + "x" * size + " words", format=format)
    assert list(corpus.sentences()) == [["fine", "words"], ["more", "words"]]
    dropped = {"reason": "long_token", "count": 1, "file": "upload", "first_line": 3}
    assert corpus.report["dropped_tokens"] == [dropped]


def test_too_many_distinct_tokens_are_refused_and_leave_no_file(tmp_path):
    source = saved("\n".join(map(str, range(1_000_000))), tmp_path)
    with pytest.raises(WordwellError, match=r"distinct tokens.*JOB_MEMORY_BYTES"):
        encode([source], TrainOptions(), tmp_path / "out", Monitor(), Limits(job_memory_bytes=350_000_000))
    assert not list((tmp_path / "out").iterdir())


def test_a_token_at_the_limit_is_kept():
    assert sentences("a " + "x" * 1024) == [["a", "x" * 1024]]


@pytest.mark.parametrize("content", ["", " \n\n", "... !"])
def test_a_corpus_without_words_is_refused(content):
    assert refusal(encoded, content).code == "no_vocabulary"


def test_several_corpora_are_read_in_order_and_keep_apart(tmp_path):
    sources = [saved("one two", tmp_path, "a"), saved('{"text": "two three"}', tmp_path, "b")]
    corpus = encode(sources, TrainOptions(), tmp_path, Monitor(), Limits())
    assert list(corpus.sentences()) == [["one", "two"], ["two", "three"]]
    assert [each["format"] for each in corpus.report["corpora"]] == ["text", "jsonl"]


def test_text_and_sequences_do_not_mix(tmp_path):
    sources = [saved("one two", tmp_path, "a"), saved("A1 B2", tmp_path, "b", format="sequences")]
    with pytest.raises(WordwellError, match="one kind at a time"):
        encode(sources, TrainOptions(), tmp_path, Monitor(), Limits())


def test_a_listener_can_stop_reading_and_no_thread_is_left(tmp_path):
    def stop(progress):
        if progress.done:
            raise InterruptedError

    source = saved("some words\n" * 2_000_000, tmp_path)
    with pytest.raises(InterruptedError):
        encode([source], TrainOptions(), tmp_path, Monitor(stop), Limits())
    assert not [thread for thread in threading.enumerate() if thread.name.startswith("read-ahead")]


def test_token_lists_are_kept_exactly_unless_options_say_otherwise(tmp_path):
    def read(lists, **options):
        return list(
            encode_token_lists(
                iter(lists), TrainOptions(**options), tmp_path, Monitor(), Limits()
            ).sentences()
        )

    lists = [["New York", "\n", "Hi!"], [], [7, "x"]]
    assert read(lists) == [["New York", "\n", "Hi!"], ["7", "x"]]
    assert read(lists, lowercase=True)[0] == ["new york", "\n", "hi!"]
    assert read(lists, tokenizer="words")[0] == ["new", "york", "hi"]
    with pytest.raises(WordwellError, match="list of tokens"):
        read(["not split"])


@pytest.mark.parametrize(
    ("name", "facts", "word"),
    [
        ("banking77.csv", {"format": "csv", "field": "text"}, "card"),
        ("cooking.jsonl", {"format": "jsonl", "field": "text"}, "oven"),
        ("carroll-alice.txt", {"wrapped": True}, "alice"),
        ("chesterton-ball.txt", {"wrapped": True, "encoding": "cp1252"}, "café"),
        ("en-wikipedia-raw.txt.gz", {"wrapped": False, "compression": "gz"}, "spandrel"),
        ("zh-wikipedia.txt.xz", {"wrapped": False, "compression": "xz"}, "数学"),
        ("retail-sessions.txt.xz", {"format": "sequences", "separator": "space"}, "85123A"),
    ],
)
def test_real_corpora_are_read_as_they_stand(real_data, tmp_path, name, facts, word):
    source = Source(
        real_data / "corpora" / name, ReadOptions(format="sequences" if "retail" in name else None)
    )
    corpus = encode([source], TrainOptions(), tmp_path, Monitor(), Limits())
    assert facts.items() <= corpus.report["corpora"][0].items()
    assert word in corpus.keys
