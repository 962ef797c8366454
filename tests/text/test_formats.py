"""CSV, JSON Lines, Parquet and item sequences, and what the preview says of them."""

import csv
import gzip
import io
import json
import textwrap
from decimal import Decimal
from itertools import pairwise

import pyarrow
import pyarrow.parquet
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.text.reading import encoded, previewed, refusal, sentences
from wordwell.errors import WordwellError
from wordwell.limits import MIB, Limits
from wordwell.schema.base import parse_options
from wordwell.schema.corpora import ReadOptions
from wordwell.text.formats.parquet import parquet_records

TEXTS = ["The soup was cold, sadly", 'She said "never again"', "Good bread\nand good wine", "We will be back"]
TOKENS = [
    ["the", "soup", "was", "cold", "sadly"],
    ["she", "said", "never", "again"],
    ["good", "bread", "and", "good", "wine"],
    ["we", "will", "be", "back"],
]
ROWS = [[number, "2024-01-05 10:00", "very bad", text] for number, text in enumerate(TEXTS)]
HEADER = ["n", "when", "verdict", "review"]
BASKETS = [
    ["whole milk", "007", "Tea"],
    ["Tea", "1.10", "whole milk"],
    ["007", "Tea"],
    ["1.10", "Tea", "007"],
]


def table(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def json_lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def parquet(columns):
    buffer = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.table(columns), buffer)
    return buffer.getvalue()


REVIEWS = [{"id": number, "tags": ["a", "b"], "post": {"review": text}} for number, text in enumerate(TEXTS)]
SAVED = {
    **{f"csv {mark!r}": (table([HEADER, *ROWS], delimiter=mark), "csv", "review") for mark in ",;\t|"},
    "no header": (table(ROWS), "csv", "4"),
    "title and gaps": (table([["Export"], [], HEADER, *ROWS[:2], [""] * 4, *ROWS[2:]]), "csv", "review"),
    "padded title": (table([["Export", "", "", ""], HEADER, *ROWS]), "csv", "review"),
    "jsonl": (json_lines(REVIEWS), "jsonl", "post.review"),
    "jsonl with notes": ("# exported\n\n" + json_lines([*REVIEWS, {"id": 9}]), "jsonl", "post.review"),
    "json array": (json.dumps(REVIEWS), "jsonl", "post.review"),
    "indented json": (json.dumps(REVIEWS, indent=2), "jsonl", "post.review"),
    "messages": (
        json_lines({"turns": [{"role": "user", "says": text}]} for text in TEXTS),
        "jsonl",
        "turns.says",
    ),
    "parquet": (parquet({"n": range(5), "review": [*TEXTS, None]}), "parquet", "review"),
    "packed parquet": (
        gzip.compress(parquet({"post": [r["post"] for r in REVIEWS]})),
        "parquet",
        "post.review",
    ),
}


@pytest.mark.parametrize("way", SAVED)
def test_the_text_field_is_found_and_keys_never_become_words(way):
    content, format, field = SAVED[way]
    shown = previewed(content)
    assert (shown.format, shown.field) == (format, field)
    assert sentences(content) == shown.sentences == TOKENS


@pytest.mark.parametrize(
    "content",
    [
        table([["n", "question", "answer"], *([1, "is it any good", text] for text in TEXTS)]),
        json_lines({"n": 1, "question": "is it any good", "answer": text} for text in TEXTS),
        parquet({"n": [1] * 4, "question": ["is it any good"] * 4, "answer": TEXTS}),
    ],
    ids=["csv", "jsonl", "parquet"],
)
def test_with_two_texts_the_message_lists_them_and_field_decides(content):
    error = refusal(previewed, content)
    assert (error.code, error.fields["suggestions"]) == ("ambiguous_field", ["question", "answer"])
    assert sentences(content, field="Answer") == TOKENS
    assert "question" in refusal(previewed, content, field="reply").message


@pytest.mark.parametrize(
    "text",
    [
        "Well, it is late\nYes, it is\nSo, go home\n",
        "Roses, red\nand the violets,\nblue as ever,\nthey grow,\n",
        "\tIndented once\n\tIndented again\n",
        "[1]\nA footnote here\n",
        "{curly} is a word\nso it is\n",
    ],
)
def test_prose_is_not_taken_for_a_table_or_json(text):
    assert previewed(text).format == "text"
    assert len(sentences(text)) == text.count("\n")


def test_a_single_column_is_known_by_its_name_and_loses_its_header():
    assert sentences(table([["review"], *([text] for text in TEXTS)]), name="reviews.csv") == TOKENS
    assert sentences("text\nyes, and no\nno, and yes\n", format="csv") == [
        ["yes", "and", "no"],
        ["no", "and", "yes"],
    ]


def test_a_quotation_mark_in_tsv_swallows_no_rows():
    content = 'ham\t"Never again he said\nspam\tWin a big prize\nham\tSee you at noon\n'
    assert [line[0] for line in sentences(content)] == ["never", "win", "see"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('id,text\n1,fine words\n2,"never closed\n3,more words\n', "never closed"),
        ("id,text\n1,fine words\n2,one, two\n3,more words\n", "3 cells"),
        ('{"text": "fine"}\n\n{"text": "cut sho', "not valid JSON"),
        ('{"text": "fine"}\n\n' + "[" * 100_000, "nested"),
    ],
    ids=["quote", "cells", "json", "depth"],
)
def test_a_malformed_record_is_reported_with_its_line(content, cause):
    error = refusal(encoded, content)
    assert (error.code, error.fields["line"]) == ("bad_file", 3)
    assert cause in error.message


@pytest.mark.parametrize(
    "content", [json_lines([{"text": "word " * 50}]), table([["id", "text"], [1, "word\n" * 50]])]
)
def test_a_record_is_limited(content):
    assert "RECORD_BYTES" in refusal(encoded, content, limits=Limits(record_bytes=100)).message


def test_parquet_is_limited_by_what_it_unpacks_to():
    content = parquet({"text": ["the same few words"] * 10_000})
    assert "UNPACKED_BYTES" in refusal(encoded, content, limits=Limits(unpacked_bytes=50_000)).message


def test_a_format_that_is_set_wins_over_the_content():
    assert sentences('{"text": "hi"}', format="text") == [["text", "hi"]]
    assert refusal(previewed, "plain words", format="jsonl").code == "bad_file"
    assert refusal(previewed, "plain words", format="parquet").code == "bad_file"


def test_a_web_page_is_read_only_when_asked():
    assert refusal(previewed, "<!DOCTYPE html><p>Not found</p>").status == 415
    assert sentences("<!DOCTYPE html><p>Not found</p>", format="text")[0][-2:] == ["not", "found"]


@pytest.mark.parametrize(
    "content",
    [
        *("\n".join(map(mark.join, BASKETS)) for mark in ["\t", ",", ", ", ";", "|"]),
        *(table(BASKETS, quoting=csv.QUOTE_ALL, delimiter=mark) for mark in ",\t "),
        "# Exported: today, at noon\nsep=;\n" + table(BASKETS, delimiter=";"),
        table([["user", "items"], *enumerate(map(",".join, BASKETS))]),
        table([["user", "items"], *enumerate(BASKETS)]),
        json_lines(BASKETS),
        json_lines({"user": "u", "bought": basket} for basket in BASKETS).replace('"1.10"', "1.10"),
        json_lines({"bought": [{"sku": key} for key in basket]} for basket in BASKETS),
        parquet({"user": range(4), "bought": BASKETS}),
    ],
    ids=range(15),
)
def test_item_keys_are_opaque_however_they_are_listed(content):
    corpus = encoded(content, format="sequences")
    assert list(corpus.sentences()) == previewed(content, format="sequences").sentences == BASKETS
    assert corpus.is_sequences
    assert corpus.pipeline.spellings("Tea") == ["Tea"]


@pytest.mark.parametrize(
    "lines",
    [
        [["A1", "4,5", "c++"], ["4,5", "A1"], ["c++", "b|c", "A1"]],
        [["product,x", "A"], ["A", "B"], ["B", "A"], ["A", "B"], ["B", "A"]],
    ],
)
def test_keys_between_spaces_may_hold_other_separators(lines):
    assert sentences("\n".join(map(" ".join, lines)), format="sequences") == lines


def test_quotes_and_hashes_that_belong_to_keys_stay():
    lines = [['"Heroes"', '12" single'], ["#", "Low"], ["Low", '"Heroes"']]
    assert sentences("\n".join(map("\t".join, lines)), format="sequences") == lines


def test_a_no_break_space_between_keys_gets_a_hint():
    assert "no-break" in previewed("A1\xa0B2\nB2 A1\n", format="sequences").hint
    assert previewed("A1 B2\nB2 A1\n", format="sequences").hint is None


def test_a_first_row_longer_than_the_sample_is_not_taken_for_the_end():
    assert len(sentences("id,text\n1," + "word " * 60_000 + "\n")[0]) == 60_000


def test_an_item_named_like_a_heading_makes_no_header():
    lines = [["product", "cart", "order"], ["home", "product", "order"], ["home", "cart", "product"]]
    assert sentences(table(lines), format="sequences") == lines


@given(st.lists(st.lists(st.text(min_size=1), min_size=1), min_size=1))
def test_any_key_in_a_json_list_comes_back(lists):
    assert sentences(json_lines({"items": keys} for keys in lists), format="sequences") == lists


def test_a_list_field_is_sequences_without_being_told():
    content = parquet({"user": ["u", "v"], "bought": [[10, 7], [7, None, 3]]})
    assert previewed(content).format == "sequences"
    assert sentences(content) == [["10", "7"], ["7", "3"]]


def test_a_log_of_events_is_not_taken_for_sequences():
    assert sentences("session_id,item_id\n1,A\n1,B\n2,A\n", format="sequences") == [["A", "B"], ["A"]]


@pytest.mark.parametrize("option", [{"lowercase": True}, {"tokenizer": "words"}, {"phrases": 1}])
def test_options_that_would_change_item_keys_are_refused(option):
    assert refusal(encoded, "A1 B2", format="sequences", train=option).fields["param"] in option


def test_items_uploaded_as_text_are_previewed_as_they_will_be_read_with_a_hint():
    shown = previewed("85123A 22423\n22423 84879 85099B\n")
    assert shown.sentences[0] == ["85123a", "22423"]
    assert "format=sequences" in shown.hint
    assert previewed("In 1865 she fell down").hint is None


@pytest.mark.parametrize(
    "content", ["", "\n \n", "\ufeff", "id,text\n", "id,stars,review\n", gzip.compress(b"", mtime=0)]
)
def test_an_empty_upload_is_refused(content):
    assert refusal(previewed, content).code == "no_vocabulary"


def test_the_preview_of_one_enormous_line_is_short():
    assert previewed("word " * 2_000_000).sentences[0] == ["word"] * 50
    assert refusal(previewed, "x" * 3_000_000).code == "no_vocabulary"


@given(
    st.binary() | st.text('a1 ,;\t\n\r"[]{}:\\\0é').map(str.encode),
    st.sampled_from([None, "text", "csv", "jsonl", "parquet", "sequences"]),
    st.sampled_from([None, "a", "1"]),
)
def test_any_upload_is_previewed_or_refused_with_a_reason(content, format, field):
    try:
        assert previewed(content, format=format, field=field).sentences[0]
    except WordwellError as error:
        assert error.status in (415, 422)


def test_large_parquet_rows_are_unpacked_and_checked_a_few_at_a_time():
    repeats = pyarrow.DictionaryArray.from_arrays([0] * 2000, ["some words " * 20_000])
    file = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.table({"text": repeats}), file, store_schema=False)
    sizes = []
    rows = parquet_records(file, "upload", sizes.append)
    assert sum(1 for _ in rows) == 2000
    assert sizes[-1] > 400 * MIB and max(after - before for before, after in pairwise(sizes)) < 20 * MIB


HUGE = "some words " * 20_000


@pytest.mark.parametrize("first", ["tiny", None])
@pytest.mark.parametrize("shape", ["plain", "categorical", "list", "struct", "prefixes"])
def test_parquet_that_jumps_from_tiny_rows_to_huge_ones_is_still_unpacked_a_few_at_a_time(shape, first):
    column = pyarrow.DictionaryArray.from_arrays([first and 0] + [0] * 3000 + [1] * 1100, ["tiny", HUGE])
    options = {"store_schema": shape == "categorical"}
    if shape == "list":
        column = pyarrow.ListArray.from_arrays([0, *range(bool(first), len(column) + 1)], column)
    elif shape == "struct":
        column = pyarrow.StructArray.from_arrays([column], ["body"])
    elif shape == "prefixes":
        options |= {"use_dictionary": False, "column_encoding": "DELTA_BYTE_ARRAY"}
    file = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.table({"text": column}), file, **options)
    sizes = []
    assert sum(1 for _ in parquet_records(file, "upload", sizes.append)) == len(column)
    assert sizes[-1] > 1100 * len(HUGE)
    assert max(after - before for before, after in pairwise(sizes)) < 20 * MIB


def test_a_categorical_parquet_column_counts_as_its_rows_and_not_as_a_dictionary_for_each_batch():
    texts = [f"this is review {number}" for number in range(5000)]
    content = parquet({"text": pyarrow.array(texts).dictionary_encode()})
    assert len(sentences(content, limits=Limits(unpacked_bytes=300_000))) == 5000


def test_parquet_is_read_across_row_groups_beside_columns_of_any_type():
    columns = {
        "review": TEXTS,
        "price": [Decimal("1.5")] * 4,
        "notes": pyarrow.array([[("a", "b")]] * 4, pyarrow.map_(pyarrow.string(), pyarrow.string())),
        "raw": pyarrow.array(["{}"] * 4, pyarrow.json_()),
        "unused": pyarrow.array([None] * 4, pyarrow.string()),
        "seen": [[{"by": "x", "on": ["y"]}]] * 4,
    }
    file = io.BytesIO()
    with pyarrow.parquet.ParquetWriter(file, (whole := pyarrow.table(columns)).schema) as writer:
        for part in (whole[:3], whole[:0], whole[3:]):
            writer.write_table(part)
    assert sentences(file.getvalue()) == TOKENS


def test_a_separator_that_is_set_wins_over_the_guess():
    content = "a,b c\nc,a b\nb,c a\n"
    assert sentences(content, format="sequences", separator="comma")[0] == ["a", "b c"]
    assert sentences(content, format="sequences", separator="space")[0] == ["a,b", "c"]
    with pytest.raises(WordwellError, match="format=sequences"):
        parse_options(ReadOptions, {"separator": "comma"})


def test_wrapping_that_is_set_wins_over_the_guess():
    prose = textwrap.fill("It rained all day. We stayed in and read our books by the fire. " * 20, 60)
    assert len(sentences(prose)) == 1
    assert len(sentences(prose, wrapped=False)) == len(prose.splitlines())
    assert sentences("a b\nc\n\nd\n", wrapped=True) == [["a", "b", "c"], ["d"]]
    assert sentences("a,b\nc,d\n", wrapped=True) == [["a", "b", "c", "d"]]  # and so no table


def test_iso_2022_is_read_though_it_begins_with_pages_of_ascii():
    text = "plain old words\n" * 1000 + "東京 と 京都\n" * 20
    assert sentences(text.encode("iso2022_jp")) == [line.split() for line in text.splitlines()]
